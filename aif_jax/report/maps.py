"""The regime map, and a map of each measure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image

from aif_jax.analysis.regimes import Rules
from aif_jax.analysis.summary import DOUBTFUL_BELOW
from aif_jax.report import style
from aif_jax.report.output import replacing
from aif_jax.report.panels import Panels
from aif_jax.sweeps.background import one_behind
from aif_jax.sweeps.store import MISSING, Store

_MARKS: dict[str, dict[str, Any]] = {
    "doubtful": {"marker": "o", "markerfacecolor": "white", "markeredgecolor": style.INK},
    "halves differ": {"marker": "x", "color": style.INK},
}


def describe(store: Store) -> str:
    config = store.config
    after = f" after a burn-in of {config.burn_in:,}" if config.burn_in else ""
    measured = config.steps - config.burn_in
    return f"{config.agents:,} agents a cell; means over {measured:,} steps{after}"


def title_of(store: Store) -> str:
    return store.config.title or f"Sweep of the {store.outline.name} model"


def draw_regimes(panels: Panels, rules: Rules, stem: Path, formats: Sequence[str]) -> list[Path]:
    view, colours = panels.view, style.regime_colours(rules.names)
    codes = view.columns["regime"]
    marked = {
        "doubtful": view.simulated & (view.columns["confidence"] < DOUBTFUL_BELOW),
        "halves differ": view.simulated & view.columns["unsettled"],
    }
    painted = np.where(codes == rules.missing, np.nan, codes)
    with panels.figure(1.45, strip=panels.y is None) as (figure, plots, key):
        scale = {"cmap": ListedColormap(colours), "vmin": -0.5, "vmax": len(colours) - 0.5}
        size = min(3.0, 0.4 * panels.cell_points())
        for plot, place in zip(plots, panels.places, strict=True):
            panels.paint(plot, panels.take(painted, place), **scale)
            _mark_missing_points(panels, plot, panels.take(painted, place))
            for name, where in marked.items():
                x, y = (at[panels.take(where, place)] for at in panels.positions())
                plot.plot(
                    x, y, ls="", ms=size, mew=size / 8, scalex=False, scaley=False, **_MARKS[name]
                )
            if panels.y is None:
                plot.set_yticks([])
        entries: list[Artist] = [
            Patch(facecolor=colours[code], label=rules.names[code])
            for code in np.unique(codes[codes != rules.missing])
        ]
        if (codes == rules.missing).any():
            entries.append(
                Patch(facecolor="white", edgecolor="#999999", hatch="//////", label=MISSING)
            )
        entries += [
            Line2D([], [], ls="", ms=4, mew=0.6, label=name, **_MARKS[name])
            for name, where in marked.items()
            if where.any()
        ]
        key.set_axis_off()
        labels = [f" {entry.get_label()}"[:22] for entry in entries]
        key.legend(
            entries,
            labels,
            loc="upper left",
            borderaxespad=0,
            borderpad=0,
            handlelength=1.1,
            handleheight=1.1,
            handletextpad=0.3,
        )
        style.heading(figure, title_of(view.store), describe(view.store))
        return style.save(figure, stem, formats)


def _mark_missing_points(panels: Panels, plot: Axes, values: np.ndarray) -> None:
    if panels.scattered:
        x, y = (at[np.isnan(values)] for at in panels.positions())
        plot.scatter(
            x,
            y,
            panels.cell_points() ** 2,
            "white",
            edgecolors="#999999",
            linewidths=0.3,
            hatch="//////",
        )


def draw_measures(panels: Panels, folder: Path, formats: Sequence[str]) -> None:
    """Draw a heat map of each measure, or a curve where only one parameter is on an axis.

    There are dozens, so one figure serves them all, and another thread encodes the PNGs.
    """
    store = panels.view.store
    with (
        panels.figure(0.8 if panels.y else 0.1) as (figure, plots, key),
        one_behind() as later,
    ):
        painter, frames = (_HeatMaps if panels.y else _Curves)(panels, plots, key), _Frames(figure)
        for name, measure in store.outline.measures.items():
            title = f"{name} ({measure.unit})" if measure.unit else name
            texts = style.heading(figure, title, measure.about or describe(store))
            image = frames.draw([*painter.show(name), *texts])
            later(_save_png, image, folder / f"{name}.png")
            style.save(figure, folder / name, [suffix for suffix in formats if suffix != "png"])
            for text in texts:
                text.remove()


class _Frames:
    """Renders a figure many times, by drawing what changes over a copy of the rest."""

    def __init__(self, figure: Figure) -> None:
        self._figure, self._backdrop = figure, None

    def draw(self, changing: list[Artist]) -> Image.Image:
        canvas = cast(FigureCanvasAgg, self._figure.canvas)
        if self._backdrop is None:
            for artist in changing:
                artist.set_visible(False)
            canvas.draw()
            self._backdrop = canvas.copy_from_bbox(self._figure.bbox)
        canvas.restore_region(self._backdrop)
        for artist in changing:
            artist.set_visible(True)
            self._figure.draw_artist(artist)
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _save_png(image: Image.Image, path: Path) -> None:
    with replacing(path) as partial:
        image.save(partial, "png", compress_level=1, dpi=(style.DPI, style.DPI))


def _limits(values: np.ndarray) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    room = 1e-3 * abs(high) or 1.0
    return (low, high) if high - low > 1e-5 * abs(high) else (low - room, high + room)


class _HeatMaps:
    def __init__(self, panels: Panels, plots: list[Axes], key: Axes) -> None:
        self._panels, self._key, self._norm = panels, key, Normalize(0, 1)
        blank = np.zeros(panels.positions()[0].shape)
        self._meshes = [panels.paint(plot, blank, norm=self._norm) for plot in plots]
        numbers = ticker.StrMethodFormatter("{x:.6g}")
        key.figure.colorbar(self._meshes[0], key, format=numbers).outline.set_visible(False)

    def show(self, name: str) -> list[Artist]:
        """Colour the panels by a measure, and return the artists that changed."""
        values = self._panels.view.columns[name]
        low, high = _limits(values)
        with self._norm.callbacks.blocked():
            self._norm.vmin = low
            self._norm.vmax = high
        self._norm.callbacks.process("changed")
        for mesh, place in zip(self._meshes, self._panels.places, strict=True):
            mesh.set_array(np.ma.masked_invalid(self._panels.take(values, place)))
        return [*self._meshes, self._key]


class _Curves:
    def __init__(self, panels: Panels, plots: list[Axes], key: Axes) -> None:
        self._panels, self._plots, self._drawn = panels, plots, []
        key.set_visible(False)

    def show(self, name: str) -> list[Artist]:
        """Plot a measure with bars of two standard errors, and return the artists that changed."""
        panels, columns = self._panels, self._panels.view.columns
        means = np.where(panels.view.simulated & np.isfinite(columns[name]), columns[name], np.nan)
        bars = np.nan_to_num(2 * columns[f"{name}_se"], posinf=0)
        low, high = _limits(np.array([means - bars, means + bars]))
        joined = "" if panels.scattered or panels.x.dim == "case" else "-"
        for drawn in self._drawn:
            drawn.remove()
        self._drawn = []
        for plot, place in zip(self._plots, panels.places, strict=True):
            y, bar = (panels.take(values, place).ravel() for values in (means, bars))
            x = panels.positions()[0].ravel()
            look = {"color": style.LINE_COLOURS[0], "ms": 2.5, "elinewidth": 0.6}
            self._drawn.append(plot.errorbar(x, y, bar, fmt=f"o{joined}", **look))
            plot.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
            plot.yaxis.set_major_formatter("{x:.4g}")
        return list(self._plots)
