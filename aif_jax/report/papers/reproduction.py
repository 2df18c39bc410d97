"""`reproduce`: one call for a companion paper's figures and tables."""

import dataclasses
import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from aif_jax.batch.arguments import whole_number
from aif_jax.errors import unknown
from aif_jax.report.output import FORMATS, checked_formats
from aif_jax.report.papers.pages import Pages
from aif_jax.sweeps.folder import Folder


class _Agents(NamedTuple):
    default: int
    most: int
    """It keeps the memory under about 2 GB."""


_PAPERS = {
    "mental_action": _Agents(4096, 65_536),
    "open_questions": _Agents(2048, 65_536),
    "hoss": _Agents(1024, 8192),
    "amortised": _Agents(16, 1024),
}
"""Each names a module here, with a function `draw`."""
_LEAST_AGENTS = 4


@dataclasses.dataclass(frozen=True)
class Reproduction:
    agents: int
    tables: dict[str, pd.DataFrame]
    """A column that ends in `_se` is a standard error over agents."""
    headlines: list[str]
    """The names of the short tables that sum up the results."""
    files: list[Path]


def reproduce(
    paper: str,
    out: str | Path,
    *,
    agents: int | None = None,
    seed: int = 0,
    formats: Sequence[str] = ("png",),
) -> Reproduction:
    """Run a companion paper's experiments, and write their figures and CSV tables.

    Args:
        paper: "mental_action", "open_questions", "hoss" or "amortised".
        out: A folder. Each file's name starts with the paper's.
        agents: In each condition. By default, as many as the paper's page of the docs reports.
        seed: Fixes all random numbers.
        formats: "pdf" or "svg", beside PNG.
    """
    name = str(paper).strip().lower().replace("-", "_")
    if name not in _PAPERS:
        raise unknown("paper", paper, _PAPERS)
    default, most = _PAPERS[name]
    agents = whole_number("agents", default if agents is None else agents, _LEAST_AGENTS, most)
    seed, formats = whole_number("seed", seed, 0, 2**32 - 1), checked_formats(formats)
    folder = Folder(out)
    written = [f"{name}_*.{suffix}" for suffix in (*FORMATS, "csv")]
    folder.claim_for(f"{name} with {agents} agents and seed {seed}", written)
    pages = Pages(folder.path, name, formats)
    with folder.lock("report"):
        importlib.import_module(f"{__package__}.{name}").draw(pages, agents, seed)
    return Reproduction(agents, pages.tables, pages.headlines, pages.files)
