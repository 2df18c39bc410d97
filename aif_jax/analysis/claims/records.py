"""A finding as plain data: one entry of claims.json. docs/claims.md lists its keys."""

import json
from typing import Any

import numpy as np
import pydantic_core

from aif_jax.analysis.claims import verdicts
from aif_jax.analysis.claims.design import Contrast
from aif_jax.analysis.claims.plots import Plot
from aif_jax.analysis.claims.running import Finding
from aif_jax.analysis.claims.study import REGIME
from aif_jax.analysis.claims.verdicts import Estimate, Tested
from aif_jax.analysis.regimes import Rules

Record = dict[str, Any]


def record_of(finding: Finding) -> Record:
    """Return JSON data, with null for what is not finite."""
    experiment, headline = finding.experiment, finding.headline
    verdict, caveats = finding.judgement
    record = {
        "id": experiment.id,
        "section": experiment.section,
        "claim": experiment.claim,
        "verdict": verdict,
        "caveats": caveats,
        "statement": headline.test.says,
        "effect": headline.reference.effect,
        "interval": [headline.reference.low, headline.reference.high],
        "unit": headline.test.unit,
        "by_construction": headline.test.by_construction or None,
        "share_of_perturbations": verdicts.share_held(verdicts.deciding(finding.tested)),
        "control": {"cut": experiment.control.cut, "verdict": finding.control_verdict},
        "tests": [_test(each) for each in finding.tested],
        "search": finding.found,
        "panels": [_panel(finding, plot) for plot in finding.plots],
        "config": experiment.model_dump(mode="json", by_alias=True),
    }
    return json.loads(pydantic_core.to_json(record, inf_nan_mode="null"))


def _test(tested: Tested) -> Record:
    test = tested.test
    others = {label: _estimate(test, each) for label, each in tested.elsewhere.items()}
    finite = tested.perturbed[np.isfinite(tested.perturbed)]
    return {
        **test.model_dump(exclude={"effect"}),
        **_estimate(test, tested.reference),
        "control": tested.control and _estimate(test, tested.control),
        "settings": others,
        "share_of_perturbations": verdicts.share_held([tested]),
        "perturbed_range": [finite.min().item(), finite.max().item()] if finite.size else None,
    }


def _estimate(test: Contrast, estimate: Estimate) -> Record:
    return {
        "effect": estimate.effect,
        "interval": [estimate.low, estimate.high],
        "outcome": verdicts.outcome(test, estimate),
    }


def _panel(finding: Finding, plot: Plot) -> list[Record]:
    series = []
    for (condition, measure), values in plot.series.items():
        data: Record = dict(zip(("mean", "low", "high"), values.round(6).tolist(), strict=True))
        if measure == REGIME:
            names = np.array(Rules(finding.study.models[condition].regimes).names)
            data = {"mean": names[values[0]].tolist()}
        series.append({"condition": condition, "measure": measure, **data})
    return series
