"""From a fit's config to checked models, priors and columns."""

import contextlib
import copy
import dataclasses
import importlib.resources
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from aif_jax import models
from aif_jax.analysis.fitting import layout
from aif_jax.analysis.fitting.config import MAX_PARAMETERS, Alternative, Column, Config
from aif_jax.analysis.fitting.priors import Prior, Space
from aif_jax.errors import InputError, unknown
from aif_jax.generative import expressions, files
from aif_jax.generative.description import Description
from aif_jax.generative.model import Model
from aif_jax.generative.quantities import PREVIOUS, needs_true_states
from aif_jax.sweeps import plan

Source = str | Path | Mapping[str, Any]
"""A config file, a shipped config's name, or a config as data."""


@dataclasses.dataclass(frozen=True, eq=False)
class Candidate:
    """One model of the data. Its fixed parameters are the model's defaults."""

    name: str
    model: Model
    priors: Mapping[str, Prior]
    space: Space
    layout: layout.Layout

    def symbol(self, parameter: str) -> str:
        return self.model.parameters[parameter].symbol or parameter

    @property
    def states_read(self) -> set[str]:
        """The true states that a link or a report reads, by their names in a record."""
        read = [name.removeprefix(PREVIOUS) for name in self.model.reads if needs_true_states(name)]
        linked = [link.factor for link in self.model.links if link.source == "true_state"]
        return {f"state_{factor}" for factor in (*linked, *(name.split(".")[1] for name in read))}


@dataclasses.dataclass(frozen=True, eq=False)
class Study:
    config: Config
    candidates: tuple[Candidate, ...]
    """The config's own model, then its alternatives."""

    @property
    def main(self) -> Candidate:
        return self.candidates[0]

    def as_data(self) -> dict[str, Any]:
        """Return the config and its models as JSON data."""
        data = self.config.model_dump(mode="json", exclude_none=True)
        return {
            "config": data,
            "models": {c.name: models.describe(c.model) for c in self.candidates},
        }


def find(source: str | Path, suffix: str, kind: str) -> Path:
    """Return a file's path, or that of the shipped example with this name."""
    folder = Path(str(importlib.resources.files("aif_jax.configs"))) / "fit"
    shipped = {path.stem: path for path in sorted(folder.glob(f"*{suffix}"))}
    path = Path(source)
    if not path.is_file() and str(source) in shipped:
        return shipped[str(source)]
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise unknown(kind, source, shipped)
    return path


def load(source: Source, changes: Mapping[str, Any] | None = None) -> Study:
    """Read and check a config. `changes` sets keys such as "design.trials"."""
    file = None if isinstance(source, Mapping) else find(source, ".yaml", "fit config")
    data = _plain(files.read_yaml(file) if file else source)
    for key, value in (changes or {}).items():
        _change(data, key, _plain(value))
        _release(data, key if value is not None else "")
    with files.located(file) if file and not changes else contextlib.nullcontext():
        config = files.validated(Config, data)
        folder = file.parent if file else Path()
        for name in config.params.keys() & config.fit.keys():
            raise InputError("it is also under `fit`. Keep one.", ("params", name))
        main = _candidate(
            config.name, config.model, config.params, config.fit, config.columns, folder
        )
        others = [_alternative(name, config, main, folder) for name in config.alternatives]
    return Study(config, (main, *others))


