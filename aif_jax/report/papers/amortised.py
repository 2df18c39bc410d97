"""The amortised agent's three ways to close the gap to the log evidence."""

import pandas as pd
from matplotlib.axes import Axes

from aif_jax.analysis.papers import amortised as experiments
from aif_jax.report.papers.pages import GREEN, Pages, curve


def draw(pages: Pages, agents: int, seed: int) -> None:
    gaps = experiments.gaps(agents, seed)
    for name, table in gaps._asdict().items():
        pages.table(name, table, headline=table is gaps.gap_to_world)
    title = "Three ways to close the gap between a bound and the log evidence"
    detail = f"{agents:,} linear agents a line. The bands are two standard errors."
    with pages.figure("bounds", (8.5, 3), title, detail) as figure:
        learning, weighing, refining = figure.subplots(1, 3)
        curve(learning, gaps.training["step"], gaps.training, "gap", color=GREEN)
        learning.set(title="A. Learning", xlabel="step of training", xscale="log")
        learning.set_ylabel("gap to the world's, nats")
        _by_training(weighing, gaps.importance, "samples")
        weighing.set_title("B. Importance weights")
        weighing.set_xscale("log", base=2)
        _by_training(refining, gaps.refinement, "rounds")
        refining.set(title="C. Refining the guess", xticks=range(0, 21, 5))
        refining.legend(title="trained for", loc="upper right", borderaxespad=0)
        for axis in (learning.xaxis, weighing.xaxis, weighing.yaxis, refining.yaxis):
            axis.set_major_formatter("{x:g}")


def _by_training(plot: Axes, table: pd.DataFrame, x: str) -> None:
    for steps, rows in table.groupby("trained_for"):
        curve(plot, rows[x], rows, "gap", label=f"{steps:,} steps")
    plot.set(xlabel=x, ylabel="gap to the agent's own, nats", yscale="log", ylim=(2e-5, 0.5))
