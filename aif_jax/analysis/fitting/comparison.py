"""Models compared by their evidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from aif_jax.analysis.fitting.layout import Data
from aif_jax.analysis.fitting.likelihood import Likelihood
from aif_jax.analysis.fitting.priors import Floats
from aif_jax.analysis.fitting.study import Candidate


def likelihoods(candidates: Sequence[Candidate], data: Data, seed: int) -> list[Likelihood]:
    """Return likelihoods of the same columns: evidence for different data cannot be compared."""
    found = [Likelihood(candidate, data, seed) for candidate in candidates]
    while len({likelihood.scored for likelihood in found}) > 1:
        columns = {name for likelihood in found for name in likelihood.scored}
        for likelihood in found:
            likelihood.score(columns)
    return found


def compared(evidence: pd.DataFrame) -> pd.DataFrame:
    """Sum up log evidence (participant, model), with one model for all and with one for each."""
    values = evidence.to_numpy()
    counts, summed = frequency_counts(values), values.sum(0)
    winners = np.random.default_rng(0).dirichlet(counts, 100_000).argmax(1)
    table = {
        "log_evidence": summed,
        "log_bayes_factor": summed - summed.max(),
        "best_for": np.bincount(values.argmax(1), minlength=len(counts)),
        "frequency": counts / counts.sum(),
        "exceedance": np.bincount(winners, minlength=len(counts)) / len(winners),
    }
    return pd.DataFrame(table, evidence.columns.rename("model"))


def frequency_counts(log_evidence: Floats) -> Floats:
    """Return the variational Dirichlet posterior over how common each model is, from a flat prior.

    α = 1 + Σ_n softmax(ln p(data_n | model) + ψ(α)), iterated until it settles.
    """
    counts = np.ones(log_evidence.shape[1])
    for _ in range(10_000):
        before = counts
        counts = 1 + special.softmax(log_evidence + special.digamma(counts), axis=1).sum(0)
        if np.abs(counts - before).max() < 1e-8:
            break
    return counts
