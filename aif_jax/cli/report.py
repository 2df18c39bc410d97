"""`aif-jax report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aif_jax.cli import common

if TYPE_CHECKING:
    from aif_jax.report.writing import Report


def command(
    folder: common.FolderArgument,
    rules: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Classify by the 'regimes' of this YAML file."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write here, and not beside the store.")
    ] = None,
    axes: Annotated[
        str,
        typer.Option(metavar="X,Y,PANELS", help="The parameters to plot across, up and by panel."),
    ] = "",
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Classify and plot stored results again, finished or not."""
    from aif_jax.report.writing import write_report

    chosen = axes.replace(",", " ").split()
    written = write_report(folder, rules=rules, out=out, formats=formats or (), axes=chosen)
    (common.print_json if as_json else print_report)(written)


def print_report(report: "Report") -> None:
    rows = [
        (name, f"{share:.1%}", "{:.1%} to {:.1%}".format(*report.share_intervals[name]))
        for name, share in report.shares.items()
    ]
    if rows:
        common.print_table(("Regime", "Share", "95% interval"), rows)
    for note in report.notes:
        print(note)
    common.print_files(report.files)
