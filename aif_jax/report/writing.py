"""Everything that is made from a store: the tables, the figures and the page."""

import dataclasses
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from aif_jax.analysis import thresholds
from aif_jax.analysis.regimes import Rules, RuleSource
from aif_jax.analysis.summary import DOUBTFUL_BELOW, Summary
from aif_jax.report import curves, maps, page, tables
from aif_jax.report.output import FORMATS, checked_formats, replacing
from aif_jax.report.panels import Panels
from aif_jax.report.view import View
from aif_jax.sweeps.background import one_behind
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.store import Store

_IMPOSSIBLE = "impossible_observations"


@dataclasses.dataclass(frozen=True)
class Report:
    """What a sweep found, and where it was written."""

    cells: int
    missing_cells: int
    shares: dict[str, float]
    """Each regime's share of the design. It is empty for a model without regimes."""
    share_intervals: dict[str, tuple[float, float]]
    notes: list[str]
    files: list[Path]


def write_report(
    folder: str | Path,
    *,
    rules: RuleSource = None,
    out: str | Path | None = None,
    formats: Sequence[str] = ("png",),
    axes: Sequence[str] = (),
) -> Report:
    """Classify and plot a sweep's stored results, finished or not. Nothing is simulated.

    `rules` replaces the sweep's own for this report. `axes` names what goes across, up, and over
    the panels. The files go in `out`, or else beside the store.
    """
    formats, store = checked_formats(formats), Store.open(folder)
    ruled, panels = Rules.of(store.outline, rules), Panels(store, axes)
    target = Folder(store.folder if out is None else out)
    if target.path.resolve() != store.folder.resolve():
        target.claim_for(f"a report on {store.folder.resolve()}")
    with target.lock("report"):
        summary, shown = Summary(store, ruled), page.view_for(store)
        counts = _write_summary(summary, [panels.view, shown], target.path / "summary.csv")
        notes, formats = _notes(counts, summary), _with_earlier(formats, target.path)
        files = [store.path, target.path / "summary.csv"]
        files += _draw(summary, panels, target.path, formats)
        sample = store.config.sample
        if sample and sample.method == "sensitivity" and not counts["missing"]:
            files += _write_sensitivity(store, target.path, formats)
        files.append(page.write(shown, panels, summary, notes, target.path / "report.html"))
    shares = {name: share for name, share in summary.shares().items() if ruled.regimes}
    shares = {name: shares[name] for name in shares if shares[name] or name in ruled.names[:-2]}
    intervals = {name: summary.share_intervals()[name] for name in shares}
    return Report(store.cells, counts["missing"], shares, intervals, notes, files)


def _write_summary(summary: Summary, views: list[View], path: Path) -> dict[str, int]:
    """Make the one pass over the store. Return how many cells deserve each kind of note."""
    counts: dict[str, int] = dict.fromkeys(("missing", "doubtful", "unsettled", _IMPOSSIBLE), 0)
    with replacing(path) as partial, partial.open("wb") as file, one_behind() as later:
        for cells, columns in summary:
            later(tables.append_cells, file, summary.store, summary.rules, cells, columns)
            for view in views:
                view.collect(cells, columns)
            counts["missing"] += int(np.sum(columns["regime"] == summary.rules.missing))
            counts["doubtful"] += int(np.sum(columns.get("confidence", 1) < DOUBTFUL_BELOW))
            counts["unsettled"] += int(np.sum(columns["unsettled"]))
            counts[_IMPOSSIBLE] += int(np.sum(columns.get(_IMPOSSIBLE, 0) > 0))
    return counts


def _notes(counts: Mapping[str, int], summary: Summary) -> list[str]:
    store = summary.store
    wording = {
        "missing": "Not simulated yet: {}. Run the sweep again to resume.",
        "doubtful": "The regime is doubtful in {}. More agents would settle it.",
        "unsettled": "The run's two halves differ in {}. For a steady state, raise burn_in.",
        _IMPOSSIBLE: "Agents met observations that their model calls impossible in {}.",
    }
    notes = [
        text.format(f"{counts[kind]:,} of {store.cells:,} cells")
        for kind, text in wording.items()
        if counts[kind]
    ]
    if summary.damaged:
        notes.append(f"{summary.damaged} damaged chunk(s) count as not simulated.")
    if store.config.refine and store.header.refinement_round >= 0:
        notes.append("Refinement is not finished. Run the sweep again to resume.")
    return notes


def _with_earlier(formats: Sequence[str], folder: Path) -> list[str]:
    """Add the formats of earlier reports, so that no old PDF sits beside a new PNG."""
    drawn = [*folder.glob("regimes.*"), *folder.glob("measures/*")]
    return checked_formats([*formats, *(s for s in FORMATS for p in drawn if p.suffix == f".{s}")])


def _draw(summary: Summary, panels: Panels, folder: Path, formats: Sequence[str]) -> list[Path]:
    store, rules, files = summary.store, summary.rules, []
    with ThreadPoolExecutor(1) as thread:
        moving = thread.submit(thresholds.curves, rules, summary.ruled_means, store.design.weights)
        if rules.regimes:
            files += maps.draw_regimes(panels, rules, folder / "regimes", formats)
        if store.cells > 1:
            maps.draw_measures(panels, folder / "measures", formats)
            files.append(folder / "measures")
    if moved := moving.result():
        regimes = rules.names[: rules.invalid]
        files += curves.draw_thresholds(moved, regimes, folder / "thresholds", formats)
        files.append(tables.write_thresholds(moved, regimes, folder / "thresholds.csv"))
    # Earlier rules may have drawn what these do not.
    figures = [f"{stem}.{suffix}" for stem in ("regimes", "thresholds") for suffix in FORMATS]
    for stale in {folder / name for name in (*figures, "thresholds.csv")} - set(files):
        stale.unlink(missing_ok=True)
    return files


def _write_sensitivity(store: Store, folder: Path, formats: Sequence[str]) -> list[Path]:
    from aif_jax.analysis.sensitivity import sobol_indices  # only this needs xarray

    indices = sobol_indices(store.path)
    drawn = curves.draw_sensitivity(indices, folder / "sensitivity", formats)
    return [
        *drawn,
        tables.write_table(indices.to_dataframe().reset_index(), folder / "sensitivity.csv"),
    ]
