"""Figures of fits and of recovery."""

import contextlib
import math
import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from scipy import special

from aif_jax.analysis.fitting.fits import Fit, log_evidence
from aif_jax.analysis.fitting.predictive import BY_BLOCK, BY_PARTICIPANT
from aif_jax.analysis.fitting.recovery import ModelRecovery, Recovery
from aif_jax.analysis.fitting.study import Candidate, Study
from aif_jax.report import style

_PANEL = 2.3
_MOST_NAMED = 24
_BLUE, _RED = style.LINE_COLOURS[:2]


@contextlib.contextmanager
def _page(rows: int, columns: int, title: str, detail: str, wide: float = 1) -> Iterator[Figure]:
    width, height = max(columns * _PANEL * wide, 5.6), rows * _PANEL + 0.55
    layout = ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - 0.5 / height))
    with style.figure(width, height, layout) as figure:
        style.heading(figure, title, detail)
        yield figure


def _grid(panels: int) -> tuple[int, int]:
    columns = panels if panels <= 3 else 2 if panels == 4 else 3
    return math.ceil(panels / columns), columns


def _titled(study: Study, what: str) -> str:
    return f"{study.config.title}: {what}" if study.config.title else what.capitalize()


def _label(candidate: Candidate, name: str) -> str:
    symbol = candidate.symbol(name)
    return style.shortened(name if symbol == name else f"{symbol}, {name}", 30)


def _scaled(axes: Axes, which: str, is_logarithmic: bool) -> None:
    for letter in which if is_logarithmic else "":
        axes.set(**{f"{letter}scale": "log"})
        axis = getattr(axes, f"{letter}axis")
        low, high = axis.get_view_interval()
        steps = (1, 2, 5) if high < 60 * low else (1, 3) if high < 2000 * low else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(ticker.NullLocator())


def _ranges(
    axes: Axes, x: Any, middle: Any, rows: Any, colour: Any, label: str = "", crowd: int = 0
) -> None:
    """Draw each row's interval and dot, the finer the more of them share the axes."""
    size = min(1.0, (30 / max(len(middle), crowd, 1)) ** 0.25)
    axes.vlines(x, rows["low"], rows["high"], color=colour, lw=1.1 * size, alpha=0.55 * size**2)
    axes.plot(x, middle, "o", ms=3.2 * size, mew=0, color=colour, label=label)


def _name_participants(axes: Axes, names: Sequence[str]) -> None:
    stems = {name.rstrip(string.digits) for name in names}
    shared = stems.pop() if len(stems) == 1 < len(names) else ""
    shared = shared if shared[-1:] in ("_", "-", " ") else ""
    shown = [
        style.shortened(n.removeprefix(shared), 14) for n in names if len(names) <= _MOST_NAMED
    ]
    axes.set_xticks(range(len(shown)), shown, rotation=90, size=5.5)
    named = f"Participant {style.shortened(shared)}…" if shared else "Participant"
    axes.set_xlabel(named if shown else f"{len(names):,} participants, in order")


def of_fit(fit: Fit, study: Study, folder: Path, formats: Sequence[str]) -> list[Path]:
    files = _estimates(fit, study, folder / "estimates", formats)
    files += _predictive(fit, study, folder / "predictive", formats)
    return files + (
        _evidence(fit, study, folder / "evidence", formats) if len(fit.models) > 1 else []
    )


def _estimates(fit: Fit, study: Study, stem: Path, formats: Sequence[str]) -> list[Path]:
    main, interval = study.main, study.config.interval
    detail = f"Posterior medians with {interval:.0%} intervals. Grey: the same of the prior."
    scores = special.ndtri([0.5, (1 - interval) / 2, (1 + interval) / 2])
    priors = main.space.values(np.tile(scores[:, None], len(main.space)))
    with _page(*(grid := _grid(len(main.priors))), _titled(study, "estimates"), detail) as figure:
        for place, (name, prior) in enumerate(main.priors.items(), start=1):
            axes, own = figure.add_subplot(*grid, place), fit.posterior.sel(parameter=name)
            own = own.sortby("estimate")
            axes.axhspan(*priors[name][1:], color="#EEEEEE", lw=0)
            axes.axhline(priors[name][0], color="#BBBBBB", lw=0.6)
            _ranges(axes, np.arange(own.sizes["participant"]), own["estimate"], own, _BLUE)
            axes.set_title(_label(main, name))
            _scaled(axes, "y", prior.is_logarithmic)
            _name_participants(axes, own["participant"].values.tolist())
        return style.save(figure, stem, formats)


