"""Shortcuts to the built-in models."""

from typing import cast

from aif_jax.generative.model import Model
from aif_jax.models.catalogue import builtin


def mpe(**defaults: float) -> Model:
    """Return the reference MPE model, with other defaults if given: `mpe(horizon=0)`."""
    return cast(Model, builtin("mpe")).with_defaults(**defaults)
