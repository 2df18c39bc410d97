"""From a description to the program that runs it."""

import functools
from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from aif_jax.engine.program import Program
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError
from aif_jax.generative.description import Description
from aif_jax.generative.model import Model

Structure = tuple[tuple[str, float], ...]


@runtime_checkable
class HasProgram(Protocol):
    """A description that brings its own program, so any process that holds it can run it."""

    def program(self, structure: Structure) -> Program: ...


def program_for(model: Description, structure: Mapping[str, float]) -> Program:
    """Return a model's program, for these values of its structural parameters."""
    if not isinstance(model, Model | HasProgram):
        raise InputError(f"expected a model, such as `models.mpe()`, not {type(model).__name__}.")
    return _program(model, tuple(sorted(structure.items())))


@functools.lru_cache(maxsize=256)
def _program(model: Model | HasProgram, structure: Structure) -> Program:
    return Engine(model, structure) if isinstance(model, Model) else model.program(structure)
