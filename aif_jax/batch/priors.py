"""`prior_counts`: the counts that learning starts from."""

from collections.abc import Mapping

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from aif_jax.batch import runner
from aif_jax.batch.arguments import checked_params
from aif_jax.batch.datasets import as_dataset
from aif_jax.engine.step import Engine
from aif_jax.engine.tables import Prepared, Tables
from aif_jax.engine.variables import counts_name
from aif_jax.errors import InputError
from aif_jax.generative.model import Model


def prior_counts(model: Model, params: Mapping[str, ArrayLike] | None = None) -> xr.Dataset:
    """Return each learned table's counts before the first step, labelled as `simulate` has them.

    A table is by `agent` only if a parameter that it reads is.
    """
    values, agents = checked_params(model, params, None)
    (structure, _), *others = model.by_structure(values, agents)
    if others:
        raise InputError("give one value of each structural parameter.", ("params",))
    engine = Engine(model.with_defaults(**structure))
    given = runner.traced_params(model, values, np.arange(agents))
    prepared = Prepared({name: value.reshape(-1) for name, value in given.items()}, {}, {})  # pyright: ignore[reportArgumentType]
    tables = Tables(engine.model, engine.wiring, prepared)
    found = {}
    for site, node in engine.wiring.nodes.items():
        if node.learning:
            name, counts = counts_name(site), np.asarray(tables.prior_counts(site))
            table = as_dataset({name: counts}, engine.variables, {})[name]
            found[name] = table.isel(agent=0, drop=True) if counts.shape[-1] == 1 else table
    return xr.Dataset(found)
