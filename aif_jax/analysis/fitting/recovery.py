"""Fit simulated participants, to learn what a design can tell before anyone is tested."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from aif_jax.analysis.fitting import diagnostics, fits, simulation
from aif_jax.analysis.fitting.study import Study
from aif_jax.errors import InputError
from aif_jax.sweeps.progress import Progress

RECOVERED = 0.9
"""The correlation with the truth from which a parameter counts as recovered."""


@dataclasses.dataclass(frozen=True, eq=False)
class Recovery:
    summary: pd.DataFrame
    """By parameter: `r` with the truth, `coverage` of the intervals, and more."""
    estimates: pd.DataFrame
    """By participant and parameter: `truth`, `estimate`, `low` and `high`."""
    data: pd.DataFrame
    """The simulated experiment, as a table that `fit` reads."""
    fit: fits.ModelFit
    files: Sequence[Path] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class ModelRecovery:
    confusion: pd.DataFrame
    """The share of participants simulated from each row's model that each column's fits best."""
    evidence: pd.DataFrame
    """Log evidence under each model, by the model that was simulated and participant."""
    files: Sequence[Path] = ()


def recover(study: Study, progress: Progress) -> Recovery:
    config, main, design = study.config, study.main, study.config.design
    data, truth = simulation.from_prior(main, design.participants, design.trials, config.seed)
    (fit,) = fits.fit_models([main], data, config, progress).values()
    found = fit.posterior[["estimate", "low", "high"]]
    found = found.assign(truth=(("participant", "parameter"), truth.to_numpy()))
    rows = {}
    for (name, prior), spread in zip(
        main.priors.items(), diagnostics.spread(fit.posterior), strict=True
    ):
        own = {key: found[key].sel(parameter=name).values for key in map(str, found)}
        scale = np.log if prior.is_logarithmic else np.asarray
        r = np.corrcoef(scale(own["truth"]), scale(own["estimate"]))[0, 1]
        rows[name] = {
            "expected": name in config.identifiable,
            "recovered": r >= RECOVERED,
            "r": r,
            "scale": "log" if prior.is_logarithmic else "linear",
            "r_linear": np.corrcoef(own["truth"], own["estimate"])[0, 1],
            "coverage": np.mean((own["low"] <= own["truth"]) & (own["truth"] <= own["high"])),
            "median_error": np.median(own["estimate"] - own["truth"]),
            "spread": spread,
        }
    summary = pd.DataFrame.from_dict(rows, orient="index").rename_axis("parameter")
    estimates = found[["truth", "estimate", "low", "high"]].to_dataframe().reset_index()
    return Recovery(summary, estimates, simulation.as_table(data, study), fit)


def recover_models(study: Study, progress: Progress) -> ModelRecovery:
    config, design = study.config, study.config.design
    if not config.alternatives:
        raise InputError("there is one model only. List others here.", ("alternatives",))
    tables = {}
    for index, true in enumerate(study.candidates):
        progress.note(f"Participants simulated from '{true.name}':")
        first = index * design.participants
        data, _ = simulation.from_prior(
            true, design.participants, design.trials, config.seed, first
        )
        tables[true.name] = fits.log_evidence(
            fits.fit_models(study.candidates, data, config, progress)
        )
    evidence = pd.concat(tables, names=["simulated"]).rename_axis(columns="fitted")
    best = evidence.eq(evidence.max(axis=1), axis=0)
    shares = best.div(best.sum(axis=1), axis=0)  # a tie is shared
    return ModelRecovery(pd.DataFrame(shares.groupby("simulated", sort=False).mean()), evidence)
