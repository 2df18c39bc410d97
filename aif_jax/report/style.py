"""One look for every figure, and one way to save it.

    with style.figure(6, 3) as figure:
        figure.add_subplot().plot(x, y)
        style.save(figure, folder / "name", formats)

Nothing here touches pyplot, so no window opens and the user's own settings are left alone.
"""

import contextlib
import itertools
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib import ticker
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from aif_jax.report.output import replacing
from aif_jax.sweeps.store import INVALID, MISSING, UNCLASSIFIED

PALETTE = (
    *("#D55E00", "#E69F00", "#CC79A7", "#F0E442", "#0072B2", "#56B4E9", "#009E73"),  # Okabe and Ito
    *("#332288", "#882255", "#999933", "#44AA99", "#661100"),  # Paul Tol
)
"""Colours that stay apart under the common kinds of colour blindness."""

LINE_COLOURS = tuple(PALETTE[index] for index in (4, 0, 6, 1, 2, 5, 7, 8, 9, 10, 11))
INK, FAINT = "#222222", "#666666"
DPI = 200

_SPECIAL_COLOURS = {UNCLASSIFIED: "#BBBBBB", INVALID: "#000000", MISSING: "#FFFFFF"}
_SETTINGS = {
    "figure.dpi": DPI,
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.labelsize": 8.5,
    "figure.titlesize": 10,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.cycler(color=LINE_COLOURS),  # pyright: ignore[reportAttributeAccessIssue]
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "hatch.linewidth": 0.4,
    "text.parse_math": False,  # a user's "$" is a dollar sign
    "pdf.fonttype": 42,  # text that journals can edit
    "svg.fonttype": "none",
}


@contextlib.contextmanager
def figure(width: float, height: float, layout: Any = "constrained") -> Iterator[Figure]:
    """Give an empty figure, sized in inches. Draw and save it inside the block."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        made = Figure((width, height), layout=layout)
        FigureCanvasAgg(made)
        yield made


def save(drawn: Figure, stem: Path, formats: Sequence[str] = ("png",)) -> list[Path]:
    """Save a figure as `stem`.png and so on, and return the paths."""
    _write_log_ticks_plainly(drawn)
    paths = [stem.with_name(f"{stem.name}.{suffix}") for suffix in formats]
    for path, suffix in zip(paths, formats, strict=True):
        with replacing(path) as partial:
            drawn.savefig(partial, format=suffix)
    return paths


def _write_log_ticks_plainly(drawn: Figure) -> None:
    """The default labels are mathtext, which is turned off here."""
    for axis in (axis for plot in drawn.axes for axis in (plot.xaxis, plot.yaxis)):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(ticker.LogFormatter())


def regime_colours(names: Sequence[str]) -> list[str]:
    """Colour regimes by their rule's place, so that maps under the same rules match."""
    palette = itertools.cycle(PALETTE)
    return [_SPECIAL_COLOURS.get(name) or next(palette) for name in names]


def shortened(text: str, width: int = 24) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width - 1]}…"


def heading(drawn: Figure, title: str, detail: str) -> list[Text]:
    """Put a title, and a fainter line under it, in the top 0.4 inches."""
    width, height = drawn.get_size_inches()

    def line(text: str, inches_down: float, size: int, colour: str) -> Text:
        fitted = shortened(text, int(125 * width / size))
        return drawn.text(0.12 / width, 1 - inches_down / height, fitted, size=size, color=colour)

    return [line(title, 0.2, 10, INK), line(detail, 0.36, 7, FAINT)]
