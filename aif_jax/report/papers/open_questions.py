"""The answers to the two questions that Sandved-Smith et al. (2021) leave open."""

import numpy as np
import pandas as pd
import xarray as xr

from aif_jax.analysis.papers import open_questions as questions
from aif_jax.report import style
from aif_jax.report.papers.pages import BLUE, GREEN, RED, Pages, curve

_SHARES = {
    "aware": ("truly meta-aware", BLUE),
    "seems_aware": ("believes that it is", GREEN),
    "deluded": ("believes so wrongly", RED),
}


def draw(pages: Pages, agents: int, seed: int) -> None:
    table = pages.table("lock_in_shares", questions.lock_in(agents, seed))
    signs = table.filter(regex="variant|start_effect|stuck|verdict")
    pages.table("lock_in", signs, headline=True)
    _lock_in(pages, table, agents)
    curves = questions.learning_curves(agents, seed)
    pages.table("learning_bias", questions.learning_bias(curves), headline=True)
    pages.table("learning_curves", curves.to_dataframe().reset_index())
    _learning(pages, curves, agents)


def _lock_in(pages: Pages, table: pd.DataFrame, agents: int) -> None:
    title = "Does a free third level lock in?"
    detail = f"{agents:,} agents from each start, high and low, over the second half of the run."
    with pages.figure("lock_in", (6.5, 3.4), title, detail) as figure:
        plot, rows = figure.add_subplot(), np.arange(len(table))
        for index, (name, (label, colour)) in enumerate(_SHARES.items()):
            places = rows + 0.28 * (index - 1)
            bars = plot.barh(places, table[name], 0.28, color=colour, label=label)
            plot.bar_label(bars, fmt="%.2f", padding=2, size=6)
        plot.set_yticks(rows, table["variant"])
        plot.set(xlabel="share of time", xlim=(0, 1.07), ylim=(len(rows) - 0.5, -0.5))
        plot.secondary_yaxis("right").set_ticks(rows, table["verdict"])
        plot.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)


def _learning(pages: Pages, curves: xr.Dataset, agents: int) -> None:
    title = "Does an early habit of attention leave a mark on a learned likelihood?"
    detail = f"{agents:,} agents a line. Both habits become the same at the dotted line."
    with pages.figure("learning", (8, 2.8), title, detail) as figure:
        plots = figure.subplots(1, curves.sizes["variant"], sharey=True)
        for plot, variant in zip(plots, curves["variant"].values, strict=True):
            for early in curves["early"].values:
                line = curves.sel(variant=variant, early=early)
                curve(plot, curves["step"], line, "learned", label=f"{early} at first")
            plot.axvline(curves.attrs["early_steps"], color=style.FAINT, ls=":", lw=0.8)
            plot.set(title=variant, xlabel="step")
        plots[0].set_ylabel("learned accuracy of A(1)")
        plots[-1].legend(loc="upper right")
