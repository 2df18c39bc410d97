"""Full traces of a few agents in one cell, stored and drawn."""

import dataclasses
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from aif_jax import models
from aif_jax.generative.description import Description, Measure
from aif_jax.report import timeline
from aif_jax.report.output import checked_formats
from aif_jax.sweeps import layout, plan
from aif_jax.sweeps.config import Config
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.work import Device

_FEW_AGENTS = 4
_MOST_DRAWN = 8


@dataclasses.dataclass(frozen=True)
class Run:
    traces: xr.Dataset
    device: str
    params: dict[str, float]
    """The cell that was run."""
    means: dict[str, float]
    """Each measure, over the agents and the steps after burn_in."""
    files: list[Path]


def run(
    config: plan.Source,
    out: str | Path,
    overrides: Mapping[str, Any] | None = None,
    *,
    device: Device = "auto",
    formats: Sequence[str] = ("png",),
) -> Run:
    """Trace the first few agents of one cell, and write traces.zarr and a time line for each.

    `overrides` pick the cell. A parameter that is still swept takes its middle value.
    """
    formats, checked = checked_formats(formats), plan.load(config, overrides, one_cell=True)
    from aif_jax.batch import devices
    from aif_jax.batch.simulation import simulate

    cell, model = checked.config, checked.model
    agents = cell.agents if "agents" in (overrides or {}) else min(cell.agents, _FEW_AGENTS)
    settings = {"agents": agents, **cell.model_dump(include={"steps", "seed", "params"})}
    traces = simulate(_with_divisors(model), **settings, trace=True, device=device)
    named = devices.describe(devices.select(device))
    record = {"config": json.dumps(settings | {"burn_in": cell.burn_in}, sort_keys=True)}
    record["model"] = json.dumps(models.describe(model))
    traces.attrs |= record | {"versions": json.dumps(layout.versions()), "device": named}
    folder = Folder(out)
    folder.claim_for(json.dumps(record))
    with folder.lock("report"), warnings.catch_warnings(action="ignore"):  # zarr, on its own spec
        traces.to_zarr(folder.path / "traces.zarr", mode="w")
        files = [folder.path / "traces.zarr", *_draw(traces, cell, folder.path, formats)]
    return Run(traces, named, cell.params, _means(traces, model, cell.burn_in), files)


def _draw(traces: xr.Dataset, cell: Config, folder: Path, formats: Sequence[str]) -> list[Path]:
    setting = ", ".join(f"{name} = {value:.4g}" for name, value in cell.params.items())
    files = []
    for agent in range(min(traces.sizes["agent"], _MOST_DRAWN)):
        stem = folder / (f"timeline_{agent}" if agent else "timeline")
        title = f"Agent {agent}: {setting}" if setting else f"Agent {agent}"
        files += timeline.draw(traces.isel(agent=agent), title, cell.burn_in, stem, formats)
    return files


def _with_divisors(model: Description) -> Description:
    """A ratio's trace holds only its numerator, so trace each divisor too, as `<name>_per`."""
    divisors = {
        f"{name}_per": Measure(value=measure.per, about=f"What {name} is divided by")
        for name, measure in model.measures.items()
        if measure.per is not None
    }
    return model.replace(measures=model.measures | divisors) if divisors else model


def _means(traces: xr.Dataset, model: Description, burn_in: int) -> dict[str, float]:
    measured, means = traces.isel(time=slice(burn_in, None)), {}
    for name, measure in model.measures.items():
        total, divisor = measured[name].sum("time", skipna=False), measured.sizes["time"]
        if measure.per is not None:
            divisor = measured[f"{name}_per"].sum("time").where(lambda count: count != 0)
        by_agent = total if measure.summed else total / divisor
        means[name] = float(by_agent.mean(skipna=measure.per is not None))
    return means
