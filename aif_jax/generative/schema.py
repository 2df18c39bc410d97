"""The JSON Schema of a model file, with which an editor completes keys and marks slips."""

from typing import Any

from aif_jax.generative.model import Model

_PARTS = "#/$defs/"
_CHANGE = "Changed"


def model_schema() -> dict[str, Any]:
    """Return the schema. It covers the file's form; `aif-jax check` also checks its meaning."""
    whole = Model.model_json_schema()
    whole["properties"] |= {
        "extends": {
            "type": "string",
            "description": "A built-in model or a model file. The other keys are changes to it.",
        },
        "kind": {"type": "string", "default": "levels"},
    }
    parts = whole.pop("$defs") | {"Model": whole}
    changed = {f"{_CHANGE}{name}": _as_change(part) for name, part in parts.items()}
    by_target = {"type": "object", "additionalProperties": _as_change(_reference("Link"), True)}
    changed[f"{_CHANGE}Model"]["properties"]["links"]["anyOf"].append(by_target)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "aif-jax model",
        "type": "object",
        # Other kinds of model have keys of their own.
        "if": {"properties": {"kind": {"const": "levels"}}},
        "then": {
            "if": {"required": ["extends"]},
            "then": _reference(f"{_CHANGE}Model"),
            "else": _reference("Model"),
        },
        "$defs": parts | changed,
    }


def _reference(name: str) -> dict[str, str]:
    return {"$ref": f"{_PARTS}{name}"}


def _as_change(schema: Any, removable: bool = False) -> Any:
    """Rewrite a schema for `extends`, where no key is required and null removes one."""
    if not isinstance(schema, dict):
        return schema
    changed = {}
    for key, value in schema.items():
        if key == "$ref":
            changed[key] = value.replace(_PARTS, f"{_PARTS}{_CHANGE}")
        elif key == "properties":
            changed[key] = {name: _as_change(part, True) for name, part in value.items()}
        elif key == "anyOf":
            changed[key] = list(map(_as_change, value))
        elif key == "additionalProperties":
            changed[key] = _as_change(value, True)
        elif key not in ("required", "minProperties", "default", "title"):
            changed[key] = value
    return {"anyOf": [changed, {"type": "null"}]} if removable else changed
