"""Each cell's statistics over its agents, in a form that more agents can be added to."""

import numpy as np
from jaxtyping import Float

STATISTICS = ("agents", "count", "mean", "variance", "drift", "drift_variance")
"""Agents simulated; those for whom the measure is defined; their mean and variance (over n); and
the same two for an agent's second half less its first."""

AGENTS, COUNT, MEAN, VARIANCE, DRIFT, DRIFT_VARIANCE = range(len(STATISTICS))


@np.errstate(all="ignore")
def of(
    values: Float[np.ndarray, "agent cell"], drift: Float[np.ndarray, "agent cell"], ratio: bool
) -> Float[np.ndarray, "statistic cell"]:
    """Summarise one measure. Only a ratio may be undefined: any other NaN spoils its cell."""
    agents = np.full(values.shape[1], len(values))
    defined, count = True, agents
    if ratio:
        defined = np.isfinite(values)
        count = defined.sum(axis=0)
        drift = np.where(np.isfinite(drift), drift, 0)
    statistics = [agents, count]
    for series in (values, drift):
        mean = series.sum(axis=0, dtype=float, where=defined) / count
        statistics += [mean, np.square(series - mean).sum(axis=0, where=defined) / count]
    return np.array(statistics)


@np.errstate(all="ignore")
def merged(
    first: Float[np.ndarray, "statistic *cell"], second: Float[np.ndarray, "statistic *cell"]
) -> Float[np.ndarray, "statistic *cell"]:
    """Return the statistics of two groups of agents taken together."""
    first = first.astype(float)
    both = first + second
    share = second[COUNT] / both[COUNT]
    for mean, variance in ((MEAN, VARIANCE), (DRIFT, DRIFT_VARIANCE)):
        gap = second[mean] - first[mean]
        both[mean] = first[mean] + share * gap
        both[variance] = (1 - share) * (first[variance] + share * gap**2) + share * second[variance]
    both[MEAN:] = np.where(
        share == 0, first[MEAN:], np.where(share == 1, second[MEAN:], both[MEAN:])
    )
    return both


@np.errstate(all="ignore")
def standard_error(variance: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Return the standard error of a mean. It is NaN for a single agent."""
    return np.sqrt(variance / (count - 1))
