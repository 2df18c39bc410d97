"""What the batch runner needs of a simulation, whatever the model."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from jaxtyping import Array, Float, Int


@dataclasses.dataclass(frozen=True)
class Variable:
    """How one quantity of a step appears in a dataset."""

    source: str
    """Its name among the step's quantities."""
    axes: Mapping[str, Sequence[Any]] = dataclasses.field(default_factory=dict)
    """Its dimensions before the agent's, with their labels."""
    attrs: Mapping[str, Any] = dataclasses.field(default_factory=dict)


class Program(Protocol):
    """A simulation as pure functions over arrays whose last axis is the agent.

    A program is hashable, and equal programs share their compiled code.
    """

    @property
    def draws(self) -> int:
        """Uniform numbers that an agent uses in a step."""
        ...

    @property
    def floats_per_agent(self) -> int:
        """About how many numbers are live in one agent's step."""
        ...

    @property
    def variables(self) -> Mapping[str, Variable]:
        """What a trace holds beside the measures."""
        ...

    @property
    def attrs(self) -> Mapping[str, Any]:
        """Facts about how it runs, for a result to record."""
        ...

    def prepare(self, params: Mapping[str, Float[Array, " #agent"]]) -> Any:
        """Compute what is fixed over a run, from the parameters that were set."""
        ...

    def start(self, prepared: Any, noise: Float[Array, "draw agent"]) -> Any:
        """Return the state before the first step."""
        ...

    def step(
        self, prepared: Any, state: Any, step: Int[Array, ""], noise: Float[Array, "draw agent"]
    ) -> tuple[Any, Mapping[str, Array]]:
        """Return the next state, and the quantities that measures and variables read."""
        ...

    def results(self, prepared: Any, state: Any) -> Mapping[str, Array]:
        """Return what is reported as it stands rather than averaged, by its name in `variables`."""
        ...
