"""Time a sweep beside simulating the same agents and keeping nothing, and give its peak memory.

Each runs in a new process with an empty compilation cache, so both include start-up and compiling.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

SIZES = {
    "main": {},
    "agents": {"agents": 2048},
    "million": {
        "gamma_A2.points": 100,
        "gamma_C.points": 100,
        "gamma_B": {"from": 0.125, "to": 4, "points": 100, "scale": "log"},
        "agents": 3,
    },
}


def simulate_only(size: str) -> None:
    import numpy as np

    from aif_jax.batch import runner
    from aif_jax.sweeps import plan

    checked = plan.load("mpe_regimes", SIZES[size])
    config, design = checked.config, checked.design
    settings = config.model_dump(include={"seed", "steps", "burn_in"})
    total = len(design) * config.agents
    for first in range(0, total, 2**17):
        cell, agent = np.divmod(np.arange(first, min(first + 2**17, total)), config.agents)
        params = config.params | {name: values[cell] for name, values in design.values.items()}
        runner.measure(checked.model, params, agent, windows=2, **settings)


def timed(*arguments: str) -> tuple[float, float]:
    """Return a Python command's seconds and peak memory in GiB."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": f"{scratch}/cache"}
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], cwd=scratch, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{arguments} failed")
        return time.perf_counter() - began, usage.ru_maxrss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("--simulate-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.simulate_only:
        return simulate_only(options.size)
    changes = [f"--set={key}={value}" for key, value in SIZES[options.size].items()]
    whole, memory = timed("-m", "aif_jax", "sweep", "mpe_regimes", "--out", "out", *changes)
    bare, _ = timed(__file__, options.size, "--simulate-only")
    print(f"Sweep {whole:.1f} s and {memory:.2f} GiB; simulating alone {bare:.1f} s.")
    print(f"Storing, classifying and plotting add {whole / bare - 1:.1%}.")


if __name__ == "__main__":
    main()
