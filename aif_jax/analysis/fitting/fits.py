"""A study fitted to data."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from aif_jax.analysis.fitting import comparison, diagnostics, nuts, predictive, reading, study
from aif_jax.analysis.fitting.config import Config
from aif_jax.analysis.fitting.layout import Data
from aif_jax.analysis.fitting.likelihood import Likelihood
from aif_jax.analysis.fitting.posterior import posterior
from aif_jax.batch.arguments import checked_params
from aif_jax.errors import InputError
from aif_jax.sweeps.progress import Progress

_BY_PARAMETER = ["estimate", "low", "high", "mean", "sd", "r_hat"]
_BY_PARTICIPANT = ["log_evidence", "log_evidence_se", "effective_points", "points", "particles"]


@dataclasses.dataclass(frozen=True, eq=False)
class ModelFit:
    """One model's fit to every participant."""

    posterior: xr.Dataset
    """`estimate` (the median), `low`, `high`, `draws`, `log_evidence` and more, by participant."""
    scored: tuple[str, ...]
    """The columns whose probability is the likelihood. The others are taken as given."""
    hidden: tuple[str, ...]
    """The draws that were summed over, by particle filter. If none, the likelihood is exact."""
    warnings: tuple[str, ...]

    @property
    def correlations(self) -> pd.DataFrame:
        return diagnostics.correlations(self.posterior)

    @property
    def method(self) -> str:
        columns, hidden = ", ".join(self.scored), ", ".join(self.hidden)
        how = f"a particle filter over the hidden {hidden}" if hidden else "exact"
        return f"The likelihood of {columns} is {how}."


@dataclasses.dataclass(frozen=True, eq=False)
class Fit:
    models: Mapping[str, ModelFit]
    """The config's own model, then its alternatives."""
    predictive: pd.DataFrame
    """Observed and predicted shares of each answer, under each model."""
    notes: tuple[str, ...]
    """What was skipped or blank in the data."""
    files: Sequence[Path] = ()

    @property
    def posterior(self) -> xr.Dataset:
        """That of the config's own model."""
        return next(iter(self.models.values())).posterior

    @property
    def estimates(self) -> pd.DataFrame:
        return self._table(_BY_PARAMETER)

    @property
    def evidence(self) -> pd.DataFrame:
        return self._table(_BY_PARTICIPANT)

    @property
    def comparison(self) -> pd.DataFrame:
        return comparison.compared(log_evidence(self.models))

    @property
    def warnings(self) -> list[str]:
        named = "{}: " if len(self.models) > 1 else ""
        return [named.format(n) + text for n, fit in self.models.items() for text in fit.warnings]

    def _table(self, names: Sequence[str]) -> pd.DataFrame:
        tables = {
            name: fit.posterior[[n for n in names if n in fit.posterior]].to_dataframe()
            for name, fit in self.models.items()
        }
        return pd.concat(tables, names=["model"]).reset_index()


def log_evidence(fits: Mapping[str, ModelFit]) -> pd.DataFrame:
    return pd.DataFrame({n: fit.posterior["log_evidence"].to_series() for n, fit in fits.items()})


def fit_models(
    candidates: Sequence[study.Candidate], data: Data, config: Config, progress: Progress
) -> dict[str, ModelFit]:
    found = comparison.likelihoods(candidates, data, config.seed)
    for likelihood in found if config.method == "nuts" else ():
        nuts.check_usable(likelihood)
    if config.particles and all(likelihood.is_exact for likelihood in found):
        raise InputError("does nothing here, because the likelihood is exact.", ("particles",))
    if "starts" in config.model_fields_set and not any(likelihood.is_exact for likelihood in found):
        raise InputError("does nothing here, because a filter has no gradient.", ("starts",))
    return {own.candidate.name: _fit_model(own, config, progress) for own in found}


def _fit_model(likelihood: Likelihood, config: Config, progress: Progress) -> ModelFit:
    label = f"Fitting '{likelihood.candidate.name}'" if config.alternatives else "Fitting"
    progress.start(len(likelihood.data.participants), 0, label, "participants")
    try:
        found = posterior(likelihood, config, progress.advance)
    finally:
        progress.stop()
    if config.method == "nuts":
        progress.note(f"Running {nuts.CHAINS} chains of NUTS.")
        found = nuts.resampled(likelihood, found, config)
    warnings = diagnostics.warnings(found, likelihood, config)
    return ModelFit(found, likelihood.scored, likelihood.hidden, tuple(warnings))


def fit(checked: study.Study, data: Data, progress: Progress) -> Fit:
    fits = fit_models(checked.candidates, data, checked.config, progress)
    checks = {
        own.name: predictive.checks(own, data, fits[own.name].posterior, checked.config)
        for own in checked.candidates
    }
    table = pd.concat(checks, names=["model", "row"]).reset_index("model").reset_index(drop=True)
    return Fit(fits, table, data.notes)


def log_likelihood(
    config: study.Source,
    data: reading.Table,
    params: Mapping[str, ArrayLike],
    overrides: Mapping[str, Any] | None = None,
) -> xr.DataArray:
    """Return ln p(responses and reports | params) by participant.

    `params` has one number, or one for each participant, for every parameter under `fit`. Where
    draws are hidden this is the log of an unbiased estimate, from `particles` (or 1,024) particles.
    """
    checked = study.load(config, overrides)
    table, candidate = reading.read(data, checked), checked.main
    if params.keys() != candidate.priors.keys():
        raise InputError(f"give exactly these: {', '.join(candidate.priors)}.", ("params",))
    values, people = checked_params(candidate.model, params, len(table.participants))
    likelihood = Likelihood(candidate, table, checked.config.seed)
    found = likelihood(values, np.arange(people), count=checked.config.particles or 1024)
    attrs = {"units": "nats", "scored": likelihood.scored, "hidden": likelihood.hidden}
    coords = {"participant": list(table.participants)}
    return xr.DataArray(found, coords, name="log_likelihood", attrs=attrs | {"notes": table.notes})
