"""From a description to the program that runs it."""

import functools
from collections.abc import Mapping

from aif_jax.engine.program import Program
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError
from aif_jax.generative.description import Description
from aif_jax.generative.model import Model


@functools.singledispatch
def program_for(model: Description, structure: Mapping[str, float]) -> Program:
    """Return a model's program, for these values of its structural parameters.

    A new kind of model registers its own with `@program_for.register`.
    """
    raise InputError(f"expected a model, such as `models.mpe()`, not {type(model).__name__}.")


@program_for.register
def _engine_for(model: Model, structure: Mapping[str, float]) -> Program:
    return _engine(model, tuple(sorted(structure.items())))


_engine = functools.lru_cache(maxsize=256)(Engine)
