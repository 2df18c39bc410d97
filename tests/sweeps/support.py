"""A small model to sweep, and ways to run and inspect sweeps."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import xarray as xr

import aif_jax as aif
from aif_jax.generative.description import Description
from aif_jax.sweeps import designs, moments
from aif_jax.sweeps.config import Config
from aif_jax.sweeps.store import Header, Store

TOY = Path(__file__).with_name("toy.yaml")
GRID = {
    "model": str(TOY),
    "sweep": {"x": {"from": 0, "to": 1, "points": 5}, "y": [0, 0.3, 0.6]},
    "agents": 8,
    "steps": 24,
    "burn_in": 4,
    "chunk_cells": 4,
}

_cache = tempfile.TemporaryDirectory()
atexit.register(_cache.cleanup)
ENVIRONMENT = os.environ | {"JAX_COMPILATION_CACHE_DIR": _cache.name}


def swept(out, config=GRID, changes=None, **options):
    """Sweep in this process, by default without the report."""
    return aif.sweep(config, out, changes, **{"report": False, "progress": False} | options)


def saved(folder, config):
    path = Path(folder) / "config.yaml"
    path.write_text(json.dumps(config, indent=1))
    return path


def started(*arguments, environment=ENVIRONMENT, **options):
    """Start the command line in a process of its own."""
    command = [sys.executable, "-m", "aif_jax", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, **pipes, text=True, env=environment, **options)


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def finished_chunks(folder):
    paths = Path(folder, "results.zarr/statistics/c/0/0").glob("*")
    return {int(path.name): path.stat().st_mtime_ns for path in paths if path.name.isdecimal()}


def assert_same_bits(first, second, leave_out=()):
    a, b = (xr.open_zarr(Path(f, "results.zarr")).drop_vars(leave_out) for f in (first, second))
    xr.testing.assert_equal(a, b)
    for name in a.data_vars:
        assert np.nan_to_num(a[name].values).tobytes() == np.nan_to_num(b[name].values).tobytes()


def handmade(folder, values, regimes=(), drift=None, ratios=(), **settings):
    """Store given values, by (cell, agent), as a sweep of x = 0, 1, 2..."""
    cells, agents = next(iter(values.values())).shape
    given = {"model": "handmade", "sweep": {"x": list(range(cells))}, "agents": agents}
    config = Config.model_validate(given | settings)
    measures = {name: {"value": 0, "per": 1 if name in ratios else None} for name in values}
    outline = Description(parameters={"x": 0}, measures=measures, regimes=regimes)
    header = Header(
        config=config.as_data(),
        model={},
        outline=outline.model_dump(mode="json"),
        versions={"aif-jax": "0", "jax": "0"},
        device="none",
        dtype="float32",
        tile=1,
        chunk_cells=max(1, cells // 2),
    )
    store = Store.create(Path(folder, "results.zarr"), header, designs.build(config, outline))
    for chunk in store.chunks:
        block = store.blank(chunk)
        for index, (name, held) in enumerate(values.items()):
            moved = np.zeros_like(held) if drift is None else drift
            parts = held[block.cells].T, moved[block.cells].T
            block.statistics[:, index] = moments.of(*parts, ratio=name in ratios)
        block.by_agent = {name: values[name][block.cells] for name in block.by_agent}
        store.write(block)
    return folder
