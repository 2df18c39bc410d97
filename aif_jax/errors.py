"""The error for input that a user can correct."""

import difflib
from collections.abc import Iterable

Location = tuple[str | int, ...]


class InputError(ValueError):
    """Input that cannot be used. `path` is the key it was found under, such as params.habit."""

    def __init__(self, problem: str, path: Location = ()) -> None:
        super().__init__(problem, path)
        self.problem = problem
        self.path = path

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.path))}: {self.problem}" if self.path else self.problem

    def under(self, *prefix: str | int) -> "InputError":
        """Return the same error, as seen from an enclosing key."""
        return InputError(self.problem, (*prefix, *self.path))


def unknown(kind: str, name: object, known: Iterable[str], path: Location = ()) -> InputError:
    """Build the error for a name that is not among `known`, with the nearest one suggested."""
    by_folded = {option.casefold(): option for option in known}
    options = list(by_folded.values())
    if nearest := difflib.get_close_matches(str(name).casefold(), by_folded, n=1):
        hint = f"Did you mean '{by_folded[nearest[0]]}'?"
    elif options:
        hint = f"Choose from: {', '.join(options[:12])}{', ...' if len(options) > 12 else '.'}"
    else:
        hint = "There are none here."
    return InputError(f"unknown {kind} '{name}'. {hint}", path)
