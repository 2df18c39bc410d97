"""The benchmark as one figure: a panel for each section, and for each thing that is scaled."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from aif_jax.bench.suite import Row
from aif_jax.report import style

_OURS, _BASELINE = style.LINE_COLOURS[:2]
_COLUMNS = 3


def draw(
    sections: Mapping[str, Sequence[Row]], detail: str, stem: Path, formats: Sequence[str]
) -> list[Path]:
    """Save the figure, and return its files. `sections` are by title."""
    panels = []
    for title, rows in sections.items():
        for axis, group in itertools.groupby(rows, lambda row: row.size and row.name):
            panels.append((_curve if axis else _pairs, title, list(group)))
    columns = min(len(panels), _COLUMNS)
    lines = -(-len(panels) // columns)
    with style.figure(max(3.4 * columns, 5), 2.0 * lines + 0.3) as figure:
        figure.suptitle(detail, size=7, color=style.FAINT)
        for position, (panel, title, rows) in enumerate(panels, 1):
            panel(figure.add_subplot(lines, columns, position), title, rows)
        return style.save(figure, stem, formats)


def _pairs(axes: Axes, title: str, rows: Sequence[Row]) -> None:
    """Dots rather than bars, since a logarithmic axis has no zero."""
    for height, row in enumerate(rows):
        axes.plot(row.ours, height, "o", color=_OURS, label="aif-jax", zorder=3)
        if row.baseline and row.ratio:
            axes.plot([row.baseline, row.ours], [height] * 2, color="#BBBBBB")
            axes.plot(row.baseline, height, "s", color=_BASELINE, label=row.baseline_name)
            middle = ((row.baseline * row.ours) ** 0.5, height - 0.15)
            axes.text(*middle, f"{row.ratio:.{int(row.ratio < 10)}f}×", ha="center", size=7)
    is_repeated = len({row.name for row in rows}) < len(rows)
    labels = [
        f"{r.agents:,} agents,\n{r.shape}" if is_repeated else style.shortened(r.name) for r in rows
    ]
    units = {row.unit for row in rows}
    axes.set_yticks(range(len(rows)), labels)
    axes.set(ylim=(len(rows) - 0.5, -1.3), xlabel=units.pop() if len(units) == 1 else "work/s")
    axes.set_title(title, loc="left")
    if rows[0].unit.endswith("/s"):
        axes.set_xscale("log")
        _plain_ticks(axes.xaxis)
    else:
        axes.set_xlim(0, 1.1 * axes.get_xlim()[1])
    handles, names = axes.get_legend_handles_labels()
    unique = dict(zip(names, handles, strict=True))
    axes.legend(
        unique.values(),
        unique,
        loc="upper right",
        ncols=3,
        fontsize=7,
        borderpad=0,
        handletextpad=0,
    )


def _plain_ticks(axis: Axis) -> None:
    axis.set_major_formatter(ticker.EngFormatter(sep=""))
    axis.set_minor_formatter(ticker.NullFormatter())


def _curve(axes: Axes, title: str, rows: Sequence[Row]) -> None:
    axes.loglog(
        [row.size or 0 for row in rows], [row.ours for row in rows], "o-", color=_OURS, ms=3
    )
    _plain_ticks(axes.xaxis)
    _plain_ticks(axes.yaxis)
    axes.set(xlabel=rows[0].name, ylabel=rows[0].unit)
    axes.set_title(f"{title}: {rows[0].shape}", loc="left")
    axes.set_ylim(min(row.ours for row in rows) / 3, max(row.ours for row in rows) * 3)
