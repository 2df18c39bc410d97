"""`simulate`: run a model and return labelled results."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch import compiler, devices, loops, runner, tiles
from aif_jax.batch.arguments import check_memory, check_steps, checked_params, whole_number
from aif_jax.batch.datasets import as_dataset, floats_in, traced_variables
from aif_jax.batch.programs import program_for
from aif_jax.engine.process import FunctionProcess
from aif_jax.engine.program import Program
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError
from aif_jax.generative.description import Description

MAX_STEPS = 2**31 - 1


def simulate(
    model: Description,
    steps: int = 400,
    agents: int | None = None,
    seed: int = 0,
    burn_in: int = 0,
    params: Mapping[str, ArrayLike] | None = None,
    trace: bool | Sequence[str] = False,
    *,
    windows: int | None = None,
    process: FunctionProcess | None = None,
    device: str = "auto",
) -> xr.Dataset:
    """Run agents in closed loop, and return each one's measures.

    Args:
        model: From `from_arrays`, `models.load` or `models`.
        steps: Steps for each agent.
        agents: How many. By default, as many as the vectors in `params` are long, or else 1.
        seed: With an agent's index, it fixes that agent's random numbers.
        burn_in: First steps that are left out of the result.
        params: For each parameter to set, one number, or one for each agent.
        trace: Return every step by `agent` and `time` instead of means by `agent`: True for all
            variables, or a list of their names.
        windows: Return means over this many equal stretches of time, by `agent` and `window`.
        process: A world written as JAX functions, in place of the model's own process.
        device: "cpu", "gpu", or "auto" for a GPU if there is one.
    """
    steps = whole_number("steps", steps, 1, MAX_STEPS)
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    if whole_number("burn_in", burn_in, 0, MAX_STEPS) >= steps:
        raise InputError(f"{burn_in} leaves none of the {steps} steps. Use less.", ("burn_in",))
    values, agents = checked_params(model, params, agents, any_is_read=process is not None)
    build = functools.partial(_program, process=process)
    programs = [build(model, structure) for structure, _ in model.by_structure(values, agents)]
    found = devices.select(device)
    check_steps(model, steps)
    if trace and windows is not None:
        raise InputError("does nothing with `trace`, which keeps every step.", ("windows",))
    if trace:
        data = _trace(model, programs, values, agents, seed, steps, burn_in, trace, found)
    else:
        parts = 1 if windows is None else whole_number("windows", windows, 1, steps - burn_in)
        kept = [v for v in programs[0].variables.values() if v.attrs.get("role") == "counts"]
        check_memory(agents * parts * (2 * len(model.measures) + floats_in(kept)), "agents")
        measured = runner.measure(
            model,
            values,
            np.arange(agents),
            seed=seed,
            steps=steps,
            burn_in=burn_in,
            windows=parts,
            devices=found,
            build=build,
        )
        variables = traced_variables(model, programs[0], True)
        if windows is None:
            arrays = measured.means | {name: value[-1] for name, value in measured.results.items()}
            data = as_dataset(arrays, variables, {})
        else:
            data = as_dataset(
                measured.by_window | measured.results, variables, {"window": np.arange(parts)}
            )
    data.attrs = {"model": model.name, "steps": steps, "burn_in": int(burn_in), "seed": seed}
    data.attrs |= {"device": devices.describe(found), **programs[0].attrs}
    each = {
        name: ("agent", value) for name, value in values.items() if value.ndim and name not in data
    }
    return data.assign_coords(each) if each else data


def _program(
    model: Description, structure: Mapping[str, float], process: FunctionProcess | None
) -> Program:
    program = program_for(model, structure)
    if process is None:
        return program
    if not isinstance(program, Engine):
        raise InputError("does nothing for this kind of model.", ("process",))
    return dataclasses.replace(program, process=process)


def _trace(
    model: Description,
    programs: Sequence[Program],
    params: Mapping[str, NDArray[np.float64]],
    agents: int,
    seed: int,
    steps: int,
    burn_in: int,
    wanted: bool | Sequence[str],
    found: Sequence[devices.Device],
) -> xr.Dataset:
    if len(programs) > 1:
        raise InputError(
            "needs one value of each structural parameter, such as the horizon.", ("trace",)
        )
    (program,) = programs
    variables = traced_variables(model, program, wanted)
    size = floats_in(variables.values())
    check_memory(agents * steps * size, "trace")
    sources = tuple((name, variable.source) for name, variable in variables.items())
    width = tiles.width_for(program.floats_per_agent + steps * size // 64, agents, found)
    arrays = tiles.collect(
        _compiled_trace(program, sources, steps, found[0].platform, width < compiler.VECTOR),
        runner.traced_params(model, params, np.arange(agents)),
        agents,
        seed,
        width=width,
        devices=found,
    )
    arrays = {name: array[burn_in:] for name, array in arrays.items()}
    return as_dataset(arrays, variables, {"time": np.arange(burn_in, steps)})


@functools.lru_cache(maxsize=64)
def _compiled_trace(
    program: Program,
    sources: tuple[tuple[str, str], ...],
    steps: int,
    platform: str,
    few_agents: bool,
) -> Any:
    run = functools.partial(loops.trace, program, dict(sources), steps=steps)
    return compiler.jit(run, platform=platform, few_agents=few_agents)
