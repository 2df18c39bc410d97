"""Arrays from the loops as labelled datasets."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from aif_jax.engine.program import Program, Variable
from aif_jax.errors import unknown
from aif_jax.generative.description import Description


def traced_variables(
    model: Description, program: Program, wanted: bool | Sequence[str]
) -> dict[str, Variable]:
    """Return the measures and the program's variables: all of them, or those that are named."""
    variables = {
        name: Variable(
            str(m.value), attrs={"role": "measure", "long_name": m.about or name, "units": m.unit}
        )
        for name, m in model.measures.items()
    }
    variables |= {name: v for name, v in program.variables.items() if name not in variables}
    if wanted is True:
        return variables
    names = [wanted] if isinstance(wanted, str) else list(wanted or ())
    for name in names:
        if name not in variables:
            raise unknown("variable", name, variables, ("trace",))
    return {name: variables[name] for name in names}


def floats_in(variables: Iterable[Variable]) -> int:
    """Return the numbers that these variables hold for one agent at one step."""
    return sum(math.prod(map(len, variable.axes.values())) for variable in variables)


def as_dataset(
    arrays: Mapping[str, NDArray[Any]],
    variables: Mapping[str, Variable],
    leading: Mapping[str, NDArray[Any]],
) -> xr.Dataset:
    """Label arrays of shape (*leading, *axes, agent), and put the agent first."""
    data, coords = {}, dict(leading)
    for name, variable in variables.items():
        if name in arrays:
            array = np.moveaxis(arrays[name], -1, 0)
            data[name] = (("agent", *leading, *variable.axes), array, dict(variable.attrs))
            coords |= {axis: np.asarray(labels) for axis, labels in variable.axes.items()}
            coords["agent"] = np.arange(len(array))
    return xr.Dataset(data, coords)
