"""Run experiments in every setting, and judge them."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np

from aif_jax.analysis.claims import settings, verdicts
from aif_jax.analysis.claims.design import Contrast, Experiment
from aif_jax.analysis.claims.lab import Lab
from aif_jax.analysis.claims.plots import Plot, plots_for
from aif_jax.analysis.claims.samples import RESAMPLES, Sample, with_interval
from aif_jax.analysis.claims.search import measured
from aif_jax.analysis.claims.study import Study, terms
from aif_jax.analysis.claims.verdicts import Estimate, Tested, Verdict
from aif_jax.batch.devices import usable_cores
from aif_jax.generative import expressions

_MOST_AT_ONCE = 8


@dataclasses.dataclass(frozen=True)
class Finding:
    """What one experiment showed."""

    study: Study
    tested: list[Tested]
    found: dict[str, dict[str, dict[str, float]]]
    """Where each search ended, by condition and setting."""
    plots: list[Plot]

    @property
    def experiment(self) -> Experiment:
        return self.study.experiment

    @property
    def headline(self) -> Tested:
        return next(each for each in self.tested if each.test.role == "central")

    @property
    def judgement(self) -> tuple[Verdict, list[str]]:
        return verdicts.judge(self.tested, self.experiment.robustness.enough)

    @property
    def control_verdict(self) -> Verdict:
        """The verdict on the control. It faces one setting, so it is the easier to support."""
        alone = [Tested(each.test, each.control) for each in self.tested if each.control]
        return verdicts.judge(alone, 0)[0]


def findings(studies: Sequence[Study], lab: Lab) -> Iterator[Finding]:
    """Yield each finding when it is ready. Experiments overlap, so their compilations do."""
    pool = ThreadPoolExecutor(min(usable_cores() + 1, _MOST_AT_ONCE))
    try:
        jobs = [pool.submit(examine, lab, study) for study in _new_models_first(studies)]
        yield from (job.result() for job in as_completed(jobs))
    finally:
        lab.close()
        pool.shutdown(cancel_futures=True)


def _new_models_first(studies: Sequence[Study]) -> list[Study]:
    """Take a study of each model in turn, so that no thread waits for another's compilation."""
    by_model: dict[object, list[Study]] = {}
    for study in sorted(studies, key=lambda study: -study.experiment.steps):
        by_model.setdefault(study.models[study.tested[0]], []).append(study)
    return [study for turn in itertools.zip_longest(*by_model.values()) for study in turn if study]


def examine(lab: Lab, study: Study) -> Finding:
    """Make every contrast of one experiment."""
    experiment = study.experiment
    control = settings.control(experiment)
    others = [*settings.contexts(study), *settings.variants(experiment)]
    perturbed = [settings.PERTURBED] if experiment.robustness.perturbations else []
    pairs = [
        (setting, condition)
        for setting in [settings.REFERENCE, control, *others, *perturbed]
        for condition in study.tested
    ]
    cells = [(name, settings.cell_for(study, name, setting)) for setting, name in pairs]
    samples: dict[str, dict[str, Sample]] = {}
    found = {}
    for (setting, name), (cell, sample) in zip(
        pairs, measured(lab, experiment, cells), strict=True
    ):
        samples.setdefault(setting.label, {})[name] = sample
        if (search := experiment.conditions[name].search) and not setting.is_perturbed:
            ended = {parameter: cell.params[parameter].item() for parameter in search.over}
            found.setdefault(name, {})[setting.label] = ended
    tested = [_tested(experiment, index, samples) for index in range(len(experiment.tests))]
    return Finding(study, tested, found, plots_for(lab, study, samples[settings.REFERENCE.label]))


def _tested(
    experiment: Experiment, index: int, samples: Mapping[str, Mapping[str, Sample]]
) -> Tested:
    test, others = experiment.tests[index], dict(samples)
    perturbed = others.pop(settings.PERTURBED.label, None)
    estimates = {
        label: Estimate(*with_interval(_effect(experiment, test, own, RESAMPLES)).tolist())
        for label, own in others.items()
    }
    reference = estimates.pop(settings.REFERENCE.label)
    tested = Tested(test, reference, estimates.pop(settings.control(experiment).label), estimates)
    if perturbed is None or (bound := verdicts.bound_of(test)) is None:
        return tested
    effects = _effect(experiment, test, perturbed, 0)[:, 0]
    held = verdicts.clears(test, effects, settings.perturbed_bound(experiment, index, bound))
    return dataclasses.replace(tested, perturbed=effects, held=held)


def _effect(
    experiment: Experiment, test: Contrast, samples: Mapping[str, Sample], count: int
) -> np.ndarray:
    means = {
        name: samples[term.condition].mean(term.measure, experiment.span(term.phase), count)
        for name, term in terms(test.effect).items()
    }
    return expressions.evaluate(test.effect, means) * 1.0
