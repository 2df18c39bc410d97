"""A whole sweep: simulate, classify and plot."""

import dataclasses
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aif_jax.report.output import checked_formats
from aif_jax.report.progress import shown
from aif_jax.sweeps import plan, work
from aif_jax.sweeps.errors import SweepError
from aif_jax.sweeps.progress import Progress
from aif_jax.sweeps.session import Options, Session

if TYPE_CHECKING:
    from aif_jax.report.writing import Report


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What one call of `sweep` did."""

    folder: Path
    device: str
    complete: bool
    """False while other shards, or jobs that were not waited for, have chunks to do."""
    agent_steps_simulated: int
    seconds: float
    report: "Report | None"


def sweep(
    config: plan.Source,
    out: str | Path,
    overrides: Mapping[str, Any] | None = None,
    *,
    workers: int = 1,
    shard: tuple[int, int] | None = None,
    device: work.Device = "auto",
    extend: bool = False,
    wait: bool = True,
    report: bool = True,
    formats: Sequence[str] = ("png",),
    progress: bool | Progress = True,
) -> Outcome:
    """Run a sweep into the folder `out`, or do what it still lacks, and write its report.

    `config` is a file, a shipped config's name, or a dictionary. `overrides` are as for `--set`,
    and the other arguments are the options of `aif-jax sweep`.
    """
    began, formats = time.perf_counter(), checked_formats(formats)
    checked, options = plan.load(config, overrides), Options(workers, shard, device, extend, wait)
    session, written = Session(checked, Path(out), options, shown(progress)), None
    with session.opened():
        session.fill()
        if checked.config.refine:
            from aif_jax.analysis.refinement import refine

            refine(session, checked.config.refine.levels)
        shared = shard is not None or not wait
        complete = not (shared and work.unfinished(session.store, session.store.chunks))
        if complete and report:
            written = _report(out, formats)
    seconds = time.perf_counter() - began
    return Outcome(Path(out), session.header.device, complete, session.simulated, seconds, written)


def _report(out: str | Path, formats: Sequence[str]) -> "Report":
    # Imported late, so that bad input is refused before the plotting libraries load.
    from aif_jax.report.writing import write_report

    try:
        return write_report(out, formats=formats)
    except OSError as error:
        raise SweepError(f"cannot write the report in {out}: {error.strerror or error}") from error
