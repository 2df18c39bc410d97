"""From a config's name or file to a checked experiment and its models."""

import contextlib
import dataclasses
import functools
import importlib.resources
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aif_jax import models
from aif_jax.analysis.claims.design import Condition, Experiment, Panel
from aif_jax.analysis.regimes import Rules
from aif_jax.errors import InputError, unknown
from aif_jax.generative import expressions, files
from aif_jax.generative.description import Description, Entry
from aif_jax.generative.extension import extended
from aif_jax.sweeps.config import Axis, Range
from aif_jax.sweeps.plan import named_model

PRUNING_MEASURES = ("pruning_evidence", "pruned", "kept")
REGIME = "regime"

_QUICK_SHARE = 4
_QUICK_PERTURBATIONS = 8
_FEWEST_AGENTS = 16


class Term(NamedTuple):
    """One name in an effect."""

    condition: str
    phase: str | None
    measure: str


def terms(effect: Entry) -> dict[str, Term]:
    """Return the means that an effect reads, by their names."""
    found = {}
    for name in sorted(expressions.names(effect)):
        match name.split("."):
            case [condition, measure]:
                found[name] = Term(condition, None, measure)
            case [condition, phase, measure]:
                found[name] = Term(condition, phase, measure)
            case _:
                raise InputError(f"write '{name}' as condition.measure or condition.phase.measure.")
    return found


@dataclasses.dataclass(frozen=True)
class Study:
    """An experiment that can run."""

    experiment: Experiment
    models: dict[str, Description]
    """By condition."""
    variants: dict[str, Description]
    """The same with the variant's changes, if there is a variant."""

    @functools.cached_property
    def terms(self) -> list[Term]:
        return [term for test in self.experiment.tests for term in terms(test.effect).values()]

    @property
    def tested(self) -> list[str]:
        """The conditions that the tests read."""
        read = {term.condition for term in self.terms}
        return [name for name in self.experiment.conditions if name in read]

    def entries(self, model: Description) -> set[Entry]:
        """Return what must be summed at each step to give the measures that are read."""
        names = {term.measure for term in self.terms}
        names |= {name for panel in self.experiment.figure for name in panel.show}
        names |= {c.search.minimise for c in self.experiment.conditions.values() if c.search}
        rules = Rules(model.regimes)
        if not names.isdisjoint([REGIME, *rules.names]):
            names |= set(rules.measures)
        known = model.measures | self.experiment.measures
        read = [known[name] for name in names if name in known]
        return {entry for m in read for entry in (m.value, m.per) if entry is not None}


@functools.cache
def protocol() -> dict[str, Any]:
    """Return the order of the shipped experiments, and the defaults of any experiment."""
    return files.read_yaml(_packaged("aif_jax.configs", "claims/protocol"))


def shipped() -> dict[str, Path]:
    """Return the experiments that come with the package, by id."""
    names = protocol()["experiments"]
    return {name: _packaged("aif_jax.configs", f"claims/{name}") for name in names}


def _packaged(package: str, stem: str) -> Path:
    return Path(str(importlib.resources.files(package) / f"{stem}.yaml"))


def find(source: str | Path) -> Path:
    """Return the file of an experiment that is given by its path or its id."""
    path = Path(source)
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path
    if str(source) not in shipped():
        raise unknown("claim", source, shipped())
    return shipped()[str(source)]


def load(
    source: str | Path, changes: Mapping[str, Any] | None = None, quick: bool = False
) -> Study:
    """Read and check an experiment. `changes` are by dotted key, or by a parameter's name."""
    path = find(source)
    data = files.read_yaml(path)
    with files.located(path):
        data = _with_defaults(data, path.stem)
        study = _checked(data, path.parent, quick)
    for key, value in (changes or {}).items():
        data = _changed(data, _path_of(study.experiment, key), value)
    return _checked(data, path.parent, quick) if changes else study


def _with_defaults(data: Any, name: str) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise InputError("expected keys such as 'claim:' and 'tests:'.")
    defaults = protocol()["defaults"] | {"id": name}
    own = data.get("robustness", {})
    merged = defaults["robustness"] | own if isinstance(own, dict) else own
    return defaults | data | {"robustness": merged}


def _checked(data: dict[str, Any], folder: Path, quick: bool) -> Study:
    experiment = files.validated(Experiment, data)
    study = _with_models(_shortened(experiment) if quick else experiment, folder)
    _check_values(study)
    _check_names(study)
    return study


