"""Where a paper's figures and tables go, and the marks that they share."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from numpy.typing import ArrayLike

from aif_jax.report import style
from aif_jax.report.tables import write_table

BLUE, RED, GREEN, ORANGE = style.LINE_COLOURS[:4]
_HEADING_INCHES = 0.45


@dataclasses.dataclass
class Pages:
    """Saves each figure and table under the paper's name, and lists them."""

    folder: Path
    paper: str
    formats: Sequence[str]
    tables: dict[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    headlines: list[str] = dataclasses.field(default_factory=list)
    """The tables that are short enough to print."""
    files: list[Path] = dataclasses.field(default_factory=list)

    @contextlib.contextmanager
    def figure(
        self, name: str, size: tuple[float, float], title: str, detail: str
    ) -> Iterator[Figure]:
        layout = ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - _HEADING_INCHES / size[1]))
        with style.figure(*size, layout) as figure:
            yield figure
            style.heading(figure, title, detail)
            self.files += style.save(figure, self.folder / f"{self.paper}_{name}", self.formats)

    def table(self, name: str, table: pd.DataFrame, headline: bool = False) -> pd.DataFrame:
        self.tables[name] = table
        self.headlines += [name] * headline
        self.files.append(write_table(table, self.folder / f"{self.paper}_{name}.csv"))
        return table


def curve(plot: Axes, x: ArrayLike, table: Any, name: str, **look: Any) -> None:
    """Draw a column of means, in a band of two standard errors."""
    mean, margin = np.asarray(table[name]), 2 * np.asarray(table[f"{name}_se"])
    (line,) = plot.plot(x, mean, **look)
    plot.fill_between(x, mean - margin, mean + margin, color=line.get_color(), alpha=0.2, lw=0)
