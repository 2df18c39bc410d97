"""`aif-jax check`."""

import datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from aif_jax.cli import common


def command(
    config: common.ConfigArgument,
    assignments: common.Set = None,
    graph: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the model's graph to this .png, .pdf or .svg."),
    ] = None,
    device: common.Device = "auto",
    as_json: common.Json = False,
) -> None:
    """Validate a config or a model file, show its model, and estimate time, memory and disk."""
    from aif_jax.generative.model import Model
    from aif_jax.report.graph import outline
    from aif_jax.sweeps import overrides, plan
    from aif_jax.sweeps.estimate import check

    changes = overrides.parse(assignments or ())
    cell = plan.load(config, changes, one_cell=True)
    model = cell.model.with_defaults(**cell.model.structure(cell.config.params))
    if graph:
        from aif_jax.report.drawing import draw_model

        draw_model(model, graph)
    found = check(config, changes, device=device)
    if as_json:
        return common.print_json(found)
    bound = "at most" if found.refined else "about"
    print(
        f"{config} is valid.\n",
        *([*outline(model.wiring()), ""] if isinstance(model, Model) else ()),
        f"Model   {found.model}",
        f"Size    {found.cells:,} cells x {found.agents:,} agents x {found.steps:,} steps"
        f" = {found.agent_steps:,} agent-steps{', before refinement saves any' * found.refined}",
        f"Time    {bound} {datetime.timedelta(seconds=max(1, round(found.seconds)))} to simulate"
        f" on {found.device}, at {found.agent_steps_per_second:.2g} agent-steps a second",
        f"Memory  {bound} {decimal(found.memory_bytes)}",
        f"Disk    {bound} {decimal(found.disk_bytes)}",
        *([f"Graph   {graph}"] if graph else ()),
        sep="\n",
    )
