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

import aif_jax as aif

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


def kill_repeatedly(out: Path, agents: int, kills: int, longest_wait: float) -> None:
    rng = random.Random(0)
    for number in range(kills):
        sent, workers = SIGNALS[number % 3], rng.choice((1, 1, 2))
        process = start(out, agents, workers)
        time.sleep(wait := rng.uniform(0.5, longest_wait))
        if process.poll() is not None:
            sys.exit(f"The sweep ended before kill {number + 1}: {process.communicate()[1]}")
        # A terminal sends Ctrl-C to the whole process group.
        (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        traceback = "Traceback" in process.communicate()[1]
        done = aif.status(out).chunks_done if (out / "results.zarr").exists() else 0
        print(
            f"{sent.name} after {wait:.1f} s with {workers} worker(s): {done} chunks done, "
            f"exit code {process.returncode}{', with a traceback' * traceback}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--agents", type=int, default=256, help="enough to outlast the kills")
    parser.add_argument("--longest-wait", type=float, default=6, help="seconds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        unbroken = finish(Path(scratch, "unbroken"), options.agents, 1)
        kill_repeatedly(
            Path(scratch, "killed"), options.agents, options.kills, options.longest_wait
        )
        verdicts = {
            name: same_bits(unbroken, finish(Path(scratch, name), options.agents, workers))
            for name, workers in (("killed", 1), ("2 workers", 2), ("3 workers", 3))
        }
    print("Equal to the unbroken run, bit for bit:", verdicts)
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