def _plain(value: Any) -> Any:
    if isinstance(value, Description):
        return models.describe(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return str(value) if isinstance(value, Path) else copy.deepcopy(value)


def _change(data: Any, key: str, value: Any) -> None:
    """Set one dotted key. Null removes it."""
    *owners, last = key.split(".")
    for part in (*owners, None):
        if not isinstance(data, dict):
            raise InputError(f"cannot set {key}: what should hold it has no keys.")
        if part is not None:
            data[part] = data.get(part) or {}
            data = data[part]
    if value is not None:
        data[last] = value
    elif data.pop(last, None) is None:
        raise unknown("key", last, map(str, data), tuple(owners))


def _release(data: dict[str, Any], key: str) -> None:
    """A parameter that is fixed by a change is no longer fitted, and the other way round."""
    section, _, name = key.partition(".")
    other = data.get({"params": "fit", "fit": "params"}.get(section, ""))
    released = isinstance(other, dict) and other.pop(name, None) is not None
    if released and isinstance(named := data.get("identifiable"), list):
        data["identifiable"] = [own for own in named if own != name]


def _alternative(name: str, config: Config, main: Candidate, folder: Path) -> Candidate:
    """Another model keeps those fixed values and priors for which it has a parameter."""
    own: Alternative = config.alternatives[name]
    try:
        for both in own.params.keys() & own.fit.keys():
            raise InputError("it is also under `fit`. Keep one.", ("params", both))
        for column in own.columns.keys() - config.columns.keys():
            raise unknown("column", column, config.columns, ("columns", column))
        model = own.model or config.model
        kept = _model(model, folder).parameters.keys() - {*own.params, *own.fit}
        params = {n: value for n, value in config.params.items() if n in kept} | own.params
        priors = {n: prior for n, prior in config.fit.items() if n in kept} | own.fit
        found = _candidate(name, model, params, priors, config.columns | own.columns, folder)
        for ours, theirs in zip(found.layout.fields, main.layout.fields, strict=True):
            if (ours.labels, ours.blank) != (theirs.labels, theirs.blank):
                listed = ", ".join(theirs.labels)
                raise InputError(f"the column '{ours.name}' must keep its labels: {listed}.")
    except files.FileError:
        raise
    except InputError as error:
        raise error.under("alternatives", name) from None
    return found


def _model(given: Any, folder: Path) -> Model:
    try:
        model = plan.named_model(given, folder)
    except files.FileError:
        raise
    except InputError as error:
        raise error.under("model") from None
    if not isinstance(model, Model):
        raise InputError("only a model made of `levels` can be fitted.", ("model",))
    return model


def _candidate(
    name: str,
    given: Any,
    params: Mapping[str, float],
    priors: Mapping[str, Prior],
    columns: Mapping[str, Column],
    folder: Path,
) -> Candidate:
    model = _with_reports(_model(given, folder), columns)
    if not 1 <= len(priors) <= MAX_PARAMETERS:
        raise InputError(f"give priors for 1 to {MAX_PARAMETERS} parameters.", ("fit",))
    space = Space({parameter: _quantiles(model, parameter, priors) for parameter in priors})
    _check_values(model, params, space)
    model = model.with_defaults(**params)
    length = model.trial_length or 1
    for parameter in model.sources(expressions.names(length)) & priors.keys():
        raise InputError("sets the length of a trial, so it cannot be fitted.", ("fit", parameter))
    steps = int(expressions.evaluate(length, model.resolve({})))
    return Candidate(name, model, priors, space, layout.resolved(columns, model.wiring(), steps))


def _with_reports(model: Model, columns: Mapping[str, Column]) -> Model:
    """Make the probes the model's only measures, which checks the names that they read."""
    reading = {
        name: {f"report_{index}_{k}": {"value": w} for k, w in enumerate(column.weights.values())}
        for index, (name, column) in enumerate(columns.items())
    }
    measures = {key: measure for own in reading.values() for key, measure in own.items()}
    try:
        return model.replace(measures=measures, regimes=())
    except InputError as error:
        name = next(n for n, own in reading.items() if own.keys() & set(error.path))
        raise InputError(error.problem, ("columns", name, columns[name].kind)) from None


def _quantiles(model: Model, name: str, priors: Mapping[str, Prior]) -> Any:
    try:
        if name not in model.parameters:
            raise unknown("parameter", name, model.parameters)
        if model.parameters[name].structural:
            raise InputError("is a whole number. Compare its values under `alternatives`.")
        return priors[name].quantiles(model.parameters[name])
    except InputError as error:
        raise error.under("fit", name) from None


def _check_values(model: Model, params: Mapping[str, float], space: Space) -> None:
    """Check the model at both ends of each prior, and at random corners of their box."""
    axes = np.eye(len(space))
    corners = np.random.default_rng(0).choice([-1, 1], (64, len(space)))
    for scores in (0 * axes, 7 * np.vstack([axes, -axes, corners])):
        try:
            model.check({**params, **space.values(scores)})
        except InputError as error:
            if len(error.path) == 1:
                section = "fit" if error.path[0] in space.quantiles else "params"
                raise error.under(section) from None
            if not scores.any():
                raise error.under("model") from None
            problem = "the priors reach values that the model refuses. Give them min and max."
            raise InputError(f"{problem} ({error})", ("fit",)) from None
