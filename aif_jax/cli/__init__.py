"""The `aif-jax` command.

A command is a module with a function `command`, and one line in `COMMANDS`. It imports what is
heavy inside that function, so that `--help` answers at once. `common` has the shared options.
"""

import importlib
import sys

import typer

from aif_jax.cli import common
from aif_jax.sweeps.stopping import exiting_at_once, stop_on_signals

COMMANDS = (
    "sweep",
    "run",
    "check",
    "schema",
    "status",
    "report",
    "compare",
    "claims",
    "reproduce",
    "fit",
    "recover",
    "distinguish",
    "bench",
)

app = typer.Typer(
    help="A batched active-inference simulator. Try: aif-jax sweep mpe_regimes --out results",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.callback()(common.global_options)
for _name in COMMANDS:
    _command = importlib.import_module(f"{__name__}.{_name}").command
    app.command(_name, short_help=_command.__doc__.partition("\n")[0])(common.guarded(_command))


def main() -> None:
    common.use_compilation_cache()
    sys.stdout.reconfigure(errors="backslashreplace")  # pyright: ignore[reportAttributeAccessIssue]
    stop_on_signals()
    with exiting_at_once():
        app(prog_name="aif-jax")
