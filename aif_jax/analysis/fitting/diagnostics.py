"""What a user should be told about a posterior before trusting it."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from aif_jax.analysis.fitting.config import Config
from aif_jax.analysis.fitting.likelihood import Likelihood

CONFOUNDED = 0.9
"""The partial correlation in the likelihood past which two parameters are called confounded."""
UNINFORMED = 0.8
"""The posterior's spread, as a share of the prior's, past which the data have said little."""
_FAR_IN_THE_TAIL = 3.5
_UNSETTLED_R_HAT = 1.05


def correlations(posterior: xr.Dataset) -> pd.DataFrame:
    """Return each pair's correlation with the others held, for the median participant.

    Holding the others also shows up three parameters of which only the product is known. The
    prior's share of the precision is taken out, as it would hide a confound where data are few.
    """
    covariance = posterior["score_covariance"].values
    of_prior = np.eye(covariance.shape[-1])[None]
    of_data = np.linalg.inv(covariance + 1e-9 * of_prior) - of_prior
    own = np.einsum("pkk->pk", of_data)
    # Where the data say less than the prior, what is left is mostly sampling noise.
    scale = np.sqrt(np.where(own > 1, own, np.inf))
    partial = np.median(-of_data / scale[:, None] / scale[..., None], axis=0).clip(-1, 1)
    pairs = itertools.combinations(enumerate(posterior["parameter"].values.tolist()), 2)
    rows = [(first, second, partial[i, j]) for (i, first), (j, second) in pairs]
    table = pd.DataFrame(rows, columns=pd.Index(["first", "second", "correlation"]))
    return table.assign(confounded=table["correlation"].abs() >= CONFOUNDED)


def spread(posterior: xr.Dataset) -> np.ndarray:
    """Return the median participant's posterior SD, as a share of the prior's, in scores."""
    return np.median(np.sqrt(np.einsum("pkk->pk", posterior["score_covariance"].values)), axis=0)


def warnings(posterior: xr.Dataset, likelihood: Likelihood, config: Config) -> list[str]:
    return [*_of_parameters(posterior), *_of_participants(posterior, likelihood, config)]


def _of_parameters(posterior: xr.Dataset) -> Iterator[str]:
    for first, second, correlation, is_confounded in correlations(posterior).values:
        if is_confounded:
            yield (
                f"{first} and {second} are nearly confounded (correlation "
                f"{correlation:.2f}): the data pin down a combination of them. Fix one."
            )
    for name, share in zip(posterior["parameter"].values, spread(posterior), strict=True):
        if share > UNINFORMED:
            yield (
                f"The data say little about {name}: its posterior is {share:.0%} as wide as its "
                "prior, so its estimates are mostly the prior's."
            )


def _of_participants(posterior: xr.Dataset, found: Likelihood, config: Config) -> Iterator[str]:
    data = found.data
    scored = [field for field in found.candidate.layout.fields if field.name in found.scored]
    answers = [(data.codes[field.name] >= 0).sum(0) for field in scored]
    guessing = -sum(n * np.log(len(field.labels)) for n, field in zip(answers, scored, strict=True))
    faults: dict[str, Any] = {
        "No responses, so the estimates are the prior's": sum(answers) == 0,
        "Outcomes that the model calls impossible": found.influence.impossible > 0,
        "Random guessing explains the data better": posterior["log_evidence"] < guessing - 3,
        "Too few effective points for steady intervals (try more `particles`)": (
            posterior["effective_points"] < config.effective_points / 2
        ),
    }
    for name in posterior["parameter"].values:
        far = abs(posterior["score_mean"].sel(parameter=name)) > _FAR_IN_THE_TAIL
        faults[f"The data push {name} to the edge of its prior"] = far
    if "r_hat" in posterior:
        faults["NUTS's chains disagree"] = posterior["r_hat"].max("parameter") > _UNSETTLED_R_HAT
    for fault, marked in faults.items():
        if names := [data.participants[k] for k in np.flatnonzero(marked)]:
            yield f"{fault}: {_few(names)}."
    if count := posterior.attrs.get("divergences"):
        yield f"NUTS had {count} divergent transitions."


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)
