"""What a sweep will take, and the limits past which it is refused."""

import dataclasses
import math
import shutil
from pathlib import Path

from rich.filesize import decimal

from aif_jax.errors import InputError
from aif_jax.generative.description import Description
from aif_jax.sweeps import designs, moments
from aif_jax.sweeps.config import Config

MAX_CELLS = 10_000_000
MAX_AGENT_STEPS = 10**15

_CSV_BYTES_PER_NUMBER = 11
_REPORT_BYTES = 30_000_000


@dataclasses.dataclass(frozen=True)
class Size:
    """A sweep's extent. Refinement takes at most this."""

    cells: int
    agent_steps: int
    disk_bytes: int

    def __str__(self) -> str:
        return (
            f"{self.cells:,} cells, {self.agent_steps:.3g} agent-steps "
            f"and about {decimal(self.disk_bytes)} of disk"
        )


def size(config: Config, model: Description) -> Size:
    cells = math.prod(designs.sizes(config).values())
    kept_agents = config.agents if config.store == "agents" else 0
    stored = 4 * len(model.measures) * (kept_agents + len(moments.STATISTICS))
    columns = 2 * len(model.measures) + 3 * len(model.regimes) + len(config.places())
    disk = cells * (stored + _CSV_BYTES_PER_NUMBER * columns) + _REPORT_BYTES
    return Size(cells, cells * config.agents * config.steps, disk)


def check_size(config: Config, model: Description) -> None:
    """Refuse a sweep that is past the limits, before anything is allocated."""
    needed = size(config, model)
    if needed.cells > MAX_CELLS:
        limit = f"{MAX_CELLS:,} cells. Use fewer points, or a sample in place of the grid"
    elif needed.agent_steps > MAX_AGENT_STEPS:
        limit = f"{MAX_AGENT_STEPS:.0e} agent-steps. Use fewer cells, agents or steps"
    else:
        return
    key = "sweep" if config.sweep else "sample" if config.sample else "steps"
    raise InputError(f"this needs {needed}. The limit is {limit}.", (key,))


def check_disk(config: Config, model: Description, folder: Path) -> None:
    """Refuse a sweep that the folder's disk cannot hold."""
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    needed, free = size(config, model), shutil.disk_usage(existing).free
    if needed.disk_bytes > free:
        raise InputError(
            f"this needs {needed}, and {existing} has {decimal(free)} free. Use another disk, "
            "fewer cells or agents, or 'store: cells'."
        )
