"""Writing files whole, and users' text as text."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from aif_jax.errors import unknown

FORMATS = ("png", "pdf", "svg")


def checked_formats(formats: Iterable[str]) -> list[str]:
    """Return the formats to save figures in: PNG, and any others that are asked for."""
    listed = [formats] if isinstance(formats, str) else formats
    asked = [part.strip().lower() for text in listed for part in text.split(",")]
    for suffix in set(asked) - set(FORMATS):
        raise unknown("format", suffix, FORMATS, ("format",))
    return list(dict.fromkeys(["png", *asked]))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from reading text as a formula, by the usual leading apostrophe."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
