"""From a config's name or file to a checked experiment and its models."""

import functools
import importlib.resources
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aif_jax import models
from aif_jax.analysis.claims.checks import check, under_key
from aif_jax.analysis.claims.design import Experiment
from aif_jax.analysis.claims.study import Study
from aif_jax.errors import InputError, unknown
from aif_jax.generative import files
from aif_jax.generative.description import Description
from aif_jax.generative.extension import extended
from aif_jax.sweeps.plan import named_model

_QUICK_SHARE = 4
_QUICK_PERTURBATIONS = 8
_FEWEST_AGENTS = 16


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
    check(study)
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


def _with_models(experiment: Experiment, folder: Path) -> Study:
    with under_key("model"):
        shared = named_model(experiment.model, folder)
    found = {}
    for name, condition in experiment.conditions.items():
        with under_key("conditions", name, "model"):
            own = condition.model
            found[name] = shared if own is None else named_model(own, folder)
    for model in set(found.values()) if experiment.measures else ():
        model.replace(measures=model.measures | experiment.measures)
    variant = experiment.robustness.variant
    with under_key("robustness", "variant", keep=False):
        variants = {name: _varied(model, variant) for name, model in found.items() if variant}
    return Study(experiment, found, variants)


@functools.lru_cache(maxsize=64)
def _varied(model: Description, variant: str) -> Description:
    models.builtin(variant)
    changes = files.read_yaml(_packaged("aif_jax.models", variant))
    if (base := changes.pop("extends", None)) is None:
        raise InputError(f"'{variant}' is a whole model, not changes to another.")
    if not set(models.builtin(base).parameters) <= set(model.parameters):
        raise InputError(
            f"'{variant}' changes {base}, which {model.name} does not extend. Use null."
        )
    return models.from_description(extended(models.describe(model), changes))
