"""The numbers behind each panel of an experiment's figure."""

import dataclasses
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float

from aif_jax.analysis.claims import settings
from aif_jax.analysis.claims.design import Panel
from aif_jax.analysis.claims.lab import Lab
from aif_jax.analysis.claims.samples import RESAMPLES, Sample, with_interval
from aif_jax.analysis.claims.search import measured
from aif_jax.analysis.claims.study import REGIME, Study, values_along

_SHARE_FOR_A_POINT = {1: 4, 2: 8}
"""Of the experiment's agents, along a curve and on a map."""
_FEWEST_AGENTS = 4


@dataclasses.dataclass(frozen=True)
class Plot:
    """A panel and its data."""

    panel: Panel
    series: dict[tuple[str, str], Float[np.ndarray, "3 *point"]]
    """Means and their intervals by condition and measure. A map of regimes holds their codes."""


def plots_for(lab: Lab, study: Study, reference: Mapping[str, Sample]) -> list[Plot]:
    """Simulate what the figure needs beyond the conditions that were tested."""
    known: dict[tuple[str, tuple], Sample] = {
        (name, ()): sample for name, sample in reference.items()
    }
    plots = []
    for panel in study.experiment.figure:
        across, conditions = tuple(panel.across.items()), panel.of or study.tested
        new = [name for name in conditions if (name, across) not in known]
        cells = [(name, _spread(study, name, panel)) for name in new]
        for name, (_, sample) in zip(new, measured(lab, study.experiment, cells), strict=True):
            known[name, across] = sample
        series = {
            (name, measure): _series(study, panel, known[name, across], measure)
            for name in conditions
            for measure in panel.show
        }
        plots.append(Plot(panel, series))
    return plots


def is_over_time(study: Study, panel: Panel) -> bool:
    return study.experiment.windows > 1 and not panel.across and panel.phase is None


def _spread(study: Study, condition: str, panel: Panel) -> settings.Cell:
    cell = settings.cell_for(study, condition, settings.REFERENCE)
    if not panel.across:
        return cell
    grids = np.meshgrid(*map(values_along, panel.across.values()), indexing="ij")
    agents = max(len(cell.streams) // _SHARE_FOR_A_POINT[len(grids)], _FEWEST_AGENTS)
    swept = {name: grid[..., None] for name, grid in zip(panel.across, grids, strict=True)}
    streams = np.broadcast_to(cell.streams[:agents], (*grids[0].shape, agents))
    return dataclasses.replace(cell, params={**cell.params, **swept}, streams=streams)


def _series(study: Study, panel: Panel, sample: Sample, measure: str) -> np.ndarray:
    span = study.experiment.span(panel.phase)
    if measure == REGIME:
        return np.stack([sample.regimes(span)] * 3)
    if not is_over_time(study, panel):
        return with_interval(sample.mean(measure, span, RESAMPLES))
    windows = range(study.experiment.windows)
    return with_interval(
        np.stack([sample.mean(measure, slice(w, w + 1), RESAMPLES) for w in windows])
    )
