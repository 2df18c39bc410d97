"""`aif-jax sweep`."""

import re
from typing import Annotated

import typer

from aif_jax.cli import common
from aif_jax.cli.report import print_report
from aif_jax.errors import InputError


def command(
    config: common.ConfigArgument,
    out: common.Out,
    assignments: common.Set = None,
    workers: Annotated[
        int, typer.Option(metavar="N", help="Local processes. One uses every core.")
    ] = 1,
    shard: Annotated[
        str | None, typer.Option(metavar="i/N", help="Do one of N parts, counting from 0.")
    ] = None,
    extend: Annotated[
        bool, typer.Option("--extend", help="Add agents or values to the folder's sweep.")
    ] = False,
    wait: Annotated[bool, typer.Option(help="Follow a cluster's jobs to their end.")] = True,
    report: Annotated[bool, typer.Option(help="Write the CSV, the figures and the page.")] = True,
    device: common.Device = "auto",
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Simulate, classify and plot. Run it again to resume."""
    from aif_jax.report.sweeping import sweep
    from aif_jax.sweeps import overrides

    outcome = sweep(
        config,
        out,
        overrides.parse(assignments or ()),
        workers=workers,
        shard=None if shard is None else _shard(shard),
        device=device,
        extend=extend,
        wait=wait,
        report=report,
        formats=formats or (),
    )
    if as_json:
        return common.print_json(outcome)
    if steps := outcome.agent_steps_simulated:
        print(
            f"Simulated {steps:,} agent-steps on {outcome.device}; {outcome.seconds:.1f} s in all."
        )
    elif outcome.complete:
        print("Every cell was already simulated.")
    if outcome.report:
        print_report(outcome.report)
    elif not outcome.complete:
        print(f"Other chunks remain. See 'aif-jax status {out}', then 'aif-jax report {out}'.")


def _shard(text: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)):
        raise InputError(f"--shard '{text}': write it as i/N, such as 0/4.")
    return int(parts[1]), int(parts[2])
