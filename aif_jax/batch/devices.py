"""The devices and cores that this process may use."""

from collections.abc import Sequence
from typing import Any

import jax
import joblib

from aif_jax.errors import InputError, unknown

Device = Any


def select(kind: str = "auto") -> tuple[Device, ...]:
    """Return all local devices of a kind. "auto" takes GPUs if there are any, and else the CPU."""
    if kind not in ("auto", "cpu", "gpu"):
        raise unknown("device", kind, ("auto", "cpu", "gpu"), ("device",))
    try:
        return tuple(jax.local_devices(backend=None if kind == "auto" else kind))
    except RuntimeError:
        raise InputError(
            f"JAX finds no {kind.upper()}. For an NVIDIA GPU install the `gpu` extra, and check "
            "that JAX_PLATFORMS does not exclude it.",
            ("device",),
        ) from None


def usable_cores() -> int:
    """Return the cores left to this process by its affinity and its container's quota."""
    return joblib.cpu_count()


def describe(devices: Sequence[Device]) -> str:
    """Name the devices for a person: "CPU (2 cores)" or "4 × NVIDIA H100"."""
    first, count = devices[0], len(devices)
    if first.platform != "cpu":
        return f"{count} × {first.device_kind}"
    cores = usable_cores()
    return f"CPU ({cores} core{'s' * (cores > 1)}{f', as {count} devices' * (count > 1)})"
