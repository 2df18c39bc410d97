"""The time, memory and disk that a sweep will take, from a short trial of its model."""

import dataclasses
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import psutil

from aif_jax.sweeps import cost, layout, moments, plan
from aif_jax.sweeps.work import Device

_TRIAL_SECONDS = 0.25
_REPORT_MEMORY = 250_000_000


@dataclasses.dataclass(frozen=True)
class Estimate:
    """For a refined sweep these are upper bounds: the cost of its whole grid."""

    model: str
    device: str
    cells: int
    agents: int
    steps: int
    agent_steps: int
    refined: bool
    agent_steps_per_second: float
    seconds: float
    """Compiling and simulating, on this machine."""
    memory_bytes: int
    disk_bytes: int


def check(
    config: plan.Source, overrides: Mapping[str, Any] | None = None, *, device: Device = "auto"
) -> Estimate:
    """Validate a config or a model file, and estimate what sweeping it takes. Writes nothing."""
    checked = plan.load(config, overrides)
    here = checked.config.model_copy(update={"cluster": None})
    header = layout.header(dataclasses.replace(checked, config=here), device)
    size = cost.size(here, checked.model)
    compiling, rate = _trial(checked, header.tile, device)
    # A chunk is held as it is measured (with its halves), as it is stored, and as it is written.
    numbers = len(checked.model.measures) * (6 * here.agents + 3 * len(moments.STATISTICS))
    working = 4 * numbers * header.chunk_cells + 8 * size.cells * (12 + len(checked.design.values))
    return Estimate(
        model=checked.model.name,
        device=header.device,
        cells=size.cells,
        agents=here.agents,
        steps=here.steps,
        agent_steps=size.agent_steps,
        refined=here.refine is not None,
        agent_steps_per_second=rate,
        seconds=compiling + size.agent_steps / rate,
        memory_bytes=psutil.Process().memory_info().rss + working + _REPORT_MEMORY,
        disk_bytes=size.disk_bytes,
    )


def _trial(checked: plan.Plan, tile: int, device: Device) -> tuple[float, float]:
    """Return the seconds to compile, and agent-steps a second, on cells from across the design."""
    from aif_jax.batch import devices, runner

    config, design = checked.config, checked.design
    agents = min(len(design) * config.agents, 4 * devices.usable_cores() * tile, max(tile, 2**17))
    cells = np.random.default_rng(0).integers(len(design), size=agents)
    params = config.params | {name: values[cells] for name, values in design.values.items()}
    settings = {"seed": 0, "windows": 2, "tile": tile, "devices": devices.select(device)}

    def seconds_for(steps: int) -> float:
        began = time.perf_counter()
        runner.measure(checked.model, params, np.arange(agents), steps=steps, **settings)
        return time.perf_counter() - began

    compiling, steps = seconds_for(2), 2
    while (seconds := seconds_for(steps)) < _TRIAL_SECONDS and steps < config.steps:
        steps = min(4 * steps, config.steps)
    return compiling, agents * steps / seconds