def _predictive(fit: Fit, study: Study, stem: Path, formats: Sequence[str]) -> list[Path]:
    table: Any = fit.predictive[fit.predictive["model"] == study.main.name]
    columns = list(table.groupby("column", sort=False))
    detail = (
        f"Crosses are the data. Dots and bars are the median and {study.config.interval:.0%} "
        "interval of repeats of the experiment by the fitted agents."
    )
    with _page(len(columns), 3, _titled(study, "predictive checks"), detail, 1.2) as figure:
        grid = figure.subplots(len(columns), 3, squeeze=False, width_ratios=[1.3, 1.2, 1])
        for (conditions, blocks, people), (name, rows) in zip(grid, columns, strict=True):
            answers = list(rows.groupby("answer", sort=False))
            # Of two answers, one tells all.
            answers = answers[1:] if len(answers) == 2 else answers[: len(style.LINE_COLOURS)]
            for place, (answer, own) in enumerate(answers):
                shift, colour = (
                    (place - (len(answers) - 1) / 2) * 0.6 / len(answers),
                    style.LINE_COLOURS[place],
                )
                _shares(conditions, own[~own["by"].isin([BY_BLOCK, BY_PARTICIPANT])], shift, colour)
                _shares(blocks, own[own["by"] == BY_BLOCK], shift, colour)
                each = own[own["by"] == BY_PARTICIPANT]
                label = style.shortened(str(answer), 12)
                _ranges(people, each["observed"], each["predicted"], each, colour, label=label)
            people.axline((people.get_xlim()[0],) * 2, slope=1, color="#BBBBBB", lw=0.6, zorder=0)
            people.set(xlabel="Observed share", ylabel="Predicted share", title="By participant")
            people.legend(loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, markerscale=1.6)
            conditions.set(ylabel=f"Share of {style.shortened(str(name))}", title="By condition")
            blocks.set(xlabel="Trials", title="Over the session")
        return style.save(figure, stem, formats)


def _shares(axes: Axes, rows: Any, shift: float, colour: str) -> None:
    x = np.arange(len(rows))
    _ranges(axes, x + shift, rows["predicted"], rows, colour)
    axes.plot(x + shift, rows["observed"], "x", ms=3.5, mew=0.7, color=style.INK)
    pairs = zip(rows["by"], rows["part"], strict=True)
    labels = [style.shortened(part if by == BY_BLOCK else f"{by}: {part}") for by, part in pairs]
    axes.set_xticks(x, labels, rotation=40, ha="right", rotation_mode="anchor", size=6.5)
    axes.set_xlim(-0.6, max(len(rows), 1) - 0.4)


def _evidence(fit: Fit, study: Study, stem: Path, formats: Sequence[str]) -> list[Path]:
    evidence, own = log_evidence(fit.models), study.main.name
    detail = f"Above 0, the alternative has more evidence than '{own}'. Grey: within 3 nats."
    others = [name for name in fit.models if name != own]
    with _page(*(grid := _grid(len(others))), _titled(study, "evidence"), detail) as figure:
        for place, name in enumerate(others, start=1):
            gain = pd.Series(evidence[name] - evidence[own]).sort_values()
            axes = figure.add_subplot(*grid, place)
            axes.axhspan(-3, 3, color="#EEEEEE", lw=0)
            axes.bar(range(len(gain)), gain, color=np.where(gain > 0, _RED, _BLUE))
            axes.set(title=style.shortened(name), ylabel="Log Bayes factor (nats)")
            _name_participants(axes, list(map(str, gain.index)))
        return style.save(figure, stem, formats)


def _design(study: Study, each: str = "") -> str:
    design = study.config.design
    return f"{design.participants:,} simulated participants{each}, {design.trials:,} trials."


def recovery(found: Recovery, study: Study, stem: Path, formats: Sequence[str]) -> list[Path]:
    main, title = study.main, _titled(study, "parameter recovery")
    detail = f"{_design(study)} Medians and {study.config.interval:.0%} intervals; red ones miss."
    with _page(*(grid := _grid(len(main.priors))), title, detail) as figure:
        for place, (name, prior) in enumerate(main.priors.items(), start=1):
            rows: Any = found.estimates[found.estimates["parameter"] == name]
            axes, summary = figure.add_subplot(*grid, place), found.summary.loc[name]
            ends = [rows["truth"].min(), rows["truth"].max()]
            axes.plot(ends, ends, color=style.INK, lw=0.6)
            is_covered = rows["truth"].between(rows["low"], rows["high"])
            for own, colour in ((rows[is_covered], _BLUE), (rows[~is_covered], _RED)):
                _ranges(axes, own["truth"], own["estimate"], own, colour, crowd=len(rows))
            figures = f"r = {summary['r']:.2f}, {summary['coverage']:.0%} covered"
            axes.set(title=f"{_label(main, name)}\n{figures}", xlabel="Truth", ylabel="Estimate")
            _scaled(axes, "xy", prior.is_logarithmic)
        return style.save(figure, stem, formats)


def confusion(found: ModelRecovery, study: Study, stem: Path, formats: Sequence[str]) -> list[Path]:
    shares, names = found.confusion.to_numpy(), [style.shortened(n) for n in found.confusion]
    size, title = 1 + len(names) // 4, _titled(study, "model recovery")
    with _page(size, size, title, _design(study, " from each model")) as figure:
        axes = figure.add_subplot()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.6 else style.INK
            axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(names)), names, rotation=20, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="Has the most evidence", ylabel="Simulated from")
        return style.save(figure, stem, formats)
