"""`extends`: a model written as changes to another."""

from typing import Any

from aif_jax.errors import InputError, Location, unknown

# Keys whose value is one table or one set of preferences, which a change replaces whole.
_WHOLE = {"A", "B", "C", "D", "E", "counts", "habit"}
# Keys under which the keys are the user's own names.
_BY_NAME = {"parameters", "measures", "levels", "factors", "modalities", "controls"}


def extended(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return a model's data with these changes."""
    if isinstance(changes.get("links"), dict):
        changes = changes | {"links": _changed_links(base.get("links", []), changes["links"])}
    return _merged(base, changes, ())


def as_written(path: Location, changes: dict[str, Any], result: dict[str, Any]) -> Location:
    """Name a link in an error's path by the key that changed it, and not by its place."""
    if path[:1] == ("links",) and len(path) > 1 and isinstance(changes.get("links"), dict):
        for key in _keys_of(result["links"][path[1]]):
            if key in changes["links"]:
                return ("links", key, *path[2:])
    return path


def _keys_of(link: dict[str, Any]) -> list[str]:
    targets = link.get("of")
    return [
        f"{link.get('sets')}.{of}" for of in (targets if isinstance(targets, list) else [targets])
    ]


def _changed_links(links: list[dict[str, Any]], changes: dict[str, Any]) -> list[dict[str, Any]]:
    """Change, add or remove links by what they set, such as `gamma_A.sense`."""
    position = {key: index for index, link in enumerate(links) for key in _keys_of(link)}
    changed: list[Any] = list(links)
    for key, change in changes.items():
        if not isinstance(change, dict | None):
            raise InputError("expected a link's keys, or null to remove it.", ("links", key))
        if key in position:
            changed[position[key]] = _merged(changed[position[key]], change, ("links", key))
        elif change and "factor" in change and "." in str(key):
            sets, _, target = key.partition(".")
            changed.append({"sets": sets, "of": [target]} | change)
        else:
            error = unknown("link", key, position)
            problem = f"{error.problem} A new one needs `factor` and `gains`."
            raise InputError(problem, ("links", key))
    return [link for link in changed if link is not None]


def _merged(base: Any, changes: Any, path: Location) -> Any:
    if len(path) == 2 and path[0] == "parameters" and not isinstance(changes, dict):
        changes = {"default": changes, "schedule": None} if isinstance(base, dict) else changes
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    merged, by_name = dict(base), bool(path) and path[-1] in _BY_NAME
    for written, change in changes.items():
        key = str(written)
        if change is None and by_name and key not in base:
            raise unknown("name to remove", key, base, (*path, key))
        if change is None:
            merged.pop(key, None)
        elif key in _WHOLE and not by_name:
            merged[key] = change
        else:
            merged[key] = _merged(base.get(key), change, (*path, key))
    return merged
