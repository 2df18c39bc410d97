"""Figures of how results depend on the thresholds, and on each parameter."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aif_jax.analysis.thresholds import Curve
from aif_jax.report import style

if TYPE_CHECKING:
    import xarray as xr

_COLUMNS = 4


def draw_thresholds(
    curves: list[Curve], names: Sequence[str], stem: Path, formats: Sequence[str]
) -> list[Path]:
    """Stack the regimes' shares as each threshold moves. A dashed line marks where it is."""
    count = len(curves)
    with style.figure(*_inches(count, 1.7), layout="none") as figure:
        plots, areas = _small_multiples(figure, count, left=0.65, right=1.5), []
        for index, (plot, curve) in enumerate(zip(plots, curves, strict=True)):
            areas = plot.stackplot(curve.values, curve.shares.T, colors=style.regime_colours(names))
            plot.axvline(curve.default, color=style.INK, ls="--", lw=0.8)
            lines = curve.label.rsplit(": ", 1)
            plot.set_title("\n".join(style.shortened(line, 32) for line in lines), size=7, y=1)
            plot.margins(0.02, 0)
            plot.locator_params("x", nbins=4)
            plot.set_yticks(
                [0, 0.5, 1], ["0", "50%", "100%"] if index % _COLUMNS == 0 else [""] * 3
            )
        figure.supylabel("share of the cells", size=8.5, x=0.01)
        figure.suptitle("Regimes as each threshold moves", x=0.015, ha="left")
        figure.legend(areas[::-1], [f" {name}"[:22] for name in names[::-1]], loc="center right")
        return style.save(figure, stem, formats)


def draw_sensitivity(indices: "xr.Dataset", stem: Path, formats: Sequence[str]) -> list[Path]:
    """Plot each measure's Sobol indices with their intervals."""
    indices = indices.dropna("measure", how="all")
    count, names = indices.sizes["measure"], list(indices["parameter"].values)
    if not count:
        return []
    with style.figure(*_inches(count, 0.7 + 0.2 * len(names)), layout="none") as figure:
        plots = _small_multiples(figure, count, left=1.3, right=0.3)
        for index, plot in enumerate(plots):
            found = indices.isel(measure=index)
            for order, shift in (("first_order", -0.17), ("total_order", 0.17)):
                rows = np.arange(len(names)) + shift
                plot.barh(rows, found[order], 0.32, label=order.replace("_", " "))
                plot.hlines(rows, found[f"{order}_low"], found[f"{order}_high"], style.INK, lw=0.6)
            plot.set_title(found["measure"].item(), size=7.5, y=1)
            plot.set(xlim=(0, 1.05), xticks=[0, 0.5, 1], ylim=(len(names) - 0.5, -0.5))
            plot.set_yticks(
                range(len(names)), names if index % _COLUMNS == 0 else [""] * len(names)
            )
        top = 1 - 0.08 / figure.get_figheight()
        figure.suptitle("Share of variance explained", x=0.015, y=top, ha="left")
        figure.legend(*plots[0].get_legend_handles_labels(), loc="upper right", ncols=2)
        return style.save(figure, stem, formats)


def _inches(count: int, row_height: float) -> tuple[float, float]:
    return 2.2 + 1.9 * max(2, min(count, _COLUMNS)), 0.6 + row_height * -(-count // _COLUMNS)


def _small_multiples(figure: Figure, count: int, left: float, right: float) -> list[Axes]:
    """Lay out plots within margins given in inches."""
    (width, height), rows = figure.get_size_inches(), -(-count // _COLUMNS)
    plot_height = (height - 1 - 0.55 * (rows - 1)) / rows
    grid = figure.add_gridspec(
        rows,
        min(count, _COLUMNS),
        left=left / width,
        right=1 - right / width,
        bottom=0.3 / height,
        top=1 - 0.7 / height,
        wspace=0.15,
        hspace=0.55 / plot_height,
    )
    return [figure.add_subplot(grid[index]) for index in range(count)]
