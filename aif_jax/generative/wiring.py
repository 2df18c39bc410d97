"""A model with its names resolved: each table, and everything that acts on it."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from aif_jax.errors import InputError, Location, unknown
from aif_jax.generative import expressions
from aif_jax.generative.description import Entry
from aif_jax.generative.parts import (
    Factor,
    Learning,
    Level,
    Link,
    Modality,
    Precision,
    Process,
    TrueFactor,
    TrueModality,
)
from aif_jax.generative.policies import MAX_HORIZON, Policies
from aif_jax.generative.tables import Axis, Table, check_size

MAX_EXACT_STATES = 1024
"""With `inference: auto`, coupled factors with at most this many joint states are exact."""


class Site(NamedTuple):
    """Where a table or a precision sits, such as ("A", "vision")."""

    kind: str
    """A, B, C, D, E, G, habit, gate, or true_A, true_B and true_D in the process."""
    name: str


@dataclasses.dataclass
class Node:
    """What is at a site. G and gate have a value but no table."""

    level: str | None
    path: Location
    table: Table | None = None
    parents: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()
    precision: Precision = dataclasses.field(default_factory=Precision)
    link: Link | None = None
    learning: Learning | None = None
    counts: Table | None = None


class Group(NamedTuple):
    """Factors that modalities couple, and that are therefore inferred together."""

    factors: tuple[str, ...]
    modalities: tuple[str, ...]
    exact: bool


class Wiring:
    """Built once for each set of values of the structural parameters."""

    def __init__(
        self,
        levels: Mapping[str, Level],
        links: Sequence[Link],
        process: Process,
        values: Mapping[str, Any],
    ) -> None:
        self.levels = levels
        self.states = _axes(levels, "factors", "states")
        self.outcomes = _axes(levels, "modalities", "outcomes")
        self.actions = _axes(levels, "controls", "actions")
        self.nodes: dict[Site, Node] = {}
        self.horizons: dict[str, int] = {}
        self.policies: dict[str, Policies] = {}
        self.groups: dict[str, list[Group]] = {}
        for name, level in levels.items():
            for factor_name, factor in level.factors.items():
                self._add_factor(name, factor_name, factor)
            for modality_name, modality in level.modalities.items():
                self._add_modality(name, modality_name, modality)
            self._add_policies(name, level, values)
            self.groups[name] = self._couple(name, level)
        self.true_states: dict[str, Axis] = {}
        self.persistent = {f for f, factor in self._factors() if factor.persistent}
        self.truly_persistent: set[str] = set()
        self._add_process(process)
        for index, link in enumerate(links):
            self._add_link(link, ("links", index))

    def of_kind(self, kind: str) -> dict[str, Node]:
        """Return the nodes of one kind, by name."""
        return {site.name: node for site, node in self.nodes.items() if site.kind == kind}

    def _factors(self) -> Iterator[tuple[str, Factor]]:
        return (item for level in self.levels.values() for item in level.factors.items())

    def _add_factor(self, level: str, name: str, factor: Factor) -> None:
        path = ("levels", level, "factors", name)
        own = {f: self.states[f] for f in self.levels[level].factors}
        parents = (name,) if factor.parents is None else factor.parents
        axes = [
            own[name],
            *_look_up(parents, own, "factor of this level", (*path, "parents")),
            *_look_up(factor.controls, self.actions, "control", (*path, "controls")),
        ]
        table = Table(factor.B, axes, (*path, "B"))
        node = Node(level, path, table, parents, factor.controls, factor.gamma_B)
        self._add(Site("B", name), node, factor.learn_B)
        start = Node(level, path, Table(factor.D, axes[:1], (*path, "D")))
        self._add(Site("D", name), start, factor.learn_D)

    def _add_modality(self, level: str, name: str, modality: Modality) -> None:
        path = ("levels", level, "modalities", name)
        own = {f: self.states[f] for f in self.levels[level].factors}

        def axes(parents: Sequence[str], *keys: str) -> list[Axis]:
            return [
                self.outcomes[name],
                *_look_up(parents, own, "factor of this level", (*path, *keys)),
            ]

        parents = tuple(own) if modality.parents is None else modality.parents
        if not parents:
            raise InputError("a modality needs at least one parent.", (*path, "parents"))
        table = Table(modality.A, axes(parents, "parents"), (*path, "A"))
        node = Node(level, path, table, parents, precision=modality.gamma_A)
        self._add(Site("A", name), node, modality.learn_A)
        self._add(Site("gate", name), Node(level, path, precision=Precision(value=modality.gate)))

        wanted = modality.C
        parents = wanted.parents if wanted else ()
        if wanted and wanted.log is None:
            here = (*path, "C", "probabilities")
            table = Table(wanted.probabilities, axes(parents, "C", "parents"), here)
        else:
            written = wanted.log if wanted else [0.0] * len(modality.outcomes)
            table = Table(written, axes(parents, "C", "parents"), (*path, "C", "log"), "log")
        self._add(Site("C", name), Node(level, path, table, parents, precision=modality.gamma_C))

    def _add_policies(self, name: str, level: Level, values: Mapping[str, Any]) -> None:
        path = ("levels", name)
        horizon = _horizon(level.horizon, values, (*path, "horizon"))
        steps = 1 if level.sophisticated else max(horizon, 1)
        controls = [self.actions[control] for control in level.controls]
        policies = Policies(controls, steps, level.policies, path)
        self.horizons[name], self.policies[name] = horizon, policies
        for axis, control in zip(controls, level.controls.values(), strict=True):
            here = (*path, "controls", axis.name)
            written = "uniform" if control.habit is None else control.habit
            self._add(
                Site("habit", axis.name), Node(name, here, Table(written, [axis], (*here, "habit")))
            )
        prior = Node(name, path, precision=Precision(value=level.gamma_E))
        whole: list[Axis] = []
        if level.E is not None or level.learn_E:
            whole = [Axis("policy", tuple(map(str, range(policies.count))))]
            prior.table = None if level.E is None else Table(level.E, whole, (*path, "E"))
        self._add(Site("E", name), prior, level.learn_E, whole)
        self._add(Site("G", name), Node(name, path, precision=level.gamma_G))

    def _add(
        self, site: Site, node: Node, learning: Learning | None = None, axes: Sequence[Axis] = ()
    ) -> None:
        self.nodes[site] = node
        node.learning = learning
        if learning and learning.counts is not None:
            path = (*node.path, f"learn_{site.kind}", "counts")
            node.counts = Table(
                learning.counts, node.table.axes if node.table else axes, path, "counts"
            )

    def _couple(self, name: str, level: Level) -> list[Group]:
        parents = {m: self.nodes[Site("A", m)].parents for m in level.modalities}
        partner = {factor: {factor} for factor in level.factors}
        for coupled in parents.values():
            joined = set().union(*(partner[factor] for factor in coupled))
            partner.update(dict.fromkeys(joined, joined))
        groups = []
        for factors in dict.fromkeys(
            tuple(f for f in level.factors if f in p) for p in partner.values()
        ):
            sizes = [len(self.states[factor]) for factor in factors]
            exact = len(factors) == 1 or level.inference == "exact"
            exact |= level.inference == "auto" and math.prod(sizes) <= MAX_EXACT_STATES
            if exact:
                check_size(sizes, ("levels", name, "inference"))
            modalities = tuple(m for m, of in parents.items() if of[0] in factors)
            groups.append(Group(factors, modalities, exact))
        return groups

    def _add_process(self, process: Process) -> None:
        self.true_states = {f: self.states[f] for f, factor in self._factors() if factor.real}
        for name, factor in process.factors.items():
            path = ("process", "factors", name)
            if name in self.states and (factor.states or name not in self.true_states):
                raise InputError(
                    "a factor of the model keeps its own states, and must be real.", path
                )
            if factor.states:
                self.true_states[name] = Axis(name, factor.states)
            elif name not in self.true_states:
                raise unknown("factor (a new one needs `states`)", name, self.true_states, path)
        for name in process.modalities:
            _look_up([name], self.outcomes, "modality", ("process", "modalities", name))
        for name in self.true_states:
            self._add_true_factor(name, process.factors.get(name, TrueFactor()))
        for name in self.outcomes:
            self._add_true_modality(name, process.modalities.get(name, TrueModality()))

    def _add_true_factor(self, name: str, factor: TrueFactor) -> None:
        path, axis = ("process", "factors", name), self.true_states[name]
        believed = self.nodes.get(Site("B", name), Node(None, path, parents=(name,)))
        parents = believed.parents if factor.parents is None else factor.parents
        controls = believed.controls if factor.controls is None else factor.controls
        axes = [
            axis,
            *_look_up(parents, self.true_states, "true state", (*path, "parents")),
            *_look_up(controls, self.actions, "control", (*path, "controls")),
        ]
        moves = _true_table(factor.B, believed.table, "identity", axes, (*path, "B"))
        precision = Precision(value=factor.gamma_B)
        self.nodes[Site("true_B", name)] = Node(None, path, moves, parents, controls, precision)
        start = self.nodes.get(Site("D", name), Node(None, path)).table
        self.nodes[Site("true_D", name)] = Node(
            None, path, _true_table(factor.D, start, "uniform", [axis], (*path, "D"))
        )
        if name in self.persistent if factor.persistent is None else factor.persistent:
            self.truly_persistent.add(name)

    def _add_true_modality(self, name: str, modality: TrueModality) -> None:
        path, believed = ("process", "modalities", name), self.nodes[Site("A", name)]
        parents = believed.parents if modality.parents is None else modality.parents
        axes = [
            self.outcomes[name],
            *_look_up(parents, self.true_states, "true state", (*path, "parents")),
        ]
        table = _true_table(modality.A, believed.table, None, axes, (*path, "A"))
        precision = Precision(value=modality.gamma_A)
        self.nodes[Site("true_A", name)] = Node(None, path, table, parents, precision=precision)

    def _add_link(self, link: Link, path: Location) -> None:
        kind = link.sets.removeprefix("gamma_")
        (source,) = _look_up([link.factor], self.states, "factor", (*path, "factor"))
        if len(link.gains) != len(source):
            raise InputError(
                f"give one gain for each of {', '.join(source.labels)}.", (*path, "gains")
            )
        if link.source == "true_state" and link.factor not in self.true_states:
            raise InputError(
                f"{link.factor} has no true state; use `source: belief`.", (*path, "source")
            )
        if link.message and kind == "gate":
            raise InputError(
                "a gate sends none: gated outcomes are not evidence.", (*path, "message")
            )
        if link.shapes_process and (kind not in ("A", "B") or link.source == "belief"):
            raise InputError("only a true state's γA or γB can do so.", (*path, "shapes_process"))
        height = list(self.levels).index
        above = height(str(self.nodes[Site("B", link.factor)].level))
        targets = _look_up(link.of, self.of_kind(kind), f"owner of {link.sets}", (*path, "of"))
        for name, node in zip(link.of, targets, strict=True):
            if node.link:
                raise InputError(f"{link.sets} of {name} already has a link.", (*path, "of"))
            if height(str(node.level)) >= above + (link.message is None):
                raise InputError(
                    f"{link.factor} must be on a level above {name}'s, or on the same level and "
                    "without a message. List levels from the lowest up.",
                    (*path, "of"),
                )
            node.link = link
            if link.shapes_process:
                real = self.of_kind(f"true_{kind}")
                _look_up([name], real, "true state", (*path, "of"))[0].link = link


def _axes(levels: Mapping[str, Level], parts: str, labels: str) -> dict[str, Axis]:
    axes = {}
    for level_name, level in levels.items():
        for name, part in getattr(level, parts).items():
            if name in axes:
                raise InputError(
                    "another level has this name too.", ("levels", level_name, parts, name)
                )
            axes[name] = Axis(name, getattr(part, labels))
    return axes


def _look_up(
    names: Sequence[str], known: Mapping[str, Any], kind: str, path: Location
) -> list[Any]:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known, path)
    return [known[name] for name in names]


def _true_table(
    written: Any, believed: Table | None, default: str | None, axes: Sequence[Axis], path: Location
) -> Table:
    if written is not None or believed is None:
        return Table(default if written is None else written, axes, path)
    if believed.axes != tuple(axes):
        raise InputError(
            "is needed, because the parents or controls differ from the model's.", path
        )
    return believed


def _horizon(entry: Entry, values: Mapping[str, Any], path: Location) -> int:
    for name in sorted(expressions.names(entry) - set(values)):
        problem = f"'{name}' must be a parameter with `structural: true`: it shapes the program."
        raise InputError(problem, path)
    horizon = float(expressions.evaluate(entry, values))
    if not (0 <= horizon <= MAX_HORIZON and horizon.is_integer()):
        raise InputError(f"{horizon:g} is not a whole number from 0 to {MAX_HORIZON}.", path)
    return int(horizon)
