"""Random numbers that depend only on the seed, the agent's index, the step and the draw.

So agents with one index are paired across cells, and no result depends on what else is run.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, UInt32

from aif_jax.kernels.arrays import stored

BEFORE_START = -1
"""The step whose numbers draw the first true states."""

_ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)
_KEY_PARITY = 0x1BD11BDA
ROUNDS = 20


def uniforms(
    seed: UInt32[Array, ""], agent_index: Int[Array, " agent"], step: Int[Array, ""], draws: int
) -> Float[Array, "draw agent"]:
    """Return numbers in [0, 1), in steps of 2⁻²⁴."""
    key = (jnp.asarray(seed, jnp.uint32), jnp.arange(draws, dtype=jnp.uint32)[:, None])
    counter = (agent_index.astype(jnp.uint32)[None], jnp.asarray(step).astype(jnp.uint32))
    bits, _ = threefry(key, counter)
    return stored((bits >> 8).astype(jnp.int32).astype(float) * 2.0**-24)


def threefry(
    key: tuple[Array, Array], counter: tuple[Array, Array], rounds: int = ROUNDS
) -> tuple[Array, Array]:
    """Threefry-2x32 (Salmon et al. 2011), the generator of `jax.random`.

    JAX runs its rounds as a loop on the CPU. Written out, they fuse into one vector kernel.
    """
    first, second, x, y = jnp.broadcast_arrays(*key, *counter)
    keys = (first, second, first ^ second ^ jnp.uint32(_KEY_PARITY))
    x, y = x + keys[0], y + keys[1]
    for index in range(rounds):
        shift = jnp.uint32(_ROTATIONS[index % 8])
        x = x + y
        y = (jax.lax.shift_left(y, shift) | jax.lax.shift_right_logical(y, 32 - shift)) ^ x
        if index % 4 == 3:
            injection = index // 4 + 1
            x, y = x + keys[injection % 3], y + keys[(injection + 1) % 3] + jnp.uint32(injection)
    return x, y
