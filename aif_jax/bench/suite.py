"""The benchmark's sections, and the rows that they give."""

import dataclasses
import importlib.metadata
import platform
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence

from aif_jax.batch import devices
from aif_jax.bench import features, fitting, fresh, loops, parts, peer, scaling, workloads
from aif_jax.bench.timing import Case, best_rate, seconds
from aif_jax.errors import unknown

BUDGET = 0.5
"""Seconds spent on repeats at each batch size."""


@dataclasses.dataclass(frozen=True)
class Row:
    """One measurement of ours, and of the baseline if there is one."""

    name: str
    shape: str
    unit: str
    ours: float
    agents: int | None = None
    baseline_name: str | None = None
    baseline: float | None = None
    baseline_agents: int | None = None
    ratio: float | None = None
    """Above 1 where we do better."""
    size: int | None = None
    """The value of what is being scaled."""


@dataclasses.dataclass(frozen=True)
class Section:
    title: str
    rows: Callable[[], Iterable[Row]]


def measured(cases: Iterable[Case], budget: float = BUDGET) -> Iterator[Row]:
    """Check that each case's two sides agree, and time them one after the other."""
    for case in cases:
        if case.check:
            case.check()
        row = Row(case.name, case.shape, f"{case.unit}/s", *best_rate(case.ours, budget))
        if case.baseline:
            rate, agents = best_rate(case.baseline, budget)
            row = dataclasses.replace(
                row,
                baseline_name=case.baseline.name,
                baseline=rate,
                baseline_agents=agents,
                ratio=row.ours / rate,
            )
        yield row


def _on_workloads(title: str, case: Callable[[workloads.Workload], Case]) -> Section:
    return Section(title, lambda: measured(map(case, workloads.standard().values())))


def _first_calls() -> Iterator[Row]:
    def quickest(name: str, side: str) -> float:
        return min(fresh.first_call(name, side, 1, loops.STEPS).seconds for _ in range(2))

    for name, workload in workloads.standard().items():
        ours = quickest(name, "aif-jax")
        if peer.version():
            theirs = quickest(name, "pymdp")
            yield Row(name, workload.shape, "s", ours, 1, "pymdp", theirs, 1, theirs / ours)
        else:
            yield Row(name, workload.shape, "s", ours, 1)
    yield Row("mpe", "3 levels", "s", quickest("mpe", "aif-jax"), 1)


def _peak_memory() -> Iterator[Row]:
    for agents, steps in ((256, 10**3), (256, 10**5), (10**6, 100)):
        peak = fresh.first_call("mpe", "aif-jax", agents, steps).peak_bytes
        yield Row("mpe", f"{steps:,} steps", "MiB", peak / 2**20, agents)


def _scaling() -> Iterator[Row]:
    for series in scaling.SERIES:
        for size in series.values:
            job = series.job(size)
            rate = job.work / seconds(job, BUDGET / 2)
            yield Row(series.axis, series.setting, f"{loops.UNIT}/s", rate, size=size)


SECTIONS = {
    "loops": _on_workloads("Closed loops", loops.closed_loop),
    "mpe": Section("The MPE model", lambda: measured([loops.mpe_beside_numpy()])),
    "inference": _on_workloads("Message passing alone", parts.message_passing),
    "planning": _on_workloads("Planning alone", parts.planning),
    "features": Section("Learning, smoothing and search", lambda: measured(features.cases())),
    "fitting": Section("Likelihood and gradient", lambda: measured(fitting.cases())),
    "single": _on_workloads("One agent", loops.one_agent),
    "first-call": Section("First call, with no cache", _first_calls),
    "memory": Section("Peak memory", _peak_memory),
    "scaling": Section("Scaling", _scaling),
}
DEFAULT = ("loops", "mpe")


def choose(names: Sequence[str]) -> dict[str, Section]:
    """Return the sections of these names. "all" stands for every one."""
    asked = [part.strip().lower() for name in names for part in name.split(",")]
    for name in asked:
        if name not in (*SECTIONS, "all"):
            raise unknown("section", name, (*SECTIONS, "all"), ("section",))
    return {name: SECTIONS[name] for name in (SECTIONS if "all" in asked else asked)}


def geometric_mean(rows: Iterable[Row]) -> float | None:
    """Return the geometric mean of the ratios, if there are several."""
    ratios = [row.ratio for row in rows if row.ratio]
    return statistics.geometric_mean(ratios) if len(ratios) > 1 else None


def machine() -> dict[str, str | None]:
    """Say what the figures were measured on."""
    return {
        "device": devices.describe(devices.select()),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in ("aif-jax", "jax", "numpy")},
        "pymdp": peer.version(),
    }