def _path_of(experiment: Experiment, key: str) -> list[str]:
    path = key.split(".")
    if path[0] in Experiment.model_fields:
        return path
    for name, condition in experiment.conditions.items():
        if key in condition.params:
            problem = f"a condition of {experiment.id} sets it. Use conditions.{name}.{key}."
            raise InputError(problem, (key,))
    return ["params", *path]


def _changed(data: Any, path: list[str], value: Any) -> Any:
    """Return a copy with one value set, since YAML aliases share their data."""
    if not path:
        return value
    key, *rest = path
    if isinstance(data, list) and key.isdecimal() and int(key) < len(data):
        return [_changed(x, rest, value) if i == int(key) else x for i, x in enumerate(data)]
    if not isinstance(data, dict):
        raise InputError(f"there is no '{'.'.join(path)}' to set. Lists count from 0.")
    return data | {key: _changed(data.get(key, {}), rest, value)}


def _shortened(experiment: Experiment) -> Experiment:
    perturbations = min(experiment.robustness.perturbations, _QUICK_PERTURBATIONS)
    fewer = {"variant": None, "perturbations": perturbations}
    return experiment.model_copy(
        update={
            "agents": max(experiment.agents // _QUICK_SHARE, _FEWEST_AGENTS),
            "robustness": experiment.robustness.model_copy(update=fewer),
        }
    )


@contextlib.contextmanager
def _at(*path: str | int, keep: bool = True) -> Iterator[None]:
    """Put errors under a key. Without `keep`, their own key goes into their text."""
    try:
        yield
    except files.FileError:
        raise
    except InputError as error:
        raise (error.under(*path) if keep else InputError(str(error), path)) from None


def _with_models(experiment: Experiment, folder: Path) -> Study:
    with _at("model"):
        shared = named_model(experiment.model, folder)
    found = {}
    for name, condition in experiment.conditions.items():
        with _at("conditions", name, "model"):
            own = condition.model
            found[name] = shared if own is None else named_model(own, folder)
    for model in set(found.values()) if experiment.measures else ():
        model.replace(measures=model.measures | experiment.measures)
    variant = experiment.robustness.variant
    with _at("robustness", "variant", keep=False):
        variants = {name: _varied(model, variant) for name, model in found.items() if variant}
    return Study(experiment, found, variants)


@functools.lru_cache(maxsize=64)
def _varied(model: Description, variant: str) -> Description:
    models.builtin(variant)
    changes = files.read_yaml(_packaged("aif_jax.models", variant))
    if changes.pop("extends", None) is None:
        raise InputError(f"'{variant}' is a whole model, not changes to another.")
    return models.from_description(extended(models.describe(model), changes))


def values_along(axis: Axis) -> np.ndarray:
    """Return the values that a parameter takes across a panel."""
    return axis.at(np.linspace(0, 1, axis.points)) if isinstance(axis, Range) else np.array(axis)


def _check_values(study: Study) -> None:
    experiment = study.experiment
    for model in set(study.models.values()):
        with _at("params"):
            model.check(experiment.params)
        with _at("control", "params"):
            model.check(experiment.control.params)
        for name, values in experiment.robustness.contexts.items():
            with _at("robustness", "contexts"):
                model.check({name: values}, must_be_read=False)
    for name, condition in experiment.conditions.items():
        with _at("conditions", name):
            _check_condition(study.models[name], condition)


def _check_condition(model: Description, condition: Condition) -> None:
    if condition.params:
        model.check(condition.params)
    if condition.search:
        with _at("search", "over"):
            model.check({name: span.at([0, 1]) for name, span in condition.search.over.items()})
            for name in model.structure(condition.search.over):
                raise InputError("is structural, so it cannot be searched.", (name,))


def _check_names(study: Study) -> None:
    experiment = study.experiment
    for index, test in enumerate(experiment.tests):
        with _at("tests", index, "effect"):
            if not terms(test.effect):
                raise InputError("reads no measure.")
            for term in terms(test.effect).values():
                _check_term(study, term)
    for name, condition in experiment.conditions.items():
        if condition.search:
            with _at("conditions", name, "search", "minimise"):
                _check_term(study, Term(name, None, condition.search.minimise))
    for index, panel in enumerate(experiment.figure):
        with _at("figure", index):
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
            with _at("across"):
                study.models[condition].check({name: values_along(axis)})
