"""One agent's run as a time line, built from the roles that its variables declare."""

import dataclasses
import functools
import json
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from aif_jax.report import style

_MOST_LABELS = 8
_MOST_MEASURES = 10
_BELIEF = LinearSegmentedColormap.from_list("belief", ["#FFFFFF", "#56B4E9"])
_ACTION = LinearSegmentedColormap.from_list("action", ["#FFFFFF", "#009E73"])


@dataclasses.dataclass(frozen=True)
class _Row:
    label: str
    inches: float
    draw: Callable[[Axes], None]


def draw(
    trace: xr.Dataset, title: str, burn_in: int, stem: Path, formats: Sequence[str]
) -> list[Path]:
    """Draw true states over beliefs, then actions, precisions and free energy."""
    rows = [*_state_rows(trace), *_action_rows(trace), *_precision_rows(trace)]
    rows += _measure_rows(trace, alone=not rows)
    heights, gap, steps = [row.inches for row in rows], 0.12, trace.sizes["time"]
    height = sum(heights) + gap * (len(rows) - 1) + 1.1
    with style.figure(9, height, layout="none") as figure:
        margins = {"left": 0.2, "right": 0.83, "top": 1 - 0.6 / height, "bottom": 0.5 / height}
        spacing = {"hspace": gap / np.mean(heights), "height_ratios": heights}
        plots = figure.subplots(
            len(rows), sharex=True, squeeze=False, gridspec_kw=margins | spacing
        )[:, 0]
        for plot, row in zip(plots, rows, strict=True):
            row.draw(plot)
            label = textwrap.fill(row.label.replace("_", " "), 15, max_lines=3)
            plot.text(
                -0.3, 0.5, label, transform=plot.transAxes, va="center", weight="bold", size=7.5
            )
            if burn_in:
                plot.axvline(burn_in - 0.5, color=style.FAINT, ls=":", lw=0.8)
        plots[-1].set(xlabel="step", xlim=(-0.5, steps - 0.5))
        key = ["Blue is the agent's belief, and the black line the true state."] * bool(
            _of(trace, "belief")
        )
        key += ["The dotted line ends the burn-in."] * bool(burn_in)
        style.heading(figure, title, " ".join(key))
        return style.save(figure, stem, formats)


def _of(trace: xr.Dataset, role: str) -> dict[str, xr.DataArray]:
    found = trace.filter_by_attrs(role=role)
    return {str(name): values for name, values in found.items() if "time" in values.dims}


def _labels(listed: str | Sequence[str]) -> list:
    return json.loads(listed) if isinstance(listed, str) else list(listed)


def _state_rows(trace: xr.Dataset) -> Iterator[_Row]:
    beliefs, states = (
        {values.attrs.get("subject", name): values for name, values in _of(trace, role).items()}
        for role in ("belief", "state")
    )
    for subject in beliefs | states:
        belief, state = beliefs.get(subject), states.get(subject)
        truths = [] if state is None else _labels(state.attrs["labels"])
        believed = [] if belief is None else [str(name) for name in belief[belief.dims[-1]].values]
        # The process may have states that the agent has no notion of.
        labels = list(dict.fromkeys([*believed, *truths]))
        shade = None if belief is None else belief.values.T
        line = None if state is None else np.array([labels.index(t) for t in truths])[state.values]
        yield _strip(subject, labels, shade, _BELIEF, line)


def _action_rows(trace: xr.Dataset) -> Iterator[_Row]:
    for actions in _of(trace, "action").values():
        controls = zip(actions["control"].values, _labels(actions.attrs["labels"]), strict=True)
        for index, (control, labels) in enumerate(controls):
            taken = actions.isel(control=index).values == np.arange(len(labels))[:, None]
            if len(labels) > 1:
                yield _strip(f"action: {control}", labels, taken, _ACTION, None)


def _strip(
    label: str,
    labels: list[str],
    shade: np.ndarray | None,
    colours: LinearSegmentedColormap,
    line: np.ndarray | None,
) -> _Row:
    def paint(plot: Axes) -> None:
        if shade is not None:
            crisp = "nearest" if shade.shape[1] <= 1000 else "auto"
            plot.imshow(shade, colours, aspect="auto", interpolation=crisp, vmin=0, vmax=1)
        if line is not None:
            plot.plot(line, color=style.INK, lw=0.6, drawstyle="steps-mid")
        shown = range(0, len(labels), -(-len(labels) // _MOST_LABELS))
        plot.set_yticks(shown, [str(labels[index])[:16] for index in shown])
        plot.set_ylim(len(labels) - 0.5, -0.5)

    return _Row(label, 0.1 + 0.15 * min(len(labels), _MOST_LABELS), paint)


def _precision_rows(trace: xr.Dataset) -> Iterator[_Row]:
    precisions = _of(trace, "precision")
    precisions = {name: v for name, v in precisions.items() if np.ptp(v.values)} or precisions
    for level in dict.fromkeys(values.attrs.get("level") for values in precisions.values()):
        series = {name: v for name, v in precisions.items() if v.attrs.get("level") == level}
        series = _distinct(series)
        label = "precisions" if level is None else f"precisions: {level}"
        yield _Row(label, max(0.6, 0.13 * len(series)), functools.partial(_lines, series, True))


def _distinct(series: dict[str, xr.DataArray]) -> dict[str, xr.DataArray]:
    """Keep one of each set of lines that would hide each other."""
    alike: dict[bytes, list[str]] = {}
    for name, values in series.items():
        alike.setdefault(values.values.tobytes(), []).append(name)
    return {
        f"{first}\nand {len(others)} alike" if others else first: series[first]
        for first, *others in alike.values()
    }


def _measure_rows(trace: xr.Dataset, alone: bool) -> Iterator[_Row]:
    measures = _of(trace, "measure")
    energies = {name: values for name, values in measures.items() if name.startswith("free_energy")}
    if energies:
        yield _Row("free energy", 1.0, functools.partial(_lines, energies, False))
    if alone or not energies:
        for name in [name for name in measures if name not in energies][:_MOST_MEASURES]:
            yield _Row(name, 0.6, functools.partial(_lines, {name: measures[name]}, False))


def _lines(series: dict[str, xr.DataArray], log: bool, plot: Axes) -> None:
    for name, values in series.items():
        plot.plot(values, lw=0.7, drawstyle="steps-mid", label=name)
    if log and all((values > 0).all() for values in series.values()):
        plot.set_yscale("log", base=2)
        plot.yaxis.set_major_formatter("{x:.3g}")
        plot.minorticks_off()
    look = {"fontsize": 6.5, "labelspacing": 0.15, "handlelength": 1}
    plot.legend(loc="center left", bbox_to_anchor=(1, 0.5), **look)
