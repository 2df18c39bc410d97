"""`aif-jax compare`."""

from pathlib import Path
from typing import Annotated

import typer

from aif_jax.cli import common
from aif_jax.errors import InputError


def command(
    first: common.FolderArgument,
    second: common.FolderArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save each cell's differences as a new CSV.")
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Subtract the first sweep from the second, agent by agent, in the cells that both have."""
    from aif_jax.analysis.differences import compare
    from aif_jax.report.tables import write_table

    if out and out.exists():
        raise InputError(f"{out} exists already. Choose another file.")
    found = compare(first, second)
    table = (found if found.dims else found.expand_dims("cell")).to_dataframe().reset_index()
    measures = {
        name: {
            "mean_difference": float(found[name].mean()),
            "cells_higher": int((found[name] > 3 * found[f"{name}_se"]).sum()),
            "cells_lower": int((found[name] < -3 * found[f"{name}_se"]).sum()),
        }
        for name in map(str, found.data_vars)
        if f"{name}_se" in found
    }
    changed = int((found["regime_first"] != found["regime_second"]).sum())
    paired, files = bool(found.attrs["paired"]), [write_table(table, out)] if out else []
    if as_json:
        counts = {"cells": len(table), "regime_changes": changed, "paired": paired}
        return common.print_json(counts | {"measures": measures, "files": files})
    print(f"{len(table):,} cells, {'paired' if paired else 'unpaired'}; {changed:,} change regime.")
    common.print_table(
        ("Measure", "Mean difference", "Cells over +3 SE", "Cells under -3 SE"),
        ((name, *(f"{value:.6g}" for value in row.values())) for name, row in measures.items()),
    )
    if files:
        common.print_files(files)
