"""How a config and model differ from those of the results already in a folder."""

import json
from collections.abc import Iterator
from typing import Any

from aif_jax.errors import InputError
from aif_jax.sweeps.store import Header

_GROWABLE = ("agents", "sweep", "cases", "sample", "refine", "regimes")
_HARMLESS = ("title", "model", "regimes", "cluster", "chunk_cells")
"""Keys that change no number. The model is compared by its description, not by its path."""

_SHOWN = 4

Difference = tuple[tuple[str, ...], Any, Any]


def needs_extending(stored: Header, wanted: Header, extend: bool) -> bool:
    """Return whether the design or the agents differ. Refuse any other difference."""
    found = list(_differences(_compared(stored), _compared(wanted), ()))
    fixed = [difference for difference in found if difference[0][0] not in _GROWABLE]
    if wanted.config["agents"] < stored.config["agents"]:
        fixed += [difference for difference in found if difference[0] == ("agents",)]
    if fixed:
        raise _refusal(fixed, "Restore that to resume, or choose another folder.")
    if found and not extend:
        raise _refusal(found, "Use --extend to add to them, or choose another folder.")
    return bool(found)


def _compared(header: Header) -> dict[str, Any]:
    config = {key: value for key, value in header.config.items() if key not in _HARMLESS}
    model = {key: value for key, value in header.model.items() if key != "regimes"}
    # Schedules and added measures are part of the description.
    compared = config | {"schedules": None, "measures": None, "model": model}
    if header.config["refine"]:  # the rules chose the cells
        compared["regimes"] = header.outline["regimes"]
    return compared | {"dtype": header.dtype}


def _differences(old: Any, new: Any, path: tuple[str, ...]) -> Iterator[Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        # A model's order decides which draw goes to which factor, and where a measure is stored.
        if path[:1] == ("model",) and old.keys() == new.keys() and list(old) != list(new):
            yield (*path, "(order)"), list(old), list(new)
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, (*path, str(index)))
    elif old != new:
        yield path, old, new


def _refusal(found: list[Difference], advice: str) -> InputError:
    def shown(value: Any) -> str:
        text = "not set" if value is None else json.dumps(value, ensure_ascii=False)
        return text if len(text) <= 60 else f"{text[:57]}..."

    named = [f"{'.'.join(p)} was {shown(old)} and is now {shown(new)}" for p, old, new in found]
    more = f"; and {len(named) - _SHOWN} more" if len(named) > _SHOWN else ""
    return InputError(
        f"the folder holds results of another sweep: {'; '.join(named[:_SHOWN])}{more}. {advice}"
    )
