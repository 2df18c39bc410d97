"""Find, load and record model descriptions. Nothing here imports JAX."""

import functools
import importlib
from pathlib import Path
from typing import Any

from aif_jax.errors import InputError, unknown
from aif_jax.generative.description import Description
from aif_jax.generative.extension import as_written, extended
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
    return _load(Path(path), ())


def from_description(data: Any) -> Description:
    """Build a model from the data of a model file.

    With `extends`, the data are changes to that built-in model or model file: mappings merge key
    by key, null removes a key, and anything else replaces what was there.
    """
    return _build(data, Path(), ())


def _load(path: Path, extending: tuple[Path, ...]) -> Description:
    with located(path):
        return _build(read_yaml(path), path.parent, (*extending, path.resolve()))


def _build(data: Any, folder: Path, extending: tuple[Path, ...]) -> Description:
    if not isinstance(data, dict):
        raise InputError("expected a model: keys with values, such as 'levels:'.")
    own = dict(data)
    if "extends" in own:
        base = _base(str(own.pop("extends")), folder, extending)
        own = extended(describe(base), own)
    kind = str(own.pop("kind", _DEFAULT_KIND))
    if kind not in _KINDS:
        raise unknown("kind of model", kind, _KINDS, ("kind",))
    module, _, name = _KINDS[kind].partition(":")
    try:
        return validated(getattr(importlib.import_module(module), name), own)
    except InputError as error:
        error.path = as_written(error.path, data, own) if "extends" in data else error.path
        raise


def _base(name: str, folder: Path, extending: tuple[Path, ...]) -> Description:
    path = folder / Path(name).expanduser()
    if name in names():
        return builtin(name)
    if not path.suffix:
        raise unknown("model", name, names(), ("extends",))
    if not path.is_file():
        problem = f"there is no file {path}. The path starts from this model's folder."
        raise InputError(problem, ("extends",))
    if path.resolve() in extending:
        raise InputError(f"{name} leads back to this file.", ("extends",))
    return _load(path, extending)


def describe(model: Description) -> dict[str, Any]:
    """Return the whole model as JSON data, which `from_description` reads back."""
    target = f"{type(model).__module__}:{type(model).__qualname__}"
    kind = {location: kind for kind, location in _KINDS.items()}[target]
    return {"kind": kind, **model.model_dump(mode="json", exclude_defaults=True)}
