"""Refuse a design whose names or values its models cannot serve."""

import contextlib
import fnmatch
from collections.abc import Iterator

from aif_jax.analysis.claims.design import Condition, Experiment, Panel
from aif_jax.analysis.claims.study import PRUNING_MEASURES, REGIME, Study, Term, terms, values_along
from aif_jax.batch.programs import program_for
from aif_jax.errors import InputError, unknown
from aif_jax.generative import files
from aif_jax.generative.description import Description


def check(study: Study) -> None:
    """Raise an `InputError` for the first fault, under the key that holds it."""
    _check_values(study)
    _check_names(study)
    for model in set(study.models.values()):
        _check_robustness(study.experiment, model)
        _check_pruning(study.experiment, model)


@contextlib.contextmanager
def under_key(*path: str | int, keep: bool = True) -> Iterator[None]:
    """Put errors under a key. Without `keep`, their own key goes into their text."""
    try:
        yield
    except files.FileError:
        raise
    except InputError as error:
        raise (error.under(*path) if keep else InputError(str(error), path)) from None


def _check_values(study: Study) -> None:
    experiment = study.experiment
    for model in set(study.models.values()):
        with under_key("params"):
            model.check(experiment.params)
        with under_key("control", "params"):
            model.check(experiment.control.params)
    for name, condition in experiment.conditions.items():
        with under_key("conditions", name):
            _check_condition(study.models[name], condition)


def _check_condition(model: Description, condition: Condition) -> None:
    if condition.params:
        model.check(condition.params)
    if condition.search:
        with under_key("search", "over"):
            model.check({name: span.at([0, 1]) for name, span in condition.search.over.items()})
            for name in model.structure(condition.search.over):
                raise InputError("is structural, so it cannot be searched.", (name,))


def _check_names(study: Study) -> None:
    experiment = study.experiment
    for index, test in enumerate(experiment.tests):
        with under_key("tests", index, "effect"):
            if not terms(test.effect):
                raise InputError("reads no measure.")
            for term in terms(test.effect).values():
                _check_term(study, term)
    for name, condition in experiment.conditions.items():
        if condition.search:
            with under_key("conditions", name, "search", "minimise"):
                _check_term(study, Term(name, None, condition.search.minimise))
    for index, panel in enumerate(experiment.figure):
        with under_key("figure", index):
            _check_panel(study, panel)


def _check_term(study: Study, term: Term) -> None:
    experiment = study.experiment
    if term.condition not in experiment.conditions:
        raise unknown("condition", term.condition, experiment.conditions)
    experiment.span(term.phase)
    model = study.models[term.condition]
    known = [*model.measures, *experiment.measures, *(regime.name for regime in model.regimes)]
    known += PRUNING_MEASURES if experiment.pruning else ()
    if term.measure not in known:
        raise unknown("measure", term.measure, known)


def _check_panel(study: Study, panel: Panel) -> None:
    conditions, is_map = panel.of or study.tested, len(panel.across) == 2
    if not panel.show or (is_map and len(panel.show) * len(conditions) != 1):
        raise InputError("name a measure in `show`. A map shows one, `of` one condition.")
    study.experiment.span(panel.phase)
    for condition in conditions:
        if condition not in study.models:
            raise unknown("condition", condition, study.models, ("of",))
        for measure in set(panel.show) - ({REGIME} if is_map else set()):
            _check_term(study, Term(condition, None, measure))
        for name, axis in panel.across.items():
            with under_key("across"):
                study.models[condition].check({name: values_along(axis)})


def _check_robustness(experiment: Experiment, model: Description) -> None:
    robustness = experiment.robustness
    for name, values in robustness.contexts.items():
        with under_key("robustness", "contexts"):
            model.check({name: values}, must_be_read=False)
    patterns = robustness.perturb + robustness.columns
    if robustness.perturbations and not any(fnmatch.filter(model.parameters, p) for p in patterns):
        problem = f"matches no parameter of {model.name}. Name some, or set perturbations to 0."
        raise InputError(problem, ("robustness", "perturb"))


def _check_pruning(experiment: Experiment, model: Description) -> None:
    if pruning := experiment.pruning:
        variables = program_for(model, {}).variables
        learned = {n: v for n, v in variables.items() if v.attrs.get("role") == "counts"}
        if pruning.counts not in learned:
            raise unknown("learned table", pruning.counts, learned, ("pruning", "counts"))
        axes = list(learned[pruning.counts].axes)[1:]
        if pruning.parent not in (parents := [axis.partition("_")[2] for axis in axes]):
            raise unknown("parent", pruning.parent, parents, ("pruning", "parent"))
