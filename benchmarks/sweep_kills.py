"""Kill a sweep at random moments, resume it each time, and compare it with an unbroken run."""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import xarray as xr

SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def start(out: Path, agents: int, workers: int) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "aif_jax", "sweep", "mpe_regimes", "--out", str(out)]
    command += ["--set", f"agents={agents}", "--set", "chunk_cells=8", "--workers", str(workers)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, **quiet, text=True, process_group=0)


def finish(out: Path, agents: int, workers: int) -> Path:
    process = start(out, agents, workers)
    errors = process.communicate()[1]
    if process.returncode:
        sys.exit(errors)
    return out


def same_bits(first: Path, second: Path) -> bool:
    a, b = (xr.open_zarr(folder / "results.zarr") for folder in (first, second))
    tables = [(folder / "summary.csv").read_bytes() for folder in (first, second)]
    arrays = all(a[name].values.tobytes() == b[name].values.tobytes() for name in a.data_vars)
    return arrays and tables[0] == tables[1]


def chunks_done(out: Path) -> int:
    return len(list(out.glob("results.zarr/statistics/c/0/0/*[0-9]")))


def kill_repeatedly(out: Path, agents: int, kills: int) -> None:
    """A third of the kills fall in the first seconds, and the rest while chunks are written."""
    rng = random.Random(0)
    for number in range(kills):
        sent, workers = SIGNALS[number % 3], rng.choice((1, 1, 2))
        before, began, process = chunks_done(out), time.monotonic(), start(out, agents, workers)
        early = rng.random() < 1 / 3
        while not early and chunks_done(out) == before and process.poll() is None:
            time.sleep(0.02)
        time.sleep(rng.uniform(0.5, 4) if early else rng.uniform(0, 0.4))
        wait = time.monotonic() - began
        if process.poll() is not None:
            sys.exit(f"The sweep ended before kill {number + 1}: {process.communicate()[1]}")
        # A terminal sends Ctrl-C to the whole process group.
        (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        traceback = ", with a traceback" * ("Traceback" in process.communicate()[1])
        print(
            f"{sent.name} after {wait:.1f} s with {workers} worker(s): "
            f"{chunks_done(out)} chunks done, exit code {process.returncode}{traceback}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--agents", type=int, default=256, help="enough to outlast the kills")
    options = parser.parse_args()
    # A background job ignores Ctrl-C, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch:
        unbroken = finish(Path(scratch, "unbroken"), options.agents, 1)
        kill_repeatedly(Path(scratch, "killed"), options.agents, options.kills)
        verdicts = {
            name: same_bits(unbroken, finish(Path(scratch, name), options.agents, workers))
            for name, workers in (("killed", 1), ("2 workers", 2), ("3 workers", 3))
        }
    print("Equal to the unbroken run, bit for bit:", verdicts)
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
