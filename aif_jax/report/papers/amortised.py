"""The amortised agent's three ways to close the gap to the log evidence."""

from aif_jax.analysis.papers import amortised as experiments
from aif_jax.report.papers.pages import GREEN, Pages, curve


def draw(pages: Pages, agents: int, seed: int) -> None:
    gaps = experiments.gaps(agents, seed)
    for name, table in gaps._asdict().items():
        pages.table(name, table, headline=table is gaps.gap_to_world)
    title = "Learning, importance weights and refinement each close the gap"
    detail = (
        f"{agents:,} linear agents a line, in a linear-Gaussian world. Bands are 2 standard errors."
    )
    with pages.figure("bounds", (8.5, 3), title, detail) as figure:
        learning, weighing, refining = figure.subplots(1, 3)
        curve(learning, gaps.training["step"], gaps.training, "gap", color=GREEN)
        learning.set(title="A. Learning", xlabel="step of training", xscale="log")
        learning.set_ylabel("nats below the world's log evidence")
        for plot, table, x in (
            (weighing, gaps.importance, "samples"),
            (refining, gaps.refinement, "rounds"),
        ):
            for steps, rows in table.groupby("trained_for"):
                curve(plot, rows[x], rows, "gap", label=f"{steps:,} steps")
            plot.set(xlabel=x, yscale="log", ylim=(1e-5, None))
        weighing.set(title="B. Importance weights", ylabel="nats below its own log evidence")
        weighing.set_xscale("log", base=2)
        weighing.xaxis.set_major_formatter("{x:g}")
        refining.set(
            title="C. Refining the guess", ylim=weighing.get_ylim(), xticks=range(0, 21, 5)
        )
        refining.legend(title="trained for", loc="upper right")
