"""Changes to a config from the command line or a script: `--set key=value`."""

from collections.abc import Iterable, Mapping
from typing import Any

from ruamel.yaml import YAML, YAMLError

from aif_jax.errors import InputError
from aif_jax.sweeps.config import Config


def parse(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `key=value` texts. A value is written as it would be in the config."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise InputError(f"--set '{assignment}': write it as key=value, such as steps=200.")
        try:
            overrides[key] = text if key == "title" else YAML(typ="safe", pure=True).load(text)
        except (YAMLError, ValueError):
            raise InputError(f"--set {key}: cannot read '{text}' as a YAML value.") from None
    return overrides


def full_path(key: str, value: Any) -> tuple[str, ...]:
    """Return the config key that an override sets. A parameter needs no section before it."""
    path = tuple(key.split("."))
    if path[0] in Config.model_fields:
        return path
    is_axis = len(path) > 1 or isinstance(value, list | Mapping)
    return ("sweep" if is_axis else "params", *path)


def apply(data: dict[str, Any], key: str, value: Any) -> None:
    """Set one key in place. A parameter that is set or swept here stops being so elsewhere."""
    path = full_path(key, value)
    if path[0] in ("params", "sweep") and len(path) == 2:
        _release(data, path[1], keep_in=path[0])
    owner: Any = data
    for depth, part in enumerate(path):
        if (step := _step_into(owner, part)) is None:
            raise InputError(f"--set {key}: {'.'.join(path[:depth])} has no key '{part}'.")
        if depth == len(path) - 1:
            owner[step] = value
        owner = owner[step]


def _step_into(owner: Any, part: str) -> str | int | None:
    """Return a list's index, or a mapping's key, which is added if it is new."""
    if isinstance(owner, dict):
        owner[part] = {} if owner.get(part) is None else owner[part]
        return part
    is_index = isinstance(owner, list) and part.isdecimal() and int(part) < len(owner)
    return int(part) if is_index else None


def _release(data: dict[str, Any], name: str, keep_in: str) -> None:
    sample, cases = data.get("sample"), data.get("cases")
    ranges = sample.get("ranges") if isinstance(sample, dict) else None
    others = [data.get(section) for section in ("params", "sweep") if section != keep_in]
    for section in [*others, ranges, *(cases if isinstance(cases, list) else [])]:
        if isinstance(section, dict):
            section.pop(name, None)
    if ranges == {}:
        del data["sample"]
