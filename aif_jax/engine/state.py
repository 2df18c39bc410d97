"""What an agent carries from one step to the next. The agent axis is always last."""

import equinox as eqx
from jaxtyping import Array, Float

from aif_jax.generative.wiring import Site
from aif_jax.kernels.precision import Evidence

MISSING = -1
"""A recorded outcome that the agent did not get."""
UNRECORDED = -2
"""A recorded value that is not known, and is drawn instead."""

Memory = dict[Site, dict[str, Array]]


class State(eqx.Module):
    """A batch of agents and their worlds."""

    world: dict[str, Array]
    """The process's true states."""
    priors: dict[str, Float[Array, "state agent"]]
    evidence: dict[Site, Evidence]
    """Past charges of each inferred precision."""
    learned: Memory
    """For each learned table, the counts `gained` over its prior and those still `pending`."""
    memory: Memory
    """What the last step expected, for this step to judge. All zeros says that nothing was."""
    previous: dict[str, Array]
    """The last step's values of the quantities that measures read with `previous.`."""
