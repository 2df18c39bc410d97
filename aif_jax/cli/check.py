"""`aif-jax check`."""

import datetime

from rich.filesize import decimal

from aif_jax.cli import common


def command(
    config: common.ConfigArgument,
    assignments: common.Set = None,
    device: common.Device = "auto",
    as_json: common.Json = False,
) -> None:
    """Validate a config or a model file, and estimate time, memory and disk."""
    from aif_jax.sweeps import overrides
    from aif_jax.sweeps.estimate import check

    found = check(config, overrides.parse(assignments or ()), device=device)
    if as_json:
        return common.print_json(found)
    bound = "at most" if found.refined else "about"
    print(
        f"{config} is valid.",
        f"Model   {found.model}",
        f"Size    {found.cells:,} cells x {found.agents:,} agents x {found.steps:,} steps"
        f" = {found.agent_steps:,} agent-steps{', before refinement saves any' * found.refined}",
        f"Time    {bound} {datetime.timedelta(seconds=max(1, round(found.seconds)))} to simulate"
        f" on {found.device}, at {found.agent_steps_per_second:.2g} agent-steps a second",
        f"Memory  {bound} {decimal(found.memory_bytes)}",
        f"Disk    {bound} {decimal(found.disk_bytes)}",
        sep="\n",
    )
