"""One figure for each experiment. Bands and bars are 95% intervals over agents."""

import itertools
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from aif_jax.analysis.claims.plots import Plot, is_over_time
from aif_jax.analysis.claims.running import Finding
from aif_jax.analysis.claims.study import REGIME, Study, values_along
from aif_jax.analysis.regimes import Rules
from aif_jax.generative.description import Description, Measure
from aif_jax.report import style
from aif_jax.report.panels import round_values
from aif_jax.sweeps.config import Range

_COLUMNS = 3
_PANEL_INCHES = (2.75, 2.6)
_LEAST_SPAN = 0.2
"""Of the largest value. A tighter axis would make a negligible change look large."""
_UNLISTED = {"pruning_evidence": Measure(value=0, unit="nats")}


def draw(finding: Finding, stem: Path, formats: Sequence[str]) -> list[Path]:
    """Save an experiment's figure, if it has one."""
    if not finding.plots:
        return []
    columns = min(len(finding.plots), _COLUMNS)
    rows = -(-len(finding.plots) // columns)
    width = _PANEL_INCHES[0] * (_COLUMNS if columns > 1 else 1.5)
    with style.figure(width, _PANEL_INCHES[1] * rows) as figure:
        for index, plot in enumerate(finding.plots):
            _draw_panel(
                figure.add_subplot(rows, columns, index + 1),
                finding.study,
                plot,
                96 // max(columns, 2),
            )
        return style.save(figure, stem, formats)


def _draw_panel(axes: Axes, study: Study, plot: Plot, title_width: int) -> None:
    condition, name = next(iter(plot.series))
    model = study.models[condition]
    measure = (_UNLISTED | model.measures | study.experiment.measures).get(name, Measure(value=0))
    is_regime = name not in model.measures and name in Rules(model.regimes).names
    title = plot.panel.title or measure.about or f"{'Share in ' * is_regime}{_words(name)}"
    axes.set_title(textwrap.fill(style.shortened(title, 90), title_width), loc="left")
    label = measure.unit
    if len(plot.panel.show) == 1:
        label = _words(name) + f" ({label})" * bool(label)
    if len(plot.panel.across) == 2:
        _map(axes, model, plot, measure.unit)
    elif plot.panel.across or is_over_time(study, plot.panel):
        _curves(axes, study, model, plot)
        axes.set_ylabel(label)
    else:
        _bars(axes, plot)
        axes.set_xlabel(label)


def _words(name: str) -> str:
    return style.shortened(re.sub(r"\bmpe\b", "MPE", name.replace("_", " ")), 28)


def _key(axes: Axes, handles: Sequence[Artist]) -> None:
    """Put a legend under a panel, where it hides nothing."""
    beneath = axes.transAxes + ScaledTranslation(0, -0.36, axes.figure.dpi_scale_trans)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": beneath}
    columns = 3 if sum(len(str(handle.get_label())) for handle in handles) < 26 else 2
    axes.legend(handles=handles, ncols=columns, fontsize=6.5, columnspacing=0.8, **place)


def _bars(axes: Axes, plot: Plot) -> None:
    conditions, measures = list(dict.fromkeys(c for c, _ in plot.series)), plot.panel.show
    height = 0.75 / len(measures)
    for index, measure in enumerate(measures):
        mean, low, high = np.array([plot.series[c, measure] for c in conditions]).T
        places = np.arange(len(conditions)) + (index - (len(measures) - 1) / 2) * height
        axes.barh(places, mean, height, label=_words(measure))
        axes.hlines(places, low, high, color=style.INK, linewidth=1)
        for value, end, place in zip(mean, high, places, strict=True):
            at = (np.fmax(end, 0), place)
            axes.annotate(
                f"{round(value, 3) + 0:g}", at, (3, -2), textcoords="offset points", size=6.5
            )
    axes.set_yticks(range(len(conditions)), map(_words, conditions))
    axes.invert_yaxis()
    axes.margins(x=0.2)
    if len(measures) > 1:
        _key(axes, axes.get_legend_handles_labels()[0])


def _curves(axes: Axes, study: Study, model: Description, plot: Plot) -> None:
    across = plot.panel.across
    x = _along(axes, "x", model, plot, 0) if across else _times(axes, study, model)
    has_conditions = len({condition for condition, _ in plot.series}) > 1
    dashes = itertools.cycle(["-", "--", ":", "-."])
    for (condition, measure), (mean, low, high) in plot.series.items():
        names = [condition] * has_conditions + [measure] * (len(plot.panel.show) > 1)
        (line,) = axes.plot(x, mean, next(dashes), label=", ".join(map(_words, names)))
        axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    bottom, top = axes.get_ylim()
    spare = max(0, _LEAST_SPAN * max(abs(bottom), abs(top)) - (top - bottom)) / 2
    axes.set_ylim(bottom - spare, top + spare)
    if len(plot.series) > 1:
        _key(axes, axes.lines)


def _times(axes: Axes, study: Study, model: Description) -> np.ndarray:
    """Return the middle of each window in steps, or its end in sittings if the model has them."""
    experiment = study.experiment
    ends = experiment.burn_in + experiment.window_steps * np.arange(1, experiment.windows + 1)
    sitting = model.resolve(experiment.params).get("sitting")
    axes.set_xlabel("sittings" if sitting else "step")
    return ends / sitting if sitting else ends - experiment.window_steps / 2


def _along(axes: Axes, side: str, model: Description, plot: Plot, index: int) -> np.ndarray:
    """Label one side with a panel's parameter, and return its values."""
    name, axis = list(plot.panel.across.items())[index]
    values = values_along(axis)
    axes.set(**{f"{side}label": model.parameters[name].symbol or _words(name)})
    if isinstance(axis, Range) and axis.scale == "log":
        axes.set(**{f"{side}scale": "log"})
        ticks = round_values(values.min(), values.max(), True)
        is_fraction = (ticks < 1) & (np.log2(ticks) % 1 == 0)
        labels = [
            f"1/{1 / t:g}" if f else f"{t:g}" for t, f in zip(ticks, is_fraction, strict=True)
        ]
        getattr(axes, f"{side}axis").set_ticks(ticks, labels)
        getattr(axes, f"{side}axis").set_minor_locator(ticker.NullLocator())
    return values


def _map(axes: Axes, model: Description, plot: Plot, unit: str) -> None:
    x, y = (_edges(_along(axes, side, model, plot, i), axes, side) for i, side in enumerate("xy"))
    (((_, measure), (values, _, _)),) = plot.series.items()
    if measure != REGIME:
        axes.figure.colorbar(axes.pcolormesh(x, y, values.T, cmap="viridis"), label=unit)
        return
    names = Rules(model.regimes).names
    colours = style.regime_colours(names)
    axes.pcolormesh(x, y, values.T, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(names) - 0.5)
    _key(
        axes, [Patch(color=colours[code], label=_words(names[code])) for code in np.unique(values)]
    )


def _edges(centres: np.ndarray, axes: Axes, side: str) -> np.ndarray:
    scale = getattr(axes, f"{side}axis").get_transform()
    padded = np.pad(scale.transform(centres).ravel(), 1, "reflect", reflect_type="odd")
    return scale.inverted().transform((padded[1:] + padded[:-1]) / 2).ravel()
