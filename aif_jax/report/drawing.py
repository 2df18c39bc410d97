"""`draw_model`: a model's graph as a figure."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path as Curve
from matplotlib.typing import ColorType

from aif_jax.errors import InputError
from aif_jax.generative.description import Description
from aif_jax.generative.model import Model
from aif_jax.report import style
from aif_jax.report.graph import BAND, BLOCK, GAP, Arrow, Graph, Shape, lay_out
from aif_jax.report.output import FORMATS

MAX_INCHES = 40
_LEFT, _RIGHT, _BELOW, _ABOVE = 0.45, 0.2, 0.8, 0.55
_LEAST_WIDTH = 6.0
_COLOURS = tuple(style.PALETTE[index] for index in (4, 0, 6, 8, 9))
_ACTING, _PREFERRING = "#8E44AD", "#BBBBBB"
_SIZES = {"table": (0.26, 0.26), "precision": (0.27, 0.27), "policy": (0.3, 0.3)}
_KEY = [
    [
        (Shape("state", "state", 0.45, 0, 0), ""),
        (Shape("state", "belief only", 1.55, 0, 0, True), ""),
        (Shape("outcome", "outcome", 2.65, 0, 0), ""),
        (Shape("action", "action", 3.75, 0, 0), ""),
        (Shape("policy", "π", 4.55, 0, 0), "policy"),
    ],
    [
        (Shape("table", "A", 0.1, 0, 0), "table"),
        (Shape("table", "A", 0.85, 0, 0, True), "learned"),
        (Shape("precision", "γ", 1.75, 0, 0), "precision"),
        (Shape("precision", "γ", 2.7, 0, 0, True), "inferred"),
    ],
]


def draw_model(model: Description, path: str | Path) -> Path:
    """Draw a model's levels, tables, precisions and links, as a PNG, PDF or SVG file."""
    path, suffix = Path(path), Path(path).suffix[1:]
    if suffix not in FORMATS:
        raise InputError(f"cannot draw to '{path}'. End its name with .png, .pdf or .svg.")
    if not isinstance(model, Model):
        raise InputError("only a model that is made of levels has a graph.")
    graph = lay_out(model.wiring())
    inner, top = max(graph.width, _LEAST_WIDTH), len(graph.levels) * (BAND + GAP) - GAP
    if max(inner, top) > MAX_INCHES:
        raise InputError(f"the graph would be over {MAX_INCHES} inches across, too large to read.")
    left = (graph.width - inner) / 2
    with style.figure(inner + _LEFT + _RIGHT, top + _BELOW + _ABOVE, layout=None) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set(xlim=(left - _LEFT, left + inner + _RIGHT), ylim=(-_BELOW, top + _ABOVE))
        axes.set_axis_off()
        style.heading(figure, model.name, model.about)
        for level, name in enumerate(graph.levels):
            _band(axes, level, name, left, inner)
        for arrow in graph.arrows:
            _arrow(axes, graph, arrow)
        for shape in graph.shapes.values():
            _shape(axes, shape)
        _key(axes, left)
        return style.save(figure, path.with_suffix(""), [suffix])[0]


def _colour(level: int, strength: float = 1.0) -> tuple[float, float, float]:
    red, green, blue = (
        1 - strength * (1 - part) for part in to_rgb(_COLOURS[level % len(_COLOURS)])
    )
    return red, green, blue


def _band(axes: Axes, level: int, name: str, left: float, width: float) -> None:
    floor, tint = level * (BAND + GAP), _colour(level, 0.09)
    corner = (left - _LEFT + 0.12, floor)
    size = (width + _LEFT + _RIGHT - 0.24, BAND)
    axes.add_patch(
        FancyBboxPatch(corner, *size, "round,pad=0,rounding_size=0.08", color=tint, zorder=0)
    )
    text = style.shortened(f"{level + 1}  {name}", 26)
    centre = (left - _LEFT + 0.27, floor + BAND / 2)
    axes.text(
        *centre, text, rotation=90, ha="center", va="center", color=_colour(level), weight="bold"
    )


def _size(shape: Shape) -> tuple[float, float]:
    return _SIZES.get(shape.role, (BLOCK - 0.12, 0.26))


