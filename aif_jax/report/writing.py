"""Everything that is made from a store: the tables, the figures and the page."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from aif_jax.analysis.regimes import Rules, RuleSource
from aif_jax.analysis.sensitivity import sobol_indices
from aif_jax.analysis.summary import DOUBTFUL_BELOW, Summary
from aif_jax.analysis.thresholds import threshold_shares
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
        # A PDF from before must not sit, out of date, beside a new PNG.
        earlier = (f"{stem}.{suffix}" for stem in ("regimes", "measures/*") for suffix in FORMATS)
        kept = [pattern[-3:] for pattern in earlier if any(target.path.glob(pattern))]
        formats = checked_formats([*formats, *kept])
        summary, shown = Summary(store, ruled), page.view_for(store)
        counts = _write_summary(summary, [panels.view, shown], target.path / "summary.csv")
        notes = _notes(counts, summary)
        files = [store.path, target.path / "summary.csv"]
        if ruled.regimes:
            files += maps.draw_regimes(panels, ruled, target.path / "regimes", formats)
            files += _write_thresholds(store, ruled, target.path, formats)
        if store.cells > 1:
            maps.draw_measures(panels, target.path / "measures", formats)
            files.append(target.path / "measures")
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


def _write_thresholds(
    store: Store, rules: Rules, folder: Path, formats: Sequence[str]
) -> list[Path]:
    shares = threshold_shares(store.path, rules=rules.regimes)
    if not shares.size:
        for stale in folder.glob("thresholds.*"):
            stale.unlink()
        return []
    table = shares.to_dataframe().reset_index().filter(["threshold", "value", "regime", "share"])
    drawn = curves.draw_thresholds(shares, folder / "thresholds", formats)
    return [*drawn, tables.write_table(table, folder / "thresholds.csv")]


def _write_sensitivity(store: Store, folder: Path, formats: Sequence[str]) -> list[Path]:
    indices = sobol_indices(store.path)
    drawn = curves.draw_sensitivity(indices, folder / "sensitivity", formats)
    return [
        *drawn,
        tables.write_table(indices.to_dataframe().reset_index(), folder / "sensitivity.csv"),
    ]
