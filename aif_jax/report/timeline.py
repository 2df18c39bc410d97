"""One agent's run as a time line, built from the roles that its variables declare."""

import dataclasses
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
_MOST_LINES = 10
_PRECISION_COLOUR = style.PALETTE[0]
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
    heights, gap, steps = [row.inches for row in rows], 0.1, trace.sizes["time"]
    height = sum(heights) + gap * (len(rows) - 1) + 1.1
    with style.figure(9, height, layout="none") as figure:
        margins = {"left": 0.24, "right": 0.98, "top": 1 - 0.6 / height, "bottom": 0.5 / height}
        spacing = {"hspace": gap / np.mean(heights), "height_ratios": heights}
        plots = figure.subplots(
            len(rows), sharex=True, squeeze=False, gridspec_kw=margins | spacing
        )[:, 0]
        for plot, row in zip(plots, rows, strict=True):
            row.draw(plot)
            label = textwrap.fill(row.label, 23, max_lines=3)
            plot.text(-0.306, 0.5, label, transform=plot.transAxes, va="center", size=7.5)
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
    changing = {name: v for name, v in precisions.items() if np.ptp(v.values)}
    alike: dict[bytes, list[str]] = {}
    for name, values in (changing or precisions).items():
        alike.setdefault(values.values.tobytes(), []).append(name)
    for first, *others in list(alike.values())[:_MOST_LINES]:
        label = f"{first} (and\xa0{len(others)}\xa0alike)" if others else first
        yield _line(label, precisions[first].values, _PRECISION_COLOUR)


def _measure_rows(trace: xr.Dataset, alone: bool) -> Iterator[_Row]:
    """Show the free energies. With nothing else to show, show the other measures too."""
    measures = _of(trace, "measure")
    names = [name for name in measures if name.startswith("free_energy")]
    if alone or not names:
        names += [name for name in measures if name not in names]
    for name in names[:_MOST_LINES]:
        yield _line(name, measures[name].values, style.LINE_COLOURS[0])


def _line(label: str, values: np.ndarray, colour: str) -> _Row:
    def paint(plot: Axes) -> None:
        plot.plot(values, color=colour, lw=0.7, drawstyle="steps-mid")
        finite = values[np.isfinite(values)]
        if finite.size:
            ends = np.unique([finite.min(), finite.max()])
            plot.set_yticks(ends, [f"{end:.3g}" for end in ends], size=6.5)
        plot.margins(y=0.15)

    return _Row(label, 0.32, paint)
