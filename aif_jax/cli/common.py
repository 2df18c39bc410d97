"""What commands share: their options, their output, and how they fail."""

import dataclasses
import functools
import importlib.metadata
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

import platformdirs
import rich.console
import rich.table
import typer

from aif_jax.errors import InputError
from aif_jax.sweeps.errors import SweepError
from aif_jax.sweeps.stopping import signal_of

ConfigArgument = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG", help="A YAML file, or a shipped config's name such as mpe_regimes."
    ),
]
FolderArgument = Annotated[Path, typer.Argument(metavar="FOLDER", help="A sweep's --out folder.")]
Out = Annotated[Path, typer.Option("--out", metavar="FOLDER", help="Where the results go.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key or a parameter. Repeatable."),
]
Device = Annotated[
    Literal["auto", "cpu", "gpu"],
    typer.Option(case_sensitive=False, help="auto takes a GPU if there is one."),
]
Formats = Annotated[
    list[str] | None,
    typer.Option(
        "--format", metavar="pdf|svg", help="Also save figures in this format. Repeatable."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
"""Name the argument `as_json`, and errors are printed as JSON too."""

_CACHE_BYTES = 2**30


def global_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=lambda asked: asked and _version(),
            is_eager=True,
            help="Print the version.",
        ),
    ] = False,
) -> None:
    pass


def _version() -> NoReturn:
    print(f"aif-jax {importlib.metadata.version('aif-jax')}")
    raise typer.Exit


def use_compilation_cache() -> None:
    """Keep compiled programs between commands. Workers inherit this with the environment."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        cache = platformdirs.user_cache_path("aif-jax") / "compiled"
        try:
            cache.mkdir(parents=True, exist_ok=True)
        except OSError:  # a read-only home, as on some clusters
            return
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(cache)
        os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(_CACHE_BYTES))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.1")


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """End on one message and no traceback: code 2 for bad input, and 1 for a failed run."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        try:
            return command(**options)
        except InputError as error:
            message, code = str(error), 2
        except SweepError as error:
            message, code = str(error), 1
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message, code = f"{place}{error.strerror or error}.", 1
        except KeyboardInterrupt as interrupt:
            message = "stopped. What was finished is kept, and the same command resumes a sweep."
            code = 128 + signal_of(interrupt)
        print(f"Error: {message}", file=sys.stderr)
        if options.get("as_json"):
            print_json({"error": message, "exit_code": code})
        raise typer.Exit(code)

    return run


def print_json(result: Any) -> None:
    """Print data, dataclasses and paths as one line of strict JSON, with null for NaN."""
    print(json.dumps(_jsonable(result), allow_nan=False))


def _jsonable(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print text in columns: the first to the left, and the others to the right."""
    table = rich.table.Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    rich.console.Console(markup=False, emoji=False, highlight=False).print(table)


def print_files(files: Iterable[Path]) -> None:
    print("Files:", *files, sep="\n  ")
