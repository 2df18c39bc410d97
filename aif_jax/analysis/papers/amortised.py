"""How close the amortised agent's bounds come to the exact evidence of a linear-Gaussian world."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import xarray as xr
from jaxtyping import Array, Float, PRNGKeyArray

from aif_jax.analysis.papers.conditions import with_errors
from aif_jax.models.amortised import bounds
from aif_jax.models.amortised.agent import Agent, Guess, Observation
from aif_jax.models.amortised.ensembles import train
from aif_jax.models.amortised.world import LinearGaussian

TRAINING_STEPS = (50, 200, 2000)
_OBSERVED, _CAUSES, _NOISE = 6, 2, 0.5
_TRAINING_SIZE, _TEST_SIZE = 2**14, 2**10
_SAMPLES = (1, 2, 4, 8, 16, 32, 64)
_ROUNDS = 20


class Gaps(NamedTuple):
    """Means over agents, in nats an observation."""

    training: pd.DataFrame
    """Up to each step: how far -F on a batch lies below the world's mean log evidence."""
    gap_to_world: pd.DataFrame
    """On new data: how far each bound lies below the world's log evidence."""
    importance: pd.DataFrame
    """On new data, by samples: how far the bound lies below the agent's own exact log evidence."""
    refinement: pd.DataFrame
    """The same by rounds of refinement."""


def gaps(agents: int = 16, seed: int = 0) -> Gaps:
    """Train linear agents for a short, a middling and a long time, and test them on new data."""
    creating, teaching, testing, sampling = jax.random.split(jax.random.key(np.uint32(seed)), 4)
    world = LinearGaussian.random(creating, _OBSERVED, _CAUSES, _NOISE)
    taught, new = world.sample(teaching, _TRAINING_SIZE), world.sample(testing, _TEST_SIZE)
    ensembles = [
        train(taught, _CAUSES, agents=agents, depth=0, steps=steps, seed=seed)
        for steps in TRAINING_STEPS
    ]
    scores = zip(*(_score_all(e.stacked, new, sampling) for e in ensembles), strict=True)
    own, weighted, refined = map(np.stack, scores)
    by = {"trained_for": list(TRAINING_STEPS), "agent": range(agents)}
    own = xr.DataArray(own, by)
    weighted = xr.DataArray(weighted, by | {"samples": list(_SAMPLES)})
    refined = xr.DataArray(refined, by | {"rounds": range(_ROUNDS + 1)})
    best = {
        "bound": refined.isel(rounds=0, drop=True),
        "refined_bound": refined.isel(rounds=-1, drop=True),
        "importance_bound": weighted.isel(samples=-1, drop=True),
        "own_evidence": own,
    }
    history = ensembles[-1].free_energy + float(world.log_evidence(taught).mean())
    return Gaps(
        _table(_in_growing_stretches(history).to_dataset(name="gap")),
        _table(float(world.log_evidence(new).mean()) - xr.Dataset(best)),
        _table((own - weighted).to_dataset(name="gap")),
        _table((own - refined).to_dataset(name="gap")),
    )


def _in_growing_stretches(history: xr.DataArray) -> xr.DataArray:
    """Average out the batches' noise, which is far larger than the late gaps."""
    ends = np.unique(np.geomspace(1, history.sizes["step"], 24).round().astype(int))
    last_step = xr.DataArray(np.repeat(ends, np.diff(ends, prepend=0)), dims="step", name="end")
    return history.groupby(last_step).mean().rename(end="step")


def _table(found: xr.Dataset) -> pd.DataFrame:
    return with_errors(found).to_dataframe().reset_index()


@eqx.filter_jit
def _score_all(
    stacked: Agent, data: Float[Array, "observation observed"], key: PRNGKeyArray
) -> tuple[Array, Array, Array]:
    """Return each agent's mean exact log evidence, bound by samples, and bound by rounds."""
    weights, frame = eqx.partition(stacked, eqx.is_array)

    def one_agent(pair: tuple[Agent, PRNGKeyArray]) -> tuple[Array, Array, Array]:
        agent, keys = eqx.combine(pair[0], frame), jax.random.split(pair[1], len(data))
        weighted, refined = jax.vmap(lambda x, key: _score(agent, x, key))(data, keys)
        exact = LinearGaussian.believed_by(agent).log_evidence(data)
        return exact.mean(), weighted.mean(0), refined.mean(0)

    return jax.lax.map(one_agent, (weights, jax.random.split(key, len(stacked.log_noise))))


def _score(agent: Agent, x: Observation, key: PRNGKeyArray) -> tuple[Array, Array]:
    scoring, refining = jax.random.split(key)
    noise, first = jax.random.normal(scoring, (_SAMPLES[-1], _CAUSES)), agent.recognise(x)

    def one_round(guess: Guess, samples: Array) -> tuple[Guess, Array]:
        bound = bounds.log_weights(agent, x, guess, noise).mean()
        return bounds.refine(agent, x, guess, samples[None]), bound

    rounds = jax.random.normal(refining, (_ROUNDS + 1, bounds.REFINEMENT_SAMPLES, _CAUSES))
    # The same samples serve every bound, in groups of each size.
    log_weights = bounds.log_weights(agent, x, first, noise)
    weighted = [jax.nn.logmeanexp(log_weights.reshape(-1, size), 1).mean() for size in _SAMPLES]
    return jnp.stack(weighted), jax.lax.scan(one_round, first, rounds)[1]
