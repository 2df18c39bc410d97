"""Figures 7, 10 and 11 of Sandved-Smith et al. (2021): the published agent beside the sound one."""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from aif_jax.analysis.papers import mental_action as experiments
from aif_jax.report import style
from aif_jax.report.papers.pages import BLUE, GREEN, RED, Pages

_TITLES = {
    7: "Attention is held focused, then distracted",
    10: "The agent notices that its mind has wandered, and refocuses",
    11: "Meta-awareness is held high, then low",
}
_VERSIONS = {"published": "As published", "sound": "Sound"}
_SHADE = "#E4E4E4"
_PERIODS = {"all": None, "high": "high meta-awareness", "low": "low meta-awareness"}


def draw(pages: Pages, agents: int, seed: int) -> None:
    for number in _TITLES:
        traces = experiments.traces(number, agents, seed)
        _figure(pages, number, traces)
        if number == 7:
            pages.table("perception", experiments.perception(traces), headline=True)
    pages.table("distraction", experiments.distraction(agents, seed), headline=True)


def _figure(pages: Pages, number: int, traces: Mapping[str, xr.Dataset]) -> None:
    factors = ["stimulus", "attention", "meta_awareness"][: list(_TITLES).index(number) + 1]
    heights = [0.8] * len(factors) + [1.2] * (1 if number == 7 else 2)
    title = f"{_TITLES[number]} (Sandved-Smith et al. 2021, Figure {number})"
    detail = "Blue is the first agent's belief. Grey marks the steps on which that state is true."
    detail += " Triangles are its switches." * (number != 7)
    with pages.figure(f"figure_{number}", (8, 1 + 1.15 * sum(heights)), title, detail) as figure:
        grid = figure.subplots(len(heights), 2, sharey="row", height_ratios=heights)
        for plots, (version, trace) in zip(grid.T, traces.items(), strict=True):
            plots[0].set_title(_VERSIONS[version], weight="bold")
            _column(plots, number, factors, trace)
        for plot in grid[:, 1]:
            plot.set_ylabel("")


def _column(plots: Sequence[Axes], number: int, factors: list[str], trace: xr.Dataset) -> None:
    first, crowd = trace.isel(agent=0), plots[len(factors)]
    for plot, factor in zip(plots, factors, strict=False):
        _belief(plot, first, factor)
    if number == 7:
        _perception(crowd, trace)
    else:
        switches = np.flatnonzero(first["action"].values[:, 0])
        plots[1].plot(switches, np.full(len(switches), 1.1), "v", color=GREEN, ms=2.5, mew=0)
        plots[1].set_ylim(0, 1.17)
        distracted = trace["state_attention"].values == 1
        crowd.plot(distracted.mean(0), color=RED)
        crowd.set_ylabel("share distracted")
        _dwell(plots[-1], distracted, experiments.periods(number))
    crowd.set(xlabel="step", ylim=(0, 1))
    crowd.set_title(f"All {trace.sizes['agent']:,} agents", loc="left")
    for plot in plots[: len(factors) + 1]:
        plot.set_xlim(-0.5, experiments.STEPS - 0.5)
        if number != 10:
            plot.axvline(experiments.HALVES[1].start - 0.5, color=style.FAINT, ls=":", lw=0.8)


def _belief(plot: Axes, trace: xr.Dataset, factor: str) -> None:
    """Show the belief in a factor's second state: deviant, distracted or low."""
    belief = trace[f"belief_{factor}"].isel({f"states_{factor}": 1})
    edges = np.arange(experiments.STEPS + 1) - 0.5
    plot.stairs(trace[f"state_{factor}"].values, edges, fill=True, color=_SHADE)
    plot.plot(belief, color=BLUE, lw=1)
    label = f"{factor.replace('_', '-')}:\n{belief[f'states_{factor}'].item()}"
    plot.set(ylabel=label, ylim=(0, 1), yticks=[0, 0.5, 1], xticklabels=[])


def _perception(plot: Axes, trace: xr.Dataset) -> None:
    belief = trace["belief_stimulus"].sel(states_stimulus="deviant").values
    plot.plot(belief.mean(0), color=RED, label="mean")
    low, high = np.quantile(belief, [0.05, 0.95], axis=0)
    plot.fill_between(trace["time"], low, high, color=RED, alpha=0.2, lw=0, label="middle 90%")
    plot.set_ylabel("belief in a deviant")
    plot.legend(loc="upper right", ncols=2, borderaxespad=0, columnspacing=1, handlelength=1)


def _dwell(plot: Axes, distracted: np.ndarray, periods: Mapping[str, slice]) -> None:
    width = 0.8 / len(periods)
    for index, (period, steps) in enumerate(periods.items()):
        lengths = experiments.spell_lengths(distracted[:, steps])
        shares = np.bincount(lengths)[1:] / len(lengths)
        places = np.arange(1, len(shares) + 1) + width * (index + 0.5) - 0.4
        label = ", ".join(filter(None, [_PERIODS[period], f"mean {lengths.mean():.2f}"]))
        plot.bar(places, shares, width, color=(BLUE, RED)[index], label=label)
    plot.set(xlabel="length of a distraction, steps", ylabel="share")
    plot.set_xlim(0.3, 20.7 if len(periods) > 1 else 10.7)
    plot.xaxis.set_major_locator(MaxNLocator(integer=True))
    plot.legend(loc="upper right" if len(periods) > 1 else "best")
