"""The XLA options that the kernels are tuned for. JAX takes them only on the outermost `jit`."""

from collections.abc import Callable
from typing import Any

import jax

CPU_OPTIONS: dict[str, Any] = {
    # By default XLA hands sums over a few states to a library that is slow on them.
    "xla_cpu_experimental_ynn_fusion_type": "",
    "xla_cpu_prefer_vector_width": 512,
    # Keep `kernels.arrays.stored` until after fusion, and leave threads to the tiles.
    "xla_disable_hlo_passes": (
        "cse_barrier_expander,small-while-loop-hoisting,cpu-parallel-task-assigner"
    ),
    "xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED",
    "xla_cpu_multi_thread_eigen": False,
}


def jit(function: Callable[..., Any], *, platform: str | None = None, **options: Any) -> Any:
    """Return `jax.jit(function, **options)` with the options that make this package fast.

    Use it for the outermost `jit` around `rollout`, `follow` or an `Engine`.
    """
    tuned = CPU_OPTIONS if (platform or jax.default_backend()) == "cpu" else {}
    return jax.jit(function, compiler_options=tuned, **options)
