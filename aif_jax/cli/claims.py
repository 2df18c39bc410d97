"""`aif-jax claims`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from aif_jax.cli import common
from aif_jax.errors import InputError


def command(
    experiments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CLAIM]...", help="Ids or YAML files. By default, every claim."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FOLDER", help="Where the results go.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer agents and checks of robustness.")
    ] = False,
    assignments: common.Set = None,
    show: Annotated[
        bool,
        typer.Option(
            "--show", help="Only list the claims, or print one's config to copy and edit."
        ),
    ] = False,
    device: common.Device = "auto",
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Test the claims of the MPE paper, and report a verdict on each."""
    from aif_jax.report.claims import text, writing
    from aif_jax.sweeps import overrides

    if show:
        return _show(experiments or [])
    if out is None:
        raise InputError("say where the results go, with --out FOLDER.")
    changes = overrides.parse(assignments or ())
    try:
        records = writing.claims(
            out, experiments or (), changes, quick=quick, device=device, formats=formats or ()
        )
    except KeyboardInterrupt:
        print("No verdicts were written. Run the claims again from the start.", file=sys.stderr)
        raise
    files = [out / name for name in (writing.REPORT, writing.CLAIMS, writing.SUPPLEMENTS)]
    files = [path for path in files if path.exists()]
    if as_json:
        return common.print_json({"claims": records, "files": files})
    rows = ([r["id"], text.VERDICTS[r["verdict"]], text.estimate(r)] for r in records)
    common.print_table(["claim", "verdict", "main effect (95% interval)"], rows)
    if quick:
        print("A quick run tries fewer settings, so a full one may find conditions that it missed.")
    common.print_files(files)


def _show(experiments: list[str]) -> None:
    from aif_jax.analysis.claims import loading
    from aif_jax.generative.files import read_yaml

    if len(experiments) > 1:
        raise InputError("--show prints one config at a time.")
    if experiments:
        return print(loading.find(experiments[0]).read_text("utf-8"), end="")
    for name, path in loading.shipped().items():
        print(f"{name:<24}{read_yaml(path)['claim']}")