def _shape(axes: Axes, shape: Shape) -> None:
    (width, height), colour = _size(shape), _colour(shape.level)
    is_solid = shape.role == "precision" and shape.marked
    fill = {"outcome": "#DDDDDD", "precision": _colour(shape.level, 0.3)}.get(shape.role, "white")
    edge = {"state": colour, "precision": colour, "action": _ACTING}.get(shape.role, style.INK)
    rounding = {"table": 0.001, "action": 0.04}.get(shape.role, height / 2)
    box = FancyBboxPatch(
        (shape.x - width / 2, shape.y - height / 2),
        width,
        height,
        f"round,pad=0,rounding_size={rounding}",
        facecolor=colour if is_solid else fill,
        edgecolor=edge,
        linewidth=2 if shape.role == "table" and shape.marked else 0.8,
        linestyle="--" if shape.role == "state" and shape.marked else "-",
        zorder=3,
    )
    axes.add_patch(box)
    text, ink = style.shortened(shape.text, 17), "white" if is_solid else style.INK
    axes.text(
        shape.x, shape.y, text, ha="center", va="center_baseline", size=7, color=ink, zorder=4
    )


def _arrow(axes: Axes, graph: Graph, arrow: Arrow) -> None:
    start, end = graph.shapes[arrow.start], graph.shapes[arrow.end]
    if arrow.role in ("link", "message"):
        colour = _colour(max(start.level, end.level))
    else:
        colour = {"action": _ACTING, "C": _PREFERRING}.get(arrow.start.kind, style.FAINT)
    _line(axes, _route(start, end, arrow.role), arrow.role, colour)


def _route(start: Shape, end: Shape, role: str) -> Curve:
    """Leave and arrive upright, and keep what goes up apart from what comes down."""
    (start_width, start_height), (end_width, end_height) = _size(start), _size(end)
    if start.role == "policy" and end.x - start.x < 1.5 * BLOCK:
        return Curve([(start.x + start_width / 2, start.y), (end.x - end_width / 2, end.y)])
    if role == "link" and start.level == end.level:
        # Rise between the state's own tables, and pass over the other precisions.
        x, top = start.x + 0.02, end.y + end_height / 2
        arch = [(x, top), (x, top + 0.3), (end.x, top + 0.3), (end.x, top)]
        return Curve([(x, start.y), *arch], [Curve.MOVETO, Curve.LINETO, *[Curve.CURVE4] * 3])
    sides = (1, -1) if end.y > start.y else (-1, 1 if end.y < start.y else -1)
    shift = 0.0 if role == "tempers" else 0.055 if end.y >= start.y else -0.055
    x0, x1 = _anchor(start, end) + shift, _anchor(end, start) + shift
    y0, y1 = start.y + sides[0] * start_height / 2, end.y + sides[1] * end_height / 2
    reach = min(abs(y1 - y0) * 0.6, 0.5) if sides[0] != sides[1] else 0.17
    points = [(x0, y0), (x0, y0 + sides[0] * reach), (x1, y1 + sides[1] * reach), (x1, y1)]
    return Curve(points, [Curve.MOVETO, *[Curve.CURVE4] * 3])


def _anchor(shape: Shape, other: Shape) -> float:
    """Return the place on a shape's edge that is nearest to another shape."""
    reach = (_size(shape)[0] - _size(shape)[1]) / 2 * 0.8
    return min(max(other.x, shape.x - reach), shape.x + reach)


def _line(axes: Axes, curve: Curve, role: str, colour: ColorType) -> None:
    arrow = FancyArrowPatch(
        path=curve,
        arrowstyle="-|>",
        mutation_scale=6,
        color=colour,
        linewidth=1.0 if role in ("link", "message") else 0.55,
        linestyle=(0, (2, 1.5)) if role == "message" else "-",
        zorder=2,
    )
    axes.add_patch(arrow)


def _key(axes: Axes, left: float) -> None:
    for y, row in zip((-0.24, -0.58), _KEY, strict=True):
        for shape, text in row:
            _shape(axes, shape._replace(x=left + shape.x, y=y))
            axes.text(left + shape.x + 0.2, y, text, va="center", size=7)
    for x, role, text in ((3.5, "link", "sets"), (4.3, "message", "message up")):
        _line(axes, Curve([(left + x, -0.58), (left + x + 0.35, -0.58)]), role, _colour(1))
        axes.text(left + x + 0.4, -0.58, text, va="center", size=7)
