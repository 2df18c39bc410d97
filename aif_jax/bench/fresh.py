"""What shows only in a new process: the time of a first call, and peak memory."""

import contextlib
import os
import subprocess
import sys
import time
from typing import NamedTuple

import jax
import psutil

from aif_jax.bench import loops, peer, workloads

_SAMPLING_SECONDS = 0.01


class FirstCall(NamedTuple):
    seconds: float
    """Tracing, compiling and running, with no cache. Imports and set-up are left out."""
    peak_bytes: int
    """Resident memory of the whole process."""


def first_call(model: str, side: str, agents: int, steps: int) -> FirstCall:
    """Run a workload, or "mpe", once in a new process. `side` is "aif-jax" or "pymdp"."""
    command = [sys.executable, "-m", __name__, model, side, str(agents), str(steps)]
    settings = os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"}
    child, peak = psutil.Popen(command, env=settings, stdout=subprocess.PIPE), 0
    with child:
        with contextlib.suppress(psutil.NoSuchProcess):
            while child.poll() is None:
                peak = max(peak, child.memory_info().rss)
                time.sleep(_SAMPLING_SECONDS)
        printed = child.stdout.read()
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return FirstCall(float(printed), peak)


def _time_one_call(model: str, side: str, agents: int, steps: int) -> float:
    jax.numpy.zeros(1).block_until_ready()  # start the backend, which both sides need alike
    if model == "mpe":
        run = loops.mpe_job(agents, steps).run
    else:
        workload, precisions = workloads.standard()[model], workloads.spread_precisions(agents)
        run = (
            peer.closed_loop(workload, precisions, steps)
            if side == "pymdp"
            else loops.ours(workload.model(), precisions, agents, steps).run
        )
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(_time_one_call(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])))
