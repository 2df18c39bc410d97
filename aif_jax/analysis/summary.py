"""Each cell's statistics and regime, a chunk at a time, so that memory stays small."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from aif_jax.analysis.regimes import Codes, Rules
from aif_jax.analysis.resampling import RESAMPLES, Resampler
from aif_jax.sweeps import moments
from aif_jax.sweeps.store import Block, Store

Columns = dict[str, np.ndarray]

DOUBTFUL_BELOW = 0.95
"""A cell is doubtful if fewer of the resamples than this give it its regime."""

_FALSE_ALARMS = 0.001
_LEAST_DRIFT = 0.01
_ENOUGH_TO_TIE = 6
"""Fewer agents than this often agree exactly by chance, on a measure that counts steps."""
_RESAMPLED_AT_ONCE = 2**17


def cell_means(store: Store, block: Block) -> Columns:
    """Return each measure's mean by cell, NaN until all the cell's agents are done."""
    done = block.agents_done == store.config.agents
    return dict(
        zip(store.measures, np.where(done, block.statistics[moments.MEAN], np.nan), strict=True)
    )


def all_means(store: Store, names: list[str]) -> Columns:
    """Return some measures' means for every cell."""
    means = {name: np.empty(store.cells, store.header.dtype) for name in names}
    for block in store.blocks(()):
        held = cell_means(store, block)
        for name in names:
            means[name][block.cells] = held[name]
    return means


def cell_regimes(store: Store, block: Block, rules: Rules) -> Codes:
    codes = rules.classify(cell_means(store, block), block.agents_done.shape)
    codes[block.agents_done < store.config.agents] = rules.missing
    return codes


class Summary:
    """Yields the columns of summary.csv by chunk, and tallies the regimes as it goes."""

    def __init__(self, store: Store, rules: Rules) -> None:
        self.store, self.rules = store, rules
        self.damaged = 0
        self.ruled_means = {n: np.empty(store.cells, store.header.dtype) for n in rules.measures}
        """Every cell's mean of the measures that the rules read."""
        self._resampler = Resampler(store)
        self._places = np.zeros(len(rules.names))
        self._shifts = np.zeros((len(self._resampler.share), len(rules.names)))

    def __iter__(self) -> Iterator[tuple[slice, Columns]]:
        for block in self.store.blocks(self.rules.measures):
            self.damaged += block.damaged
            yield block.cells, self._columns(block)

    def shares(self) -> dict[str, float]:
        """Return each regime's share of the design, once every chunk has been read."""
        shares = (self._places / self._places.sum()).tolist()
        return dict(zip(self.rules.names, shares, strict=True))

    def share_intervals(self) -> dict[str, tuple[float, float]]:
        """Return the middle 95% of each share under resampling."""
        repeats = np.rint(self._resampler.share * RESAMPLES).astype(int)
        resampled = np.repeat(self._places + self._shifts, repeats, axis=0) / self._places.sum()
        low, high = np.quantile(resampled, [0.025, 0.975], axis=0).tolist()
        return dict(zip(self.rules.names, zip(low, high, strict=True), strict=True))

    def _columns(self, block: Block) -> Columns:
        store, rules = self.store, self.rules
        means, codes = cell_means(store, block), cell_regimes(store, block, rules)
        for name, column in self.ruled_means.items():
            column[block.cells] = means[name]
        missing = codes == rules.missing
        held = np.where(missing, np.nan, block.statistics) if missing.any() else block.statistics
        errors = moments.standard_error(held[moments.VARIANCE], held[moments.COUNT])
        self._places += np.bincount(codes, store.design.weights[block.cells], len(rules.names))
        columns = {"agents_done": block.agents_done, "unsettled": _unsettled(held)}
        for name, error in zip(store.measures, errors, strict=True):
            columns |= {name: means[name], f"{name}_se": error}
        if not rules.regimes:
            return {"regime": codes} | columns
        chances = np.where(missing | (store.config.agents < 2), np.nan, self._chances(block, codes))
        confidence = chances[codes, np.arange(len(codes))]
        columns = {"regime": codes, "confidence": confidence} | columns
        columns |= self._by_regime("probability", chances)
        if block.by_agent:
            singles = rules.classify(block.by_agent, (len(codes), store.config.agents))
            singles = np.ascontiguousarray(singles.T)
            counts = [(singles == code).mean(0, np.float32) for code in range(rules.missing)]
            columns |= self._by_regime("agent_share", np.where(missing, np.nan, counts))
        for name, margin in rules.margins(means).items():
            columns[f"margin_{name}"] = np.broadcast_to(margin, codes.shape).astype(np.float32)
        return columns

    def _by_regime(self, prefix: str, rows: np.ndarray) -> Columns:
        names = self.rules.names[: self.rules.missing]
        return {f"{prefix}_{name}": row for name, row in zip(names, rows, strict=False)}

    def _chances(self, block: Block, codes: Codes) -> np.ndarray:
        """Return each regime's probability, by (regime, cell)."""
        rules, share = self.rules, self._resampler.share
        regimes, weights = len(rules.names), self.store.design.weights[block.cells]
        chances = np.eye(regimes, dtype=np.float32)[:, codes]
        width = max(1, _RESAMPLED_AT_ONCE // len(share))
        for start in range(0, len(codes), width):
            part = slice(start, start + width)
            means = {name: self._resampler.means(block, name, part) for name in rules.measures}
            own = codes[part]
            drawn = rules.classify(means, (len(share), len(own)))
            # Most cells keep their regime in every resample, and need no counting.
            resample, cell = np.nonzero((drawn != own) & (own != rules.missing))
            for regime, sign in ((drawn[resample, cell], 1), (own[cell], -1)):
                moved = np.bincount(cell * regimes + regime, share[resample], len(own) * regimes)
                chances[:, part] += sign * moved.reshape(-1, regimes).T
                shifted = np.bincount(
                    resample * regimes + regime, weights[part][cell], self._shifts.size
                )
                self._shifts += sign * shifted.reshape(-1, regimes)
        return np.rint(chances * RESAMPLES).clip(0) / np.float32(RESAMPLES)


@np.errstate(invalid="ignore")
def _unsettled(statistics: np.ndarray) -> np.ndarray:
    """Flag cells where some measure differs between the halves, both clearly and by over 1%."""
    count, drift = statistics[moments.COUNT], np.abs(statistics[moments.DRIFT])
    error = moments.standard_error(statistics[moments.DRIFT_VARIANCE], count)
    freedom = np.fmin(np.fmax(count - 1, 0), 1000).astype(np.int16)
    # A paired t-test on each measure, with Bonferroni's correction for their number.
    critical = special.stdtrit(np.arange(1001), 1 - _FALSE_ALARMS / 2 / len(drift))
    clear = drift > critical.astype(drift.dtype)[freedom] * error
    clear &= (error > 1e-4 * drift) | (count >= _ENOUGH_TO_TIE)
    return (clear & (drift > _LEAST_DRIFT * np.abs(statistics[moments.MEAN]))).any(axis=0)
