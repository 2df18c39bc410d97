"""`extends`: a model written as changes to another."""

from typing import Any

from aif_jax.errors import InputError, Location, unknown

# Keys whose value is one table or one set of preferences, which a change replaces whole.
_WHOLE = {"A", "B", "C", "D", "E", "counts", "habit"}


def extended(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return a model's data with these changes."""
    if isinstance(changes.get("links"), dict):
        changes = changes | {"links": _changed_links(base.get("links", []), changes["links"])}
    return _merged(base, changes)


def _changed_links(links: list[dict[str, Any]], changes: dict[str, Any]) -> list[dict[str, Any]]:
    """Change links by what they set, such as `gamma_A.sense`."""
    position = {f"{link['sets']}.{of}": i for i, link in enumerate(links) for of in link["of"]}
    changed: list[Any] = list(links)
    for key, change in changes.items():
        changed[position[key]] = _merged(changed[position[key]], change)
    return [link for link in changed if link is not None]


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    merged = dict(base)
    for key, change in changes.items():
        if change is None:
            merged.pop(key, None)
        else:
            is_table = key in _WHOLE and "default" not in base.get(key, ())
            merged[key] = change if is_table else _merged(base.get(key), change)
    return merged
