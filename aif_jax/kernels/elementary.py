"""exp and log on the ranges that the kernels need.

Most of a step's arithmetic is these two. XLA's own handle every special value and take two to
four times as long on a CPU, for the same float32 accuracy. In float64 XLA's are used.
"""

import functools
import math

import jax
import jax.numpy as jnp
from jax.lax import bitcast_convert_type as reinterpret
from jaxtyping import Array, Float

# Minimax coefficients, highest power first, of (ln(1 + m) - m) / m² for 1 + m in [√½, √2], and of
# (eʳ - 1 - r) / r² for |r| ≤ ½ ln 2.
_LOG_TAIL = (
    0.0873484491, -0.14307527, 0.149179753, -0.165705076,
    0.199620719, -0.250017553, 0.333339502, -0.499999916,
)  # fmt: skip
_EXP_TAIL = (0.0013814602, 0.0083687153, 0.0416683879, 0.166665206, 0.499999934)
_MANTISSA_BITS = 23
_ROOT_HALF_BITS = 0x3F3504F3
# Adding 1.5 × 2²³ rounds a float32 to a whole number, and leaves that number in its last bits.
_ROUNDER, _ROUNDER_BITS = 1.5 * 2**23, 0x4B400000
_LN2_HEAD = 355 / 512  # few enough bits that its multiples are exact


@jax.custom_jvp
@jax.jit
def log_of_positive(x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Return ln x for x ≥ 1e-37."""
    if x.dtype != jnp.float32:
        return jnp.log(x)
    bits = reinterpret(x, jnp.int32)
    exponent = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    m = reinterpret(bits - (exponent << _MANTISSA_BITS), jnp.float32) - 1
    # 0 × x carries a NaN through, which its bits alone would not.
    whole = exponent.astype(jnp.float32) * math.log(2) + 0 * x
    return m * (1 + m * _polynomial(_LOG_TAIL, m)) + whole


@jax.custom_jvp
@jax.jit
def exp_of_negative(x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Return eˣ for x ≤ 0: exactly 1 at 0, and exactly 0 below -88."""
    if x.dtype != jnp.float32:
        return jnp.exp(x)
    x = jnp.where(x < -88, -88, x)
    power = reinterpret(x * (1 / math.log(2)) + _ROUNDER, jnp.int32) - _ROUNDER_BITS
    n = power.astype(jnp.float32)
    r = x - n * _LN2_HEAD - n * (math.log(2) - _LN2_HEAD)
    scale = reinterpret((power + 127) << _MANTISSA_BITS, jnp.float32)
    return (1 + r * (1 + r * _polynomial(_EXP_TAIL, r))) * scale


def _polynomial(coefficients: tuple[float, ...], x: Array) -> Array:
    return functools.reduce(
        lambda sum_, c: sum_ * x + c, coefficients[2:], coefficients[0] * x + coefficients[1]
    )


log_of_positive.defjvps(lambda tangent, _, x: tangent / x)
exp_of_negative.defjvps(lambda tangent, value, _: tangent * value)
