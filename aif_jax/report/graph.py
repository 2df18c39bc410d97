"""A model as a Bayes graph, after Figure 2 of Sandved-Smith (2024).

Each level is a band of three rows: precisions, the tables that they temper, and variables. So a
link runs straight from a state to a precision in the band beneath. Positions are in inches.
"""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from aif_jax.generative.wiring import Node, Site, Wiring

BLOCK, BAND, GAP = 1.12, 1.72, 0.5
"""The width of a variable with its tables, the height of a level, and the space between levels."""
_VARIABLES, _TABLES, _PRECISIONS = 0.27, 1.0, 1.46


class Shape(NamedTuple):
    role: str
    """state, outcome, policy, action, table or precision."""
    text: str
    x: float
    y: float
    level: int
    marked: bool = False
    """A state that is only believed in, a learned table, or an inferred precision."""


class Arrow(NamedTuple):
    start: Site
    end: Site
    role: str = "cause"
    """cause, tempers, link or message."""


@dataclasses.dataclass
class Graph:
    levels: list[str]
    width: float
    shapes: dict[Site, Shape]
    arrows: list[Arrow]


def lay_out(wiring: Wiring) -> Graph:
    """Place every variable, table and stated precision, and list the arrows between them."""
    rows = [list(_variables(wiring, level)) for level in wiring.levels]
    graph = Graph(list(wiring.levels), BLOCK * max(map(len, rows)), {}, [])
    for level, row in enumerate(rows):
        for position, variable in enumerate(row):
            x = graph.width / 2 + BLOCK * (position - (len(row) - 1) / 2)
            _add_block(graph, wiring, variable, x, level)
    graph.arrows = [arrow for arrow in _arrows(wiring) if set(arrow[:2]) <= set(graph.shapes)]
    return graph


def outline(wiring: Wiring) -> Iterator[str]:
    """Yield the same graph as lines of text, from the top level down."""
    for number, (name, level) in reversed(list(enumerate(wiring.levels.items(), 1))):
        count = wiring.policies[name].count
        scored = "a search over outcomes" if level.sophisticated else f"{count:,} policies"
        planning = f": horizon {wiring.horizons[name]}, {scored}" if count > 1 else ""
        yield f"Level {number}, {name}{planning}"
        for factor in level.factors:
            node = wiring.nodes[Site("B", factor)]
            yield _line("state", factor, len(wiring.states[factor]), node)
            yield from _link_lines(wiring, factor)
        for modality in level.modalities:
            node = wiring.nodes[Site("A", modality)]
            yield _line("outcome", modality, len(wiring.outcomes[modality]), node)
        yield from (f"  action   {c} ({len(wiring.actions[c])})" for c in level.controls)


def _line(role: str, name: str, size: int, node: Node) -> str:
    causes = ", ".join((*node.parents, *node.controls))
    notes = f" <- {causes}" * bool(causes) + ", learned" * bool(node.learning)
    return f"  {role:8} {name} ({size}){notes}"


def _link_lines(wiring: Wiring, factor: str) -> Iterator[str]:
    links = dict.fromkeys(
        n.link for n in wiring.nodes.values() if n.link and n.link.factor == factor
    )
    for link in links:
        heard = f", and hears its {link.message}" if link.message else ""
        yield f"{'':13}sets {link.sets} of {', '.join(link.of)}{heard}"


def _variables(wiring: Wiring, name: str) -> Iterator[Site]:
    """Yield a level's variables from left to right, each outcome after the last of its causes."""
    level = wiring.levels[name]
    order = list(level.factors).index
    for factor in level.factors:
        yield Site("state", factor)
        for modality in level.modalities:
            if max(wiring.nodes[Site("A", modality)].parents, key=order) == factor:
                yield Site("outcome", modality)
    if wiring.policies[name].controls:
        yield Site("policy", name)
    yield from (Site("action", control) for control in wiring.policies[name].controls)


def _add_block(graph: Graph, wiring: Wiring, variable: Site, x: float, level: int) -> None:
    role, name = variable
    floor = level * (BAND + GAP)
    is_imagined = role == "state" and name not in wiring.true_states
    text = "π" if role == "policy" else name
    graph.shapes[variable] = Shape(role, text, x, floor + _VARIABLES, level, is_imagined)
    kinds = {"state": "DB", "outcome": "AC", "policy": "EG", "action": ""}[role]
    if role == "outcome" and wiring.levels[graph.levels[level]].modalities[name].C is None:
        kinds = "A"
    for kind, shift in zip(kinds, (-0.2, 0.26) if len(kinds) == 2 else (0,), strict=False):
        site, node = Site(kind, name), wiring.nodes[Site(kind, name)]
        graph.shapes[site] = Shape(
            "table", kind, x + shift, floor + _TABLES, level, bool(node.learning)
        )
        above = [(site, f"γ{kind}")] + [(Site("gate", name), "w")] * (kind == "A")
        stated = [(owner, text) for owner, text in above if _is_stated(wiring.nodes[owner])]
        for place, (owner, text) in enumerate(stated):
            at = x + shift - 0.3 * place + 0.12 * (len(stated) - 1)
            inferred = wiring.nodes[owner].precision.inferred
            shape = Shape("precision", text, at, floor + _PRECISIONS, level, inferred)
            graph.shapes[_precision(owner)] = shape


def _is_stated(node: Node) -> bool:
    return bool(node.link) or node.precision.inferred or node.precision.value != 1


def _precision(site: Site) -> Site:
    return Site(f"precision of {site.kind}", site.name)


def _arrows(wiring: Wiring) -> Iterator[Arrow]:
    children = {"A": "outcome", "B": "state", "D": "state", "E": "policy", "G": "policy"}
    for site, node in wiring.nodes.items():
        if site.kind in children:
            yield Arrow(site, Site(children[site.kind], site.name))
        if site.kind == "C":
            yield Arrow(site, Site("G", str(node.level)))
        if site.kind == "habit":
            yield Arrow(Site("policy", str(node.level)), Site("action", site.name))
        yield from (Arrow(Site("state", parent), site) for parent in node.parents)
        yield from (Arrow(Site("action", control), site) for control in node.controls)
        tempered = Site("A", site.name) if site.kind == "gate" else site
        yield Arrow(_precision(site), tempered, "tempers")
        if node.link:
            yield Arrow(Site("state", node.link.factor), _precision(site), "link")
        if node.link and node.link.message:
            yield Arrow(_precision(site), Site("state", node.link.factor), "message")
