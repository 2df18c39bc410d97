"""The base of models that are not stacks of levels, and so bring a program of their own.

Nothing here imports JAX: a subclass imports its program when it is first asked for it.
"""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import pydantic

from aif_jax.errors import InputError, unknown
from aif_jax.generative import expressions
from aif_jax.generative.description import CLOCK, Description, Parameter
from aif_jax.generative.tables import Table

if TYPE_CHECKING:
    from aif_jax.batch.programs import Structure
    from aif_jax.engine.program import Program


class Limits(NamedTuple):
    """What a program can take for a parameter, whatever a model file says."""

    low: float = -1e30
    high: float = 1e30
    structural: bool = False

    def impose(self, parameter: Parameter) -> Parameter:
        low = max(self.low, -math.inf if parameter.min is None else parameter.min)
        high = min(self.high, math.inf if parameter.max is None else parameter.max)
        structural = self.structural or parameter.structural
        return parameter.model_copy(update={"min": low, "max": high, "structural": structural})


PROBABILITY = Limits(0, 1)
POSITIVE = Limits(1e-6, 1e6)


class Standalone(Description):
    """A sweepable model whose step is written in Python."""

    limits: ClassVar[Mapping[str, Limits]] = {}
    """Each parameter that the program may read."""

    __hash__ = Description.__hash__

    def program(self, structure: "Structure") -> "Program":
        """Return the program, for these values of the structural parameters."""
        raise NotImplementedError

    def quantities(self) -> Iterable[str]:
        """Return the names that a step gives to measures, beside the parameters and the clock."""
        raise NotImplementedError

    def needs(self) -> Iterable[str]:
        """Return the parameters that the program reads by name."""
        return self.limits

    @functools.cached_property
    def tables(self) -> Mapping[str, Table]:
        """The tables that the program builds from its parameters."""
        return {}

    @functools.cached_property
    def reads(self) -> frozenset[str]:
        entries = [entry for m in self.measures.values() for entry in (m.value, m.per or 0)]
        in_tables = (table.reads for table in self.tables.values())
        return frozenset(self.needs()).union(*in_tables, *map(expressions.names, entries))

    def _check_values(self, values: Mapping[str, Any], given: frozenset[str]) -> None:
        for table in self.tables.values():
            table.check(values)

    @pydantic.field_validator("parameters")
    @classmethod
    def _impose_limits(cls, parameters: dict[str, Parameter]) -> dict[str, Parameter]:
        return {n: cls.limits[n].impose(p) if n in cls.limits else p for n, p in parameters.items()}

    @pydantic.model_validator(mode="after")
    def _check_standalone(self) -> Self:
        if missing := [name for name in self.needs() if name not in self.parameters]:
            raise InputError(f"give a default for {', '.join(missing)}.", ("parameters",))
        if not self.measures:
            raise InputError("give at least one, or extend a built-in model.", ("measures",))
        known = [*self.parameters, *CLOCK]
        for table in self.tables.values():
            for name in sorted(table.reads.difference(known)):
                raise unknown("name", name, known, table.path)
        known += self.quantities()
        for key, measure in self.measures.items():
            if not key.isidentifier() or key in (*self.parameters, "agent", "time", "action"):
                raise InputError("a measure cannot have this name.", ("measures", key))
            reads = expressions.names(measure.value) | expressions.names(measure.per or 0)
            for name in sorted(reads.difference(known)):
                raise unknown("name", name, known, ("measures", key))
        self._check_defaults()
        return self
