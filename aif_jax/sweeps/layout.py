"""The header of a new store: what it records, its tile width and its chunk size."""

import importlib.metadata
import math
import platform

from aif_jax import models
from aif_jax.generative.description import Description
from aif_jax.sweeps.designs import Design, sizes
from aif_jax.sweeps.plan import Plan
from aif_jax.sweeps.store import Header
from aif_jax.sweeps.work import Device

_GPU_TILE, _GPU_TILE_FLOATS = 2**16, 2**29
_MOST_AGENTS = 2**17
"""In one chunk, unless a cell or a round of tiles has more. This bounds memory."""

_CHUNK_STEPS = {"least": 2**22, "most": 2**25}
_CHUNKS_WANTED = 16


def versions() -> dict[str, str]:
    packages = ("aif-jax", "jax", "jaxlib", "numpy", "scipy", "zarr")
    found = {name: importlib.metadata.version(name) for name in packages}
    return found | {"python": platform.python_version()}


def header(plan: Plan, device: Device) -> Header:
    from aif_jax.batch import arguments, devices, runner

    arguments.check_steps(plan.model, plan.config.steps)
    config, agents = plan.config, len(plan.design) * plan.config.agents
    if config.refine:  # later rounds are larger than the first
        agents = min(16 * agents, math.prod(sizes(config).values()) * config.agents)
    if config.cluster and config.cluster.gpus:
        # The machine that submits the jobs seldom has a GPU to ask.
        named = f"{config.cluster.gpus} GPU a job ({config.cluster.executor})"
        tile = min(_unseen_gpu_tile(plan), 1 << (agents - 1).bit_length())
    else:
        chosen = devices.select("cpu" if config.cluster else device)
        named = devices.describe(chosen)
        if config.cluster:
            named = f"{config.cluster.cpus} CPU a job ({config.cluster.executor})"
        params = config.params | plan.design.values
        tile = runner.tile_width(plan.model, params, agents, chosen)
    return Header(
        config=config.as_data(),
        model=models.describe(plan.model),
        outline=plan.model.model_dump(mode="json", include=set(Description.model_fields)),
        versions=versions(),
        device=named,
        dtype=runner.float_type().name,
        tile=tile,
        chunk_cells=chunk_cells(plan.design, tile),
    )


def _unseen_gpu_tile(plan: Plan) -> int:
    """Return a power of two whose working arrays take at most 2 GiB."""
    from aif_jax.batch.programs import program_for

    structures = plan.model.by_structure(plan.config.params | plan.design.values, len(plan.design))
    floats = max(program_for(plan.model, structure).floats_per_agent for structure, _ in structures)
    return min(_GPU_TILE, 1 << max(1, _GPU_TILE_FLOATS // floats).bit_length() - 1)


def chunk_cells(design: Design, tile: int) -> int:
    """Choose chunks of a few seconds that keep every core busy. They change no result."""
    from aif_jax.batch import devices

    config, cells = design.config, len(design)
    if config.chunk_cells:
        return min(config.chunk_cells, cells)
    jobs = config.cluster.jobs if config.cluster else 1
    cores = config.cluster.cpus if config.cluster else devices.usable_cores()
    share = cells * config.agents * config.steps // max(_CHUNKS_WANTED, jobs)
    agent_steps = min(max(share, _CHUNK_STEPS["least"]), _CHUNK_STEPS["most"])
    # Whole rounds of one tile a core, so that no core idles at a chunk's end.
    a_round = tile * max(1, min(cores, _MOST_AGENTS // tile))
    agents = min(max(agent_steps // config.steps, 4 * a_round), _MOST_AGENTS)
    return min(cells, max(1, max(1, agents // a_round) * a_round // config.agents))
