"""A stack of levels, the links between them and the process that they face."""

import ast
import functools
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pydantic

from aif_jax.errors import InputError, Location, unknown
from aif_jax.generative import expressions, options, size
from aif_jax.generative.description import CLOCK, Description, Entry, Measure, shorthand
from aif_jax.generative.parts import Level, Link, Name, Process
from aif_jax.generative.quantities import PREVIOUS, quantity_names
from aif_jax.generative.tables import Table
from aif_jax.generative.wiring import Wiring

_CHECKED_AT_ONCE = 2**22
"""Table entries, over all agents, that are held while checking."""


class Scalar(NamedTuple):
    """An entry outside any table, and the range that it must stay in."""

    entry: Entry
    path: Location
    low: float = 0.0
    high: float = math.inf


class Model(Description):
    """An active-inference agent and its world."""

    levels: Annotated[dict[Name, Level], pydantic.Field(min_length=1)]
    """From the lowest up."""
    links: tuple[Link, ...] = ()
    process: Process = Process()
    trial_length: Entry | None = None
    """Steps after which states are drawn afresh and beliefs return to D. Learning carries on."""
    measures: dict[str, Annotated[Measure, shorthand("value", Measure)]] = {
        name: Measure(value=name, unit="nats") for name in ("free_energy", "expected_free_energy")
    }
    """What is averaged over each agent's steps."""

    __hash__ = Description.__hash__

    @pydantic.model_validator(mode="after")
    def _count_faults(self) -> Self:
        """Whatever else is measured, keep count of the steps that went wrong."""
        counts = {
            "impossible_observations": ("impossible", "Steps whose outcomes the model rules out")
        }
        if any(link.message == "charge" for link in self.links):
            counts["capped_charges"] = ("capped", "Charges that were capped")
        for name, (value, about) in counts.items():
            self.measures.setdefault(name, Measure(value=value, summed=True, about=about))
        return self

    def wiring(self, params: Mapping[str, Any] | None = None) -> Wiring:
        """Return the resolved model, for scalar values of the structural parameters."""
        values = self.resolve(self.structure(params or {}))
        key = tuple((n, float(values[n])) for n, p in self.parameters.items() if p.structural)
        if key not in self._wirings:
            wiring = Wiring(self.levels, self.links, self.process, dict(key))
            size.check_agent_fits(wiring)
            self._wirings[key] = wiring
        return self._wirings[key]

    @functools.cached_property
    def _wirings(self) -> dict[tuple[tuple[str, float], ...], Wiring]:
        return {}

    def clock(self, step: Any, values: Mapping[str, Any], xp: Any = np) -> dict[str, Any]:
        if self.trial_length is None:
            return super().clock(step, values, xp)
        length = xp.asarray(expressions.evaluate(self.trial_length, values, xp)).astype("int32")
        return {
            "step": step * 1.0,
            "trial": step // length * 1.0,
            "trial_step": step % length * 1.0,
        }

    def tables(self, wiring: Wiring) -> list[Table]:
        """Return each distinct table of the model and its process."""
        found = (table for node in wiring.nodes.values() for table in (node.table, node.counts))
        return [table for table in dict.fromkeys(found) if table]

    def scalars(self, wiring: Wiring) -> Iterator[Scalar]:
        """Yield every entry that is not in a table."""
        for site, node in wiring.nodes.items():
            key = "gate" if site.kind == "gate" else f"gamma_{site.kind[-1]}"
            yield Scalar(
                node.precision.value, (*node.path, key), high=1 if key == "gate" else math.inf
            )
            if node.precision.memory is not None:
                yield Scalar(node.precision.memory, (*node.path, key, "memory"), low=1)
            if learning := node.learning:
                path = (*node.path, f"learn_{site.kind}")
                yield Scalar(learning.rate, (*path, "rate"))
                yield Scalar(learning.forgetting, (*path, "forgetting"), high=1)
                if learning.confidence is not None:
                    yield Scalar(learning.confidence, (*path, "confidence"), low=1e-15)
        for name, level in self.levels.items():
            yield Scalar(level.horizon, ("levels", name, "horizon"))
            yield Scalar(level.action_precision, ("levels", name, "action_precision"))
            for key, entry in level.sophisticated or ():
                yield Scalar(entry, ("levels", name, "sophisticated", key), high=1)
        for index, link in enumerate(self.links):
            high = 1 if link.sets == "gate" else math.inf
            yield from (Scalar(gain, ("links", index, "gains"), high=high) for gain in link.gains)
        if self.trial_length is not None:
            yield Scalar(self.trial_length, ("trial_length",), low=1, high=2**31 - 1)

    @functools.cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Every expression that the simulation or its measures evaluate."""
        wiring = self.wiring()
        found: list[Entry] = [text for table in self.tables(wiring) for text in table.cells]
        found += [scalar.entry for scalar in self.scalars(wiring)]
        found += [e for m in self.measures.values() for e in (m.value, m.per) if e is not None]
        return tuple(entry for entry in dict.fromkeys(found) if isinstance(entry, str))

    @functools.cached_property
    def reads(self) -> frozenset[str]:
        """The names in `entries`."""
        return frozenset().union(*map(expressions.names, self.entries))

    @pydantic.model_validator(mode="after")
    def _check_model(self) -> Self:
        wiring = self.wiring()
        options.check_options(wiring, has_trials=self.trial_length is not None)
        known = [*self.parameters, *CLOCK]
        preferences = [node.table for node in wiring.of_kind("C").values()]
        for table in self.tables(wiring):
            _check_names(
                table.reads, [*known, "lookahead"] if table in preferences else known, table.path
            )
        for scalar in self.scalars(wiring):
            _check_names(expressions.names(scalar.entry), known, scalar.path)
        if not self.sources(expressions.names(self.trial_length or 0)).isdisjoint(CLOCK):
            raise InputError("cannot change over time.", ("trial_length",))
        self._check_measures([*quantity_names(wiring), *known])
        self._check_defaults()
        return self

    def _check_measures(self, known: list[str]) -> None:
        for name, measure in self.measures.items():
            if not name.isidentifier() or name in (*self.parameters, "agent", "time", "action"):
                raise InputError("a measure cannot have this name.", ("measures", name))
            reads = expressions.names(measure.value) | expressions.names(measure.per or 0)
            _check_names({n.removeprefix(PREVIOUS) for n in reads}, known, ("measures", name))

    def _steps_to_check(self) -> list[int]:
        """Where an entry reads the clock, add the first steps and those near its numbers."""
        steps = set(super()._steps_to_check())
        defaults = [parameter.default for parameter in self.parameters.values()]
        for entry in (*self.entries, *defaults):
            if isinstance(entry, str) and not expressions.names(entry).isdisjoint(CLOCK):
                nodes = ast.walk(expressions.parse(entry))
                numbers = [
                    abs(float(n.value))
                    for n in nodes
                    if isinstance(n, ast.Constant) and isinstance(n.value, int | float)
                ]
                steps |= {1, 2, 3} | {
                    int(n) + shift for n in numbers if n < 2**30 for shift in (0, 1)
                }
        return sorted(steps)

    def _check_values(self, values: Mapping[str, Any], given: frozenset[str]) -> None:
        agents = max(np.size(value) for value in values.values())
        for structure, members in self.by_structure({n: values[n] for n in given}, agents):
            wiring = self.wiring(structure)
            moving = given | set(CLOCK)
            tables = [
                table
                for table in self.tables(wiring)
                if not given or not self.sources(table.reads).isdisjoint(moving)
            ]
            largest = max((math.prod(table.shape) for table in tables if table.cells), default=1)
            for part in np.array_split(
                members, math.ceil(len(members) * largest / _CHECKED_AT_ONCE)
            ):
                some = {n: v[part] if np.ndim(v) else v for n, v in values.items()}
                for scalar in self.scalars(wiring):
                    _check_scalar(scalar, some)
                for table in tables:
                    table.check(some | {"lookahead": 1.0})
        if self.trial_length is not None and np.any(
            expressions.evaluate(self.trial_length, values) % 1
        ):
            raise InputError("must be a whole number of steps.", ("trial_length",))


def _check_names(names: set[str] | frozenset[str], known: list[str], path: Location) -> None:
    for name in sorted(set(names).difference(known)):
        raise unknown("name", name, known, path)


def _check_scalar(scalar: Scalar, values: Mapping[str, Any]) -> None:
    value = np.asarray(expressions.evaluate(scalar.entry, values))
    if len(bad := value[~((value >= scalar.low) & (value <= scalar.high) & np.isfinite(value))]):
        limit = (
            f"from {scalar.low:g} to {scalar.high:g}"
            if scalar.high < math.inf
            else f"{scalar.low:g} or more"
        )
        subject = f"{scalar.entry} = " if isinstance(scalar.entry, str) else ""
        raise InputError(f"{subject}{bad[0]:g} is out of range. It must be {limit}.", scalar.path)
