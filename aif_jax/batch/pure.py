"""The pure layer: `simulate` and `replay` as functions for your own `jit`, `vmap` and `grad`.

They return dictionaries of arrays (time, *axes, agent), and cannot check values that are traced.
Wrap them in `aif_jax.jit` to get the compiler options that `simulate` uses.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int

from aif_jax.batch import loops
from aif_jax.batch.datasets import traced_variables
from aif_jax.batch.programs import program_for
from aif_jax.engine.process import RecordedProcess, TableProcess
from aif_jax.engine.program import Variable
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError, unknown
from aif_jax.generative import expressions
from aif_jax.generative.description import Description
from aif_jax.generative.model import Model
from aif_jax.generative.quantities import needs_true_states

Record = Mapping[str, Int[ArrayLike, "time *agent"]]


def rollout(
    model: Description,
    steps: int,
    agents: int = 1,
    seed: ArrayLike = 0,
    params: Mapping[str, ArrayLike] | None = None,
    variables: Sequence[str] | None = None,
) -> dict[str, Array]:
    """Run agents in closed loop. The variables are those of `simulate` with `trace=True`.

    Draws are discrete, so a gradient holds them fixed and misses how they would have changed.
    """
    structure, batch = _split(model, params or {}, agents, seed)
    program = program_for(model, structure)
    wanted = traced_variables(model, program, True if variables is None else variables)
    return loops.trace(program, {name: v.source for name, v in wanted.items()}, batch, steps)


def follow(
    model: Model,
    record: Record,
    params: Mapping[str, ArrayLike] | None = None,
    variables: Sequence[str] | None = None,
    *,
    lengths: Int[ArrayLike, " agent"] | None = None,
    seed: ArrayLike = 0,
) -> dict[str, Array]:
    """Take agents through recorded values, adding `log_likelihood`: ln P(each step's actions).

    Args:
        model: The agent.
        record: Integers (time,) or (time, agent), by `observation_<modality>`, `action_<control>`
            and `state_<factor>`. What is left out, or is -2, is drawn. An outcome of -1 is missing.
        params: For each parameter to set, one number, or one for each agent.
        variables: Names to return; all if None.
        lengths: Steps recorded for each agent. Its state holds still after them.
        seed: For whatever is drawn.
    """
    columns = {
        name: jnp.asarray(v, jnp.int32).reshape(jnp.shape(v)[0], -1) for name, v in record.items()
    }
    sizes = [
        *(column.shape[1] for column in columns.values()),
        *map(jnp.size, (params or {}).values()),
    ]
    structure, batch = _split(model, params or {}, max(sizes), seed)
    engine = engine_for_record(model, structure, list(columns))
    wanted = recorded_variables(engine, list(columns), True if variables is None else variables)
    ends = None if lengths is None else jnp.reshape(jnp.asarray(lengths), -1)
    return loops.trace_record(
        engine, {n: v.source for n, v in wanted.items()}, batch, columns, ends
    )


def engine_for_record(model: Model, structure: Mapping[str, float], names: Sequence[str]) -> Engine:
    """Return an engine that runs the process only if some outcome is not among `names`."""
    wiring = model.wiring(structure)
    outcomes = [f"observation_{modality}" for modality in wiring.outcomes]
    known = (
        outcomes
        + [f"action_{c}" for c in wiring.actions]
        + [f"state_{f}" for f in wiring.true_states]
    )
    for name in names:
        if name not in known:
            raise unknown("recorded value", name, known)
    process = RecordedProcess() if set(outcomes) <= set(names) else TableProcess()
    return Engine(model, tuple(sorted(structure.items())), process)


def recorded_variables(
    engine: Engine, names: Sequence[str], wanted: bool | Sequence[str]
) -> dict[str, Variable]:
    """Return the variables that can be computed from a record of these `names`."""

    def is_known(variable: Variable) -> bool:
        if variable.attrs.get("role") == "state":
            return f"state_{variable.attrs['subject']}" in names
        reads = (
            expressions.names(variable.source) if variable.attrs.get("role") == "measure" else ()
        )
        factors = [
            name.removeprefix("previous.").split(".")[1]
            for name in reads
            if needs_true_states(name)
        ]
        return all(f"state_{factor}" in names for factor in factors)

    found = traced_variables(engine.model, engine, True)
    if isinstance(engine.process, RecordedProcess):
        found = {name: variable for name, variable in found.items() if is_known(variable)}
    found["log_likelihood"] = Variable("log_likelihood", attrs={"role": "measure", "units": "nats"})
    for name in () if isinstance(wanted, bool) else wanted:
        if name not in found:
            raise unknown("variable (for this record)", name, found, ("variables",))
    return found if isinstance(wanted, bool) else {name: found[name] for name in wanted}


def _split(
    model: Description, params: Mapping[str, Any], agents: int, seed: ArrayLike
) -> tuple[dict[str, float], loops.Agents]:
    for name, value in params.items():
        if name not in model.parameters:
            raise unknown("parameter", name, model.parameters, ("params", name))
        if jnp.ndim(value) > 1 or jnp.size(value) not in (1, agents):
            raise InputError(
                f"give one number, or one for each of {agents} agents.", ("params", name)
            )
    structure = {name: float(value) for name, value in model.structure(params).items()}
    traced = {n: jnp.asarray(v, float).reshape(-1) for n, v in params.items() if n not in structure}
    return structure, loops.Agents(traced, jnp.arange(agents), jnp.asarray(seed, jnp.uint32))
