"""Cell means under resampling of agents.

Agent i has the same random stream in every cell, so one resample of agents serves all the cells.
"""

import numpy as np
from jaxtyping import Float

from aif_jax.sweeps import moments
from aif_jax.sweeps.store import Block, Store

RESAMPLES = 200

_MOST_GROUPS = 1024
"""More agents than this are resampled in groups, which bounds the size of the weights."""


class Resampler:
    """Draws the same resamples for every cell. Equal resamples are merged, with their `share`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        rng, agents = np.random.default_rng(0), store.config.agents
        groups = min(agents, _MOST_GROUPS)
        self._group_starts = np.arange(groups) * agents // groups
        if store.agent_measures:
            drawn = rng.multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
            weights, repeats = np.unique(drawn, axis=0, return_counts=True)
        else:
            weights = rng.standard_normal((RESAMPLES, len(store.measures)))
            repeats = np.ones(RESAMPLES)
        self._weights = weights.astype(store.header.dtype)
        self.share: Float[np.ndarray, " resample"] = repeats / RESAMPLES

    @np.errstate(all="ignore")
    def means(self, block: Block, name: str, cells: slice) -> Float[np.ndarray, "resample cell"]:
        if not block.by_agent:
            # Without single agents, each mean is taken to be normal, and measures independent.
            index = self._store.measures.index(name)
            held = block.statistics[:, index, cells]
            error = moments.standard_error(held[moments.VARIANCE], held[moments.COUNT])
            return held[moments.MEAN] + self._weights[:, [index]] * np.nan_to_num(error)
        values = block.by_agent[name][cells].T
        counted = np.ones((len(values), 1), values.dtype)
        if self._store.outline.measures[name].per is not None:
            counted = np.isfinite(values).astype(values.dtype)
            values = np.where(counted, values, 0)
        return self._totals(values) / self._totals(counted)

    def _totals(self, values: np.ndarray) -> np.ndarray:
        if len(values) > _MOST_GROUPS:
            values = np.add.reduceat(values, self._group_starts)
        return self._weights @ values
