"""The XLA options that the kernels are tuned for. JAX takes them only on the outermost `jit`."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

VECTOR = 16
"""Floats in the widest vector register."""

CPU_OPTIONS: dict[str, Any] = {
    # By default XLA hands sums over a few states to a library that is slow on them.
    "xla_cpu_experimental_ynn_fusion_type": "",
    "xla_cpu_prefer_vector_width": 32 * VECTOR,
    # Keep `kernels.arrays.stored` until after fusion, and leave threads to the tiles.
    "xla_disable_hlo_passes": (
        "cse_barrier_expander,small-while-loop-hoisting,cpu-parallel-task-assigner"
    ),
    "xla_cpu_multi_thread_eigen": False,
    # Reuse a buffer while it is still in the cache.
    "xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED",
}
FEW_AGENTS_OPTIONS: dict[str, Any] = {
    # With too few agents to fill a vector, the older code generator is as good in half the time.
    # jax 0.11 removed it.
    "xla_cpu_use_fusion_emitters": False,
}


def jit(
    function: Callable[..., Any],
    *,
    platform: str | None = None,
    few_agents: bool = False,
    **options: Any,
) -> Any:
    """Return `jax.jit(function, **options)` with the options that make this package fast.

    Use it for the outermost `jit` around `rollout`, `follow` or an `Engine`. `few_agents` compiles
    sooner, and suits batches of under 16.
    """
    tuned = {}
    if (platform or jax.default_backend()) == "cpu":
        tuned = known(*(CPU_OPTIONS | (FEW_AGENTS_OPTIONS if few_agents else {})).items())
    return jax.jit(function, compiler_options=tuned, **options)


@functools.cache
def known(*options: tuple[str, Any]) -> dict[str, Any]:
    """Return the options that this XLA has. It promises none of them, and they only add speed."""
    on_cpu = jax.device_put(np.float32(0), jax.local_devices(backend="cpu")[0])
    nothing = jax.jit(lambda x: x).lower(on_cpu)
    try:
        nothing.compile(dict(options))
    except jax.errors.JaxRuntimeError:
        alone = [known(option) for option in options if len(options) > 1]
        return {name: value for found in alone for name, value in found.items()}
    return dict(options)
