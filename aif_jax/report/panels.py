"""A sweep laid out as small multiples: two parameters on the axes, and more across the panels."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.collections import Collection
from matplotlib.figure import Figure

from aif_jax.errors import unknown
from aif_jax.report import style
from aif_jax.report.view import Axis, View, sizes_of, spread
from aif_jax.sweeps.store import Store

_MOST_ALONG_AN_AXIS = 200
_MOST_POINTS = 8192
_MOST_TICKS = 10
_PANEL, _GAP, _TITLE = 1.85, 0.16, 0.28  # inches


def plotted_order(store: Store, chosen: Sequence[str] = ()) -> list[str]:
    """Order the axes: those chosen, a sample's, the two longest, then the rest as listed."""
    sizes, sample = sizes_of(store), store.config.sample
    sampled = list(sample.ranges) if sample else []
    listed = [dim for dim in sizes if dim != "sample"]
    for name in set(chosen) - {*sampled, *listed}:
        raise unknown("swept parameter", name, [*sampled, *listed], ("axes",))
    longest = sorted(listed, key=lambda dim: -sizes[dim])[: 0 if sampled else 2]
    order = list(dict.fromkeys([*chosen, *sorted(longest, key=listed.index), *sampled, *listed]))
    order = [name for name in order if sizes.get(name) != 1] or order[:1]
    return sorted(order, key=lambda name: name not in sampled)


