"""An amortised agent learning in a linear-Gaussian world. One step is one step of training."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from aif_jax.errors import InputError
from aif_jax.generative.size import MAX_FLOATS_PER_AGENT
from aif_jax.models.standalone import PROBABILITY, Limits, Standalone

if TYPE_CHECKING:
    from aif_jax.batch.programs import Structure
    from aif_jax.engine.program import Program

SIZES = ("observed", "latents", "width", "depth", "batch")
"""The arguments of `floats_to_train`."""


def floats_to_train(observed: Any, latents: Any, width: Any, depth: Any, batch: Any) -> Any:
    """Estimate one agent's weights, their gradients and moments, and a batch's activations."""
    ends = observed + latents * (latents + 3) // 2
    weights = np.where(depth, 2 * width * (ends + (depth - 1) * width), observed * ends)
    return 4 * weights + 4 * batch * (ends + depth * width)


class Amortised(Standalone):
    """Every step brings new observations, so each measure is on data not yet learned from."""

    limits = {
        "observed": Limits(1, 1024, structural=True),
        "causes": Limits(1, 1024, structural=True),
        "latents": Limits(1, 128, structural=True),
        "width": Limits(1, 4096, structural=True),
        "depth": Limits(0, 16, structural=True),
        "batch": Limits(1, 2**16, structural=True),
        "samples": Limits(1, 1024, structural=True),
        "refinements": Limits(0, 1024, structural=True),
        "noise": Limits(0.01, 100),
        "rate": PROBABILITY,
    }
    __hash__ = Standalone.__hash__

    def quantities(self) -> Iterable[str]:
        gains = ("importance_gain", "refinement_gain")
        return ("free_energy", "complexity", "accuracy", "log_evidence", *gains)

    def program(self, structure: "Structure") -> "Program":
        from aif_jax.models.amortised.program import Training

        return Training(self, structure)

    def _check_values(self, values: Mapping[str, Any], given: frozenset[str]) -> None:
        if "width" in given and not np.any(values["depth"]):
            raise InputError("does nothing at a depth of 0, with no hidden layer.", ("width",))
        floats = np.max(floats_to_train(*(values[name] for name in SIZES)))
        if floats > MAX_FLOATS_PER_AGENT:
            raise InputError(
                f"one agent needs about {floats * 4 / 2**30:.3g} GiB; the limit is "
                f"{MAX_FLOATS_PER_AGENT * 4 / 2**30:g} GiB. Lower the width, depth or batch."
            )
