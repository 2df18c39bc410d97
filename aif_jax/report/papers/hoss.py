"""Figures 3 to 5 of Fleming (2020), and the awareness state with open or closed eyes."""

from typing import Any

import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from aif_jax.analysis.papers import hoss as experiments
from aif_jax.report import style
from aif_jax.report.papers.pages import BLUE, GREEN, ORANGE, RED, Pages, curve

_DIVERGENCES = {"kl_content": "content", "kl_awareness": "awareness"}
_REPORTS = {"unseen": BLUE, "seen": RED}
_THRESHOLD = "The white line divides unseen (lower left) from seen."
_MASKING_HEADLINE = r"gamma|hit_rate|kl_.*seen(_se)?$"


def draw(pages: Pages, agents: int, seed: int) -> None:
    grid = experiments.feature_map()
    updates = pages.table("updates", experiments.updates_by_report(grid), headline=True)
    masking = pages.table("masking_in_full", experiments.masking(agents, seed))
    pages.table("masking", masking.filter(regex=_MASKING_HEADLINE), headline=True)
    _state_spaces(pages)
    _beliefs(pages, grid)
    _ignition(pages, grid, updates, masking, agents)
    _eyes(pages, pages.table("eyes", experiments.eyes()))


def _state_spaces(pages: Pages) -> None:
    title = "A flat and a higher-order state space (Fleming 2020, Figure 3)"
    detail = "Circles lie 1 and 2 standard deviations out. On the line, P(present | x) is 0.5."
    with pages.figure("figure_3", (6, 3.6), title, detail) as figure:
        flat, nested = figure.subplots(1, 2)
        labels = ("w1", "w2", "absent")
        for plot, colours in ((flat, (RED, GREEN, BLUE)), (nested, (RED, RED, BLUE))):
            for (x, y), label, colour in zip(experiments.FAR_MEANS, labels, colours, strict=True):
                for radius in (1, 2):
                    plot.add_patch(Circle((x, y), radius, color=colour, alpha=0.2, lw=0))
                plot.text(x, y, label, ha="center", va="center")
            plot.set(xlim=(0, 10), ylim=(0, 10), xlabel="x1", ylabel="x2", aspect=1)
        seen = experiments.feature_map(experiments.FAR_MEANS, 10)["seen"]
        nested.contour(seen["x1"], seen["x2"], seen, [0.5], colors=style.INK, linewidths=0.8)
        nested.text(9.7, 9.7, "present", color=RED, ha="right", va="top", weight="bold")
        flat.set_title("A. Three classes side by side")
        nested.set_title("B. Contents nested under presence")


def _beliefs(pages: Pages, grid: xr.Dataset) -> None:
    title = "Awareness and confidence come apart (Fleming 2020, Figure 4)"
    with pages.figure("figure_4", (6.5, 3.2), title, _THRESHOLD) as figure:
        left, right = figure.subplots(1, 2)
        _map(left, grid, "present", "A. P(present | x)")
        _map(right, grid, "confidence", "B. Confidence in the content")


def _ignition(
    pages: Pages, grid: xr.Dataset, updates: pd.DataFrame, masking: pd.DataFrame, subjects: int
) -> None:
    title = "How far beliefs move on seen and unseen trials (Fleming 2020, Figure 5)"
    detail = f"{_THRESHOLD} C has {subjects:,} subjects; its dashed lines weigh every trial alike."
    with pages.figure("figure_5", (8, 5.2), title, detail) as figure:
        above, below = figure.subfigures(2, squeeze=False)[:, 0]
        plots = above.subplots(1, 4, width_ratios=[3, 1, 3, 1]).reshape(2, 2)
        for letter, (image, bars), name in zip("AB", plots, _DIVERGENCES, strict=True):
            _map(image, grid, name, f"{letter}. KL of {_DIVERGENCES[name]}, nats")
            bars.bar(updates["report"], updates[name], color=list(_REPORTS.values()))
            bars.set(title="mean", ylim=(0, 1.05 * updates["kl_content"].max()))
        _masking(below.subplots(1, 3), masking)


def _masking(plots: Any, table: pd.DataFrame) -> None:
    gamma, (rates, *updates) = table["gamma"], plots
    curve(rates, gamma, table, "hit_rate", label="a stimulus", color=GREEN, marker=".")
    curve(rates, gamma, table, "false_alarm_rate", label="a blank", color=ORANGE, marker=".")
    rates.set(title="C. Masking: share reported seen", ylim=(0, 1))
    for plot, (name, subject) in zip(updates, _DIVERGENCES.items(), strict=True):
        for report, colour in reversed(_REPORTS.items()):
            curve(plot, gamma, table, f"{name}_{report}", label=report, color=colour, marker=".")
            plot.plot(gamma, table[f"{name}_{report}_pooled"], color=colour, ls="--", lw=0.7)
        plot.set(
            title=f"KL of {subject}, nats", ylim=(0, 1.05 * table["kl_content_seen_pooled"].max())
        )
    for plot in plots:
        plot.set_xlabel("γ (time to the mask)")
        plot.legend(loc="upper left")


def _eyes(pages: Pages, table: pd.DataFrame) -> None:
    title = "The same activity, with open and with closed eyes"
    closed = experiments.CLOSED_PRECISION
    detail = f"Closed eyes multiply the precision by {closed:g}. In C the sample is w1's mean."
    with pages.figure("eyes", (8.5, 3), title, detail) as figure:
        *maps, joint = figure.subplots(1, 3)
        for plot, label, p_open in zip(maps, ("A. Open", "B. Closed"), (1, 0), strict=True):
            grid = experiments.feature_map(p_open=p_open, closed_precision=closed)
            _map(plot, grid, "present", f"{label}: P(present | x)", vmin=0.25, vmax=0.75)
        for name in table.columns[1:]:
            look: dict[str, Any] = {
                "color": RED if "present" in name else BLUE,
                "ls": "-" if "open" in name else ":",
            }
            look["lw"] = 3 if name == "closed_absent" else 1.2  # it lies under closed_present
            joint.plot(table["p_open"], table[name], label=name.replace("_", ", "), **look)
        joint.set(title="C. The two-dimensional state", xlabel="P(open), as the body reports")
        joint.set(ylabel="belief", ylim=(0, 0.75))
        joint.legend(ncols=2, loc="upper center", fontsize=6.5, columnspacing=0.8, borderaxespad=0)


def _map(plot: Axes, grid: xr.Dataset, name: str, title: str, **limits: Any) -> None:
    top = float(grid["x1"][-1])
    image = plot.imshow(grid[name], origin="lower", extent=(0, top, 0, top), **limits)
    if (grid["seen"] > 0.5).any():
        plot.contour(grid["x1"], grid["x2"], grid["seen"], [0.5], colors="white", linewidths=1)
    plot.figure.colorbar(image, cax=plot.inset_axes((1.04, 0, 0.05, 1)))
    plot.set(title=title, xlabel="x1", ylabel="x2", xticks=[0, 1, 2], yticks=[0, 1, 2])