class Panels:
    """Which cells go where in a figure."""

    def __init__(self, store: Store, chosen: Sequence[str] = ()) -> None:
        order, sizes = plotted_order(store, chosen), sizes_of(store)
        self.scattered = "sample" in sizes
        placed = [name for name in order if name not in sizes or not self.scattered][:2]
        others = [name for name in order if name in sizes and name not in placed]
        counts = dict.fromkeys(sizes, 1) | dict.fromkeys(placed, _MOST_ALONG_AN_AXIS)
        counts |= dict(zip(others, (4, 4) if others[1:] else (8,), strict=False))
        self.view = View(store, counts | {"sample": _MOST_POINTS})
        axes = {axis.name: axis for axis in self.view.axes}
        self.x, self.y = axes[placed[0]], axes[placed[1]] if placed[1:] else None
        self._across = [axes[name] for name in reversed(others[:2])]
        self._fixed = [axes[name] for name in others[2:]]
        self.places = list(itertools.product(*(range(len(a.values)) for a in self._across)))
        count = len(self.places)
        self.columns = len(self._across[-1].values) if others[1:] else count
        self.columns = -(-count // 2) if self.columns > 4 else self.columns
        self.rows = -(-count // self.columns)

    def take(self, values: np.ndarray, place: tuple[int, ...]) -> np.ndarray:
        """Return one panel's values: by (y, x) for a grid, by point for a sample."""
        shown = list(dict.fromkeys(axis.dim for axis in (self.y, self.x) if axis))
        index = dict.fromkeys(self.view.dims, 0) | dict.fromkeys(shown, slice(None))
        index |= {axis.dim: at for axis, at in zip(self._across, place, strict=True)}
        part = values[tuple(index.values())]
        if self.scattered:
            return part
        return np.atleast_2d(part if shown == sorted(shown, key=self.view.dims.index) else part.T)

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """Return where a panel's cells are drawn, shaped like `take`'s result."""
        if self.scattered:
            return self.x.values, self.y.values if self.y else np.zeros(len(self.x.values))
        rows, columns = np.indices((len(self.y.values) if self.y else 1, len(self.x.values)))
        return columns, rows

    def paint(self, plot: Axes, values: np.ndarray, **colours: Any) -> Collection:
        """Colour a panel's cells. Hatching shows through wherever a value is NaN."""
        if self.scattered:
            size = self.cell_points() ** 2
            return plot.scatter(*self.positions(), size, values, linewidths=0, **colours)
        plot.patch.set(hatch="//////", edgecolor="#999999")
        edges = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
        small = values.size <= 1024  # without edges, PDF viewers show hairlines between cells
        seams = {"edgecolors": "face", "linewidth": 0.36} if small else {"rasterized": True}
        return plot.pcolormesh(*edges, values, antialiased=small, **seams, **colours)

    def cell_points(self) -> float:
        """Return a cell's width on the page, in points."""
        if self.scattered:
            return float(np.clip(72 * _PANEL / np.sqrt(len(self.x.values)) * 0.8, 1.5, 7))
        return 72 * _PANEL / max(self.positions()[0].shape)

    @contextlib.contextmanager
    def figure(
        self, key_inches: float, strip: bool = False
    ) -> Iterator[tuple[Figure, list[Axes], Axes]]:
        """Give the figure, its labelled panels, and room on the right for a key.

        The layout is fixed in inches: solving one would cost more than all the drawing.
        """
        wide = _PANEL * (1.6 if len(self.places) == 1 else 1)
        high = 0.6 if strip else wide if self.y else _PANEL
        left = 0.45 + 0.065 * max(4, _longest_tick(self.y))
        bottom = 0.5 + (0.045 * _longest_tick(self.x) if _is_crowded(self.x) else 0)
        bottom += 0.15 * bool(self._fixed or self.view.is_thinned)
        step = high + _TITLE + 0.12 * (len(self._across) > 1)
        width = left + self.columns * (wide + _GAP) + key_inches
        body = max(self.rows * step, 1.9)
        height = bottom + body + 0.42
        with style.figure(width, height, layout="none") as figure:

            def add(x: float, y: float, across: float, up: float) -> Axes:
                return figure.add_axes((x / width, y / height, across / width, up / height))

            plots = []
            for index, place in enumerate(self.places):
                row, column = divmod(index, self.columns)
                at = left + column * (wide + _GAP), bottom + body - (row + 1) * step
                plots.append(add(*at, wide, high))
                self._label(plots[-1], index, place)
            key = add(width - key_inches + 0.05, bottom, 0.13, body - (step - high))
            self._caption(figure)
            yield figure, plots, key

    def _label(self, plot: Axes, index: int, place: tuple[int, ...]) -> None:
        settings = [_setting(axis, at) for axis, at in zip(self._across, place, strict=True)]
        plot.set_title("\n".join(settings), pad=4, y=1)
        lowest, leftmost = index + self.columns >= len(self.places), index % self.columns == 0
        self._scale(plot, plot.xaxis, self.x, lowest)
        if self.y:
            self._scale(plot, plot.yaxis, self.y, leftmost)
        plot.tick_params(labelbottom=lowest, labelleft=leftmost)
        if _is_crowded(self.x):
            plot.tick_params("x", labelrotation=40, labelrotation_mode="xtick")

    def _scale(self, plot: Axes, drawn: DrawnAxis, axis: Axis, labelled: bool) -> None:
        drawn.set_label_text(axis.label if labelled else "")
        if axis.ticks:
            at = spread(len(axis.ticks), _MOST_TICKS)
            drawn.set_ticks(at, [style.shortened(axis.ticks[index]) for index in at])
            return
        values = round_values(axis.values.min(), axis.values.max(), axis.log)
        at = values
        if self.scattered:
            plot.set(**{f"{drawn.axis_name}scale": "log" if axis.log else "linear"})  # pyright: ignore[reportAttributeAccessIssue]
            drawn.set_minor_locator(ticker.NullLocator())
        else:
            even, order = np.log if axis.log else np.asarray, np.argsort(axis.values)
            at = np.interp(even(values), even(axis.values[order]), order)
        drawn.set_ticks(at, [_number(value, axis.log) for value in values])

    def _caption(self, figure: Figure) -> None:
        notes = [f"At {', '.join(_setting(axis, 0) for axis in self._fixed)}."] * bool(self._fixed)
        notes += ["Part of the sweep is shown; summary.csv has every cell."] * self.view.is_thinned
        figure.text(0.01, 0.012, " ".join(notes), color=style.FAINT, size=6.5)


def round_values(low: float, high: float, log: bool) -> np.ndarray:
    """Return a few round numbers between two ends: powers of 2 or 10 on a log scale."""
    if not log or high / low < 4:
        values = np.asarray(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
    else:
        base = 10 if high / low > 2000 or np.log10([low, high]).round(9).sum() % 1 == 0 else 2
        base = 2 if high / low < 100 else base
        powers = np.arange(
            np.ceil(np.emath.logn(base, low) - 1e-9), np.emath.logn(base, high) + 1e-9
        )
        values = float(base) ** powers[:: -(-len(powers) // 5)]
    slack = 1e-9 * (high - low)
    return values[(values >= low - slack) & (values <= high + slack)]


def _number(value: float, log: bool) -> str:
    is_fraction = log and value < 1 and np.log2(value).is_integer()
    return f"1/{1 / value:g}" if is_fraction else f"{value:.6g}"


def _setting(axis: Axis, index: int) -> str:
    return style.shortened(
        f"{axis.label} = {axis.text(index)}" if axis.label else axis.text(index), 32
    )


def _longest_tick(axis: Axis | None) -> int:
    return max(len(style.shortened(text)) for text in axis.ticks) if axis and axis.ticks else 0


def _is_crowded(axis: Axis) -> bool:
    return _longest_tick(axis) * min(len(axis.values), _MOST_TICKS) > 28
