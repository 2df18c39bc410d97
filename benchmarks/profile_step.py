"""Where one tile's time goes: nanoseconds per agent-step on one core, by compiled operation.

    python benchmarks/profile_step.py tmaze mpe 7 --width 64 --top 15 --hlo step.txt

A name is a workload, "mpe", or the seed of a model of random shape.
"""

import argparse
import collections
import functools
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np

import aif_jax as aif
from aif_jax.batch import compiler, loops, runner
from aif_jax.bench import workloads
from aif_jax.bench.loops import mpe_precisions
from aif_jax.bench.timing import Job, seconds

STEPS = 100


def compiled_tile(name: str, width: int | None) -> tuple[Any, tuple[Any, ...]]:
    """Return the program that `simulate` runs on a tile, and its arguments."""
    if name == "mpe":
        model, precisions = aif.models.mpe(), mpe_precisions
    else:
        workload = workloads.draw(int(name)) if name.isdigit() else workloads.standard()[name]
        model, precisions = workload.model(), workloads.spread_precisions
    width = width or runner.tile_width(model, {}, 2**20)
    params = {key: value.astype(np.float32) for key, value in precisions(width).items()}
    agents = loops.Agents(params, np.arange(width, dtype=np.uint32), np.uint32(0))
    run = functools.partial(loops.sums, aif.Engine(model), runner.summed_entries(model))
    arguments = (agents, np.array([0, STEPS], np.int32))
    return compiler.jit(run, few_agents=width < compiler.VECTOR).lower(
        *arguments
    ).compile(), arguments


def time_by_operation(job: Job) -> collections.Counter[str]:
    spent: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            job.run()
        profile = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
    for line in (line for plane in profile.planes for line in plane.lines):
        for event in line.events:
            spent[event.name] += event.duration_ns / job.work  # type: ignore[assignment]
    return spent


def report(name: str, options: argparse.Namespace) -> None:
    started = time.perf_counter()
    program, arguments = compiled_tile(name, options.width)
    compiling, width = time.perf_counter() - started, len(arguments[0].index)
    job = Job(lambda: jax.block_until_ready(program(*arguments)), width * STEPS)
    each = 1e9 * seconds(job, 0.3) / job.work
    print(f"{name}: {each:.1f} ns at width {width}; compiled in {compiling:.2f} s")
    text = program.as_text()
    if options.hlo:
        options.hlo.write_text(text)
    if options.top:
        shapes = dict(re.findall(r"%(\S+) = (\w+\[[\d,]*\])", text))
        spent = time_by_operation(job).most_common()
        for operation, ns in [pair for pair in spent if pair[0] in shapes][: options.top]:
            print(f"{ns:10.1f}  {operation}  {shapes[operation]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="+")
    parser.add_argument("--width", type=int, help="agents in the tile")
    parser.add_argument("--top", type=int, default=0, help="operations to list")
    parser.add_argument("--hlo", type=Path, help="save the compiled HLO here")
    options = parser.parse_args()
    for name in options.names:
        report(name, options)
