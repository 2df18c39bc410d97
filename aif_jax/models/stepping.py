"""What the programs of standalone models share."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import jax.numpy as jnp
from jaxtyping import Array, Float

from aif_jax.batch.programs import Structure
from aif_jax.engine.program import Variable
from aif_jax.kernels.information import PerAgent
from aif_jax.models.standalone import Standalone

Values = Mapping[str, PerAgent]
Noise = Float[Array, "draw agent"]
ModelT = TypeVar("ModelT", bound=Standalone)


@dataclasses.dataclass(frozen=True)
class StandaloneProgram(Generic[ModelT]):
    """A `Program`, once a subclass adds `draws`, `floats_per_agent`, `start` and `step`."""

    model: ModelT
    structure: Structure = ()

    @property
    def variables(self) -> Mapping[str, Variable]:
        return {}

    @property
    def attrs(self) -> Mapping[str, Any]:
        return {}

    def prepare(self, params: Values) -> Any:
        return dict(params)

    def results(self, prepared: Any, state: Any) -> Mapping[str, Array]:
        return {}

    def values(self, params: Values, step: Any = 0) -> dict[str, PerAgent]:
        """Return every parameter and the clock at a step, for each agent or shared."""
        given = {**params, **dict(self.structure), **self.model.clock(step, {})}
        resolved = self.model.resolve(given, jnp)
        return {name: jnp.asarray(value, float).reshape(-1) for name, value in resolved.items()}


def hidden_state(name: str, labels: tuple[str, ...]) -> dict[str, Variable]:
    """Return a true state and the belief about it, named as the general engine names them."""
    return {
        f"state_{name}": Variable(
            f"true.{name}", attrs={"role": "state", "subject": name, "labels": list(labels)}
        ),
        f"belief_{name}": Variable(
            f"belief.{name}", {f"states_{name}": list(labels)}, {"role": "belief", "subject": name}
        ),
    }


def labelled(name: str, labels: tuple[str, ...], value: Array) -> dict[str, Array]:
    """Return an index or a distribution under `name`, and each label's part under `name.label`."""
    is_index = jnp.issubdtype(value.dtype, jnp.integer)
    parts = [value == i if is_index else value[i] for i in range(len(labels))]
    return {name: value} | {f"{name}.{a}": part for a, part in zip(labels, parts, strict=True)}
