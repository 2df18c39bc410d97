"""From a config's name, file or data to a checked model and design."""

import contextlib
import dataclasses
import importlib.resources
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from aif_jax import models
from aif_jax.errors import InputError, Location, unknown
from aif_jax.generative import files
from aif_jax.generative.description import Description
from aif_jax.sweeps import cost, designs, overrides, store
from aif_jax.sweeps.config import Config

Source = str | Path | Mapping[str, Any]
"""A config file, a shipped config's name, a config as data, a sweep's folder, or a model."""

_CHECKED_AT_ONCE = 2**16
_MODEL_FILE_KEYS = {"kind", "extends", "levels", "parameters"}


@dataclasses.dataclass(frozen=True)
class Plan:
    """A config that can run."""

    config: Config
    model: Description
    design: designs.Design


def shipped() -> dict[str, Path]:
    """Return the configs that come with the package, by name."""
    folder = importlib.resources.files("aif_jax.configs")
    paths = sorted(Path(str(entry)) for entry in folder.iterdir())
    return {path.stem: path for path in paths if path.suffix == ".yaml"}


def load(
    source: Source, changes: Mapping[str, Any] | None = None, *, one_cell: bool = False
) -> Plan:
    """Read and check a config. With `one_cell`, what is still swept takes its middle value."""
    data, file = _read(source)
    changes = {key: _plain(value) for key, value in (changes or {}).items()}
    for key, value in changes.items():
        overrides.apply(data, key, value)
    with _blamed(file, changes):
        config = files.validated(Config, data)
        # A path typed on the command line starts from the working directory.
        model = _model(config, file.parent if file and "model" not in changes else Path())
        _check_names(config, model, changes)
        places = dict(config.places())
        config = _middle_cell(config, model) if one_cell else config
        cost.check_size(config, model)
        design = designs.build(config, model)
        _check_values(design, model, places)
    return Plan(config, model, design)


def _read(source: Source) -> tuple[dict[str, Any], Path | None]:
    if isinstance(source, Mapping):
        return _plain(source), None
    path, name = Path(source), str(source)
    if not path.is_file() and name in shipped():
        path = shipped()[name]
    elif not path.is_file() and name in models.names():
        return {"model": name}, None
    elif path.is_dir():
        stored = store.Store.open(path)
        settled = {"model": stored.header.model, "schedules": {}, "measures": {}}
        return stored.config.as_data() | settled, None
    elif not path.exists() and not path.suffix and len(path.parts) == 1:
        raise unknown("config", name, shipped())
    data = files.read_yaml(path)
    if not isinstance(data, dict):
        raise files.FileError("expected keys such as 'model: mpe'.", place=str(path))
    if "model" not in data and _MODEL_FILE_KEYS & set(data):
        return {"model": str(path.resolve())}, None
    return _plain(data), path


def _plain(value: Any) -> Any:
    """Copy data from a script or from aliased YAML into separate dictionaries and lists."""
    if isinstance(value, Description):
        return models.describe(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


@contextlib.contextmanager
def _blamed(file: Path | None, changes: Mapping[str, Any]) -> Iterator[None]:
    """Give an error its line in the file, unless an override put the fault there."""
    try:
        yield
    except InputError as error:
        keys = tuple(map(str, error.path))
        changed = [overrides.full_path(key, value) for key, value in changes.items()]
        changed += [(key,) for key in changes]
        if file is None or any(keys[: len(path)] == path for path in changed):
            raise
        with files.located(file):
            raise


@contextlib.contextmanager
def _under(*prefix: str) -> Iterator[None]:
    try:
        yield
    except files.FileError:
        raise
    except InputError as error:
        raise error if error.path[:1] == prefix[:1] else error.under(*prefix) from None


def _model(config: Config, folder: Path) -> Description:
    with _under("model"):
        model = named_model(config.model, folder)
    if config.schedules:
        with _under("schedules"):
            model = model.with_schedules(config.schedules)
    if config.measures or config.regimes is not None:
        regimes = model.regimes if config.regimes is None else config.regimes
        model = model.replace(measures=model.measures | config.measures, regimes=regimes)
    store.check_regime_names(model.regimes)
    return model


def named_model(given: Any, folder: Path) -> Description:
    """Return the model that a config's `model` key gives. A path starts from `folder`."""
    if isinstance(given, dict):
        return models.from_description(given)
    if not isinstance(given, str):
        raise InputError(f"expected a model's name, file or description, not {given!r}.")
    path = folder / Path(given).expanduser()
    if given in models.names() or not (path.suffix or path.is_file()):
        return models.builtin(given)
    if not path.is_file():
        raise InputError(
            f"there is no file {path}. A model's path starts from the config's folder."
        )
    return models.load(path)


def _check_names(config: Config, model: Description, changes: Mapping[str, Any]) -> None:
    for name, place in config.places():
        if name in changes and name not in model.parameters:
            raise unknown("key", name, [*Config.model_fields, *model.parameters], (name,))
        if name not in model.parameters:
            raise unknown("parameter", name, model.parameters, place)
    # These become the names of arrays, files and columns.
    taken = {*store.RESERVED, *(f"{name}_se" for name in model.measures)}
    swept = [(name, place) for name, place in config.places() if place[0] != "params"]
    for name, place in [*((name, ("measures", name)) for name in model.measures), *swept]:
        if not re.fullmatch(r"[^\W\d_][\w.-]{0,99}", name):
            raise InputError("start a name with a letter, and use letters, digits and _.", place)
        if name in taken:
            raise InputError(f"the results already use the name '{name}'. Rename it.", place)
        taken.add(name)


def _middle_cell(config: Config, model: Description) -> Config:
    """Fix the first case, and the middle of each range or list."""
    params = config.params | (config.cases[0].params if config.cases else {})
    for name, interval in (config.sample.ranges if config.sample else {}).items():
        middle = float(interval.at(0.5))
        params[name] = round(middle) if model.parameters[name].structural else middle
    for name, axis in config.sweep.items():
        if isinstance(axis, tuple):
            params[name] = axis[len(axis) // 2]
        else:
            params[name] = float(f"{axis.at(axis.points // 2 / (axis.points - 1)):.12g}")
    emptied = {"sweep": {}, "cases": (), "sample": None, "refine": None, "cluster": None}
    return config.model_copy(update={"params": params, **emptied})


def _check_values(design: designs.Design, model: Description, places: dict[str, Location]) -> None:
    config = design.config
    if config.refine:
        design = designs.build(config.model_copy(update={"refine": None}), model)
    try:
        for start in range(0, len(design), _CHECKED_AT_ONCE):
            part = {name: v[start : start + _CHECKED_AT_ONCE] for name, v in design.values.items()}
            model.check(config.params | part)
    except InputError as error:
        place = places.get(str(error.path[0])) if error.path else None
        if place and place[0] == "cases":
            place = ("cases", _first_refused_case(config, model, place), place[-1])
        raise (InputError(error.problem, place) if place else error) from None


def _first_refused_case(config: Config, model: Description, place: Location) -> str | int:
    for index, case in enumerate(config.cases):
        try:
            model.check(config.params | case.params)
        except InputError as error:
            if error.path[:1] == place[-1:]:
                return index
    return place[1]
