"""Find, load and record model descriptions. Nothing here imports JAX."""

import functools
import importlib
from pathlib import Path
from typing import Any

from aif_jax.errors import InputError, unknown
from aif_jax.generative.description import Description
from aif_jax.generative.extension import extended
from aif_jax.generative.files import located, read_yaml, validated

_FOLDER = Path(__file__).parent
_DEFAULT_KIND = "levels"
# The class behind each value of a description's `kind` key, imported when it is first needed.
_KINDS = {
    _DEFAULT_KIND: "aif_jax.generative.model:Model",
    "amortised": "aif_jax.models.amortised.description:Amortised",
    "hoss": "aif_jax.models.hoss.description:Hoss",
    "mental_action_published": "aif_jax.models.mental_action.description:Published",
}


def names() -> tuple[str, ...]:
    """Return the names of the models that ship with the package."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))


@functools.cache
def builtin(name: str) -> Description:
    """Return a model that ships with the package."""
    if name not in names():
        raise unknown("model", name, names())
    return load(_FOLDER / f"{name}.yaml")


def load(path: str | Path) -> Description:
    """Read a model file."""
    with located(path):
        return from_description(read_yaml(path))


def from_description(data: Any) -> Description:
    """Build a model from the data of a model file.

    With `extends: NAME`, the data are changes to that built-in model: mappings merge key by key,
    null removes a key, and anything else replaces what was there.
    """
    if not isinstance(data, dict):
        raise InputError("expected a model: keys with values, such as 'levels:'.")
    own = dict(data)
    if "extends" in own:
        try:
            base = builtin(str(own.pop("extends")))
        except InputError as error:
            raise error.under("extends") from None
        own = extended(describe(base), own)
    kind = str(own.pop("kind", _DEFAULT_KIND))
    if kind not in _KINDS:
        raise unknown("kind of model", kind, _KINDS, ("kind",))
    module, _, name = _KINDS[kind].partition(":")
    return validated(getattr(importlib.import_module(module), name), own)


def describe(model: Description) -> dict[str, Any]:
    """Return the whole model as JSON data, which `from_description` reads back."""
    target = f"{type(model).__module__}:{type(model).__qualname__}"
    kind = {location: kind for kind, location in _KINDS.items()}[target]
    return {"kind": kind, **model.model_dump(mode="json", exclude_defaults=True)}
