"""ln p(a participant's responses | parameters), for many participants and parameters at once."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from aif_jax.analysis.fitting.layout import Codes, Data
from aif_jax.analysis.fitting.priors import Floats
from aif_jax.analysis.fitting.study import Candidate
from aif_jax.analysis.fitting.tiling import Tiling, by_participant, of_participants
from aif_jax.analysis.fitting.unrecorded import Influence, influence
from aif_jax.batch import compiler, particles
from aif_jax.batch.loops import Agents
from aif_jax.batch.particles import Record, Scoring
from aif_jax.engine.process import RecordedProcess
from aif_jax.engine.state import UNRECORDED
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError

Params = Mapping[str, NDArray[Any]]
_EXACT_AGENTS = 2**14
"""About the points in one round of sampling. One tile width serves every round."""


class Likelihood:
    """Exact if no unrecorded draw bears on the responses, and else estimated by particle filter."""

    def __init__(self, candidate: Candidate, data: Data, seed: int = 0) -> None:
        self.candidate, self.data, self.seed = candidate, data, seed
        trials, layout = int(data.trials.max()), candidate.layout
        self._codes = layout.record(data.codes, trials, len(data.participants))
        self.influence: Influence = influence(candidate, self._codes, data, seed)
        self.score(field.name for field in layout.fields if field.is_response)

    def score(self, columns: Any) -> None:
        """Count these columns' probability, and that of any that tell of the same hidden draws."""
        fields, named = self.candidate.layout.fields, set(columns)
        keys, self.hidden = self.influence.closure({f.key for f in fields if f.name in named})
        self.scored = tuple(field.name for field in fields if field.key in keys)
        reports = self.candidate.layout.reports
        self._scoring = Scoring(tuple(sorted(keys - dict(reports).keys())), reports)
        self._engine, record = Engine(self.candidate.model), self._codes
        if self.is_exact and (complete := self._complete_record(keys)):
            self._engine = dataclasses.replace(self._engine, process=RecordedProcess())
            record = complete
        self._record = by_participant(record)

    @property
    def is_exact(self) -> bool:
        return not self.hidden

    def _complete_record(self, scored: Collection[str]) -> dict[str, Codes] | None:
        """Return a record that can stand in for the whole process, if the data hold one."""
        steps = self.data.trials * self.candidate.layout.trial_length
        needed = {f"observation_{name}" for name in self._engine.wiring.outcomes}
        needed |= self.candidate.states_read
        for key in needed:
            if key in scored or key not in self._codes:
                return None
            codes = self._codes[key]
            if ((codes == UNRECORDED) & (np.arange(len(codes))[:, None] < steps)).any():
                return None
        if any(key.startswith("state_") for key in scored):
            return None
        return {key: v for key, v in self._codes.items() if key in needed or key in scored}

    def __call__(
        self, params: Params, participant: NDArray[Any], point: Any = 0, count: int = 128
    ) -> Floats:
        """Return one value for each entry of `participant`.

        A filter has `count` particles, and each `point` gives it other random numbers.
        """
        if self.is_exact:
            function = _compiled(_exact, self._engine, self._scoring)
            tiling = Tiling.fitting(self._engine.floats_per_agent, _EXACT_AGENTS)
        else:
            function = _compiled(_filtered, self._engine, self._scoring, count)
            tiling = Tiling.fitting(self._engine.floats_per_agent, 2**30).divided(count)
        streams = self.data.streams[participant] + np.asarray(point, np.uint32)
        return _finite(tiling.run(function, params, participant, self._record, streams, self.seed))

    def with_gradient(
        self, params: Params, participant: NDArray[Any], agents: int | None = None
    ) -> tuple[Floats, dict[str, Floats]]:
        """Return exact values and their gradients. Calls with one `agents` share one program."""
        if not self.is_exact:
            raise InputError(f"there is no gradient while {', '.join(self.hidden)} are hidden.")
        floats = self._engine.floats_per_agent * (1 + len(params))
        tiling = Tiling.fitting(floats, agents or len(participant), int(self.data.trials.max()))
        function = _compiled(_with_gradient, self._engine, self._scoring)
        value, slopes = tiling.run(function, params, participant, self._record)
        return _finite(value), {name: _finite(slopes[name]) for name in params}

    def pure(self, params: Mapping[str, jax.Array], participant: NDArray[Any]) -> jax.Array:
        """The exact likelihood as a JAX function."""
        agents = Agents(params, participant, 0)
        return _exact(
            self._engine, self._scoring, agents, of_participants(self._record, participant)
        )


def _finite(values: NDArray[Any]) -> Floats:
    if not np.isfinite(values).all():
        raise InputError(
            "the likelihood or its gradient is not finite for some values that the priors allow. "
            "Check each report's expressions, and give the priors a min and a max."
        )
    return values.astype(np.float64)


_exact = particles.exact_log_likelihood
_filtered = particles.filtered_log_likelihood


def _with_gradient(engine: Engine, scoring: Scoring, agents: Agents, record: Record) -> Any:
    """Forward mode: there are few parameters, and nothing has to be kept from step to step."""

    def shifted(shifts: dict[str, jax.Array]) -> tuple[jax.Array, jax.Array]:
        params = {name: value + shifts[name] for name, value in agents.params.items()}
        value = _exact(engine, scoring, agents._replace(params=params), record)
        return value, value

    zeros = {name: jnp.zeros(()) for name in agents.params}
    slopes, value = jax.jacfwd(shifted, has_aux=True)(zeros)
    return value, slopes


@functools.lru_cache(maxsize=64)
def _compiled(function: Callable[..., Any], *settings: Any) -> Any:
    return compiler.jit(Tiling.taking_participants(functools.partial(function, *settings)))
