"""Check that a GPU gives the CPU's results, and time a sweep of a billion agent-steps on it.

    python scripts/check_gpu.py

It exits with 1 if a measure disagrees. For the GPU beside pymdp, run `aif-jax bench --device gpu`.
"""

import argparse
import math
import sys
import tempfile

import numpy as np

import aif_jax as aif

SETTINGS = (
    {"gamma_A2": 0.25, "gamma_C": 4, "gamma_B": 2},
    {"gamma_A2": 1, "gamma_C": 1, "gamma_B": 1},
    {"gamma_A2": 4, "gamma_C": 0.0625, "gamma_B": 0.25},
)
STEPS, BURN_IN = 400, 100
CELLS = 16 * 16 * 6
"""In mpe_regimes."""


def largest_difference(device: str, agents: int) -> tuple[float, str]:
    """Return the measure whose means differ most, in units of 4 standard errors + 1e-4."""
    found = []
    for params in SETTINGS:
        here, on_cpu = (
            aif.simulate(aif.models.mpe(), STEPS, agents, seed, BURN_IN, params, device=where)
            for seed, where in enumerate([device, "cpu"])
        )
        variance = here.var(ddof=1) / here.count() + on_cpu.var(ddof=1) / on_cpu.count()
        scaled = abs(here.mean() - on_cpu.mean()) / (4 * variance**0.5 + 1e-4)
        found += [
            (float(value.fillna(np.inf)), f"{name} at {params}") for name, value in scaled.items()
        ]
    return max(found)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--device", default="gpu", choices=["gpu", "cpu"])
    parser.add_argument("--agent-steps", type=float, default=1e9, help="of the timed sweep")
    options = parser.parse_args()

    difference, where = largest_difference(options.device, 1024)
    print(f"The measures {'agree with' if difference <= 1 else 'DIFFER from'} the CPU's.")
    print(f"The largest difference is {difference:.2f} of what sampling allows: {where}.")
    with tempfile.TemporaryDirectory() as folder:
        agents = math.ceil(options.agent_steps / (CELLS * STEPS))
        done = aif.sweep(
            "mpe_regimes", folder, {"agents": agents}, device=options.device, report=False
        )
    rate = done.agent_steps_simulated / done.seconds
    print(
        f"{done.agent_steps_simulated:,} agent-steps on {done.device} took {done.seconds:.1f} s "
        f"with compiling and storing: {rate:,.0f} a second."
    )
    return int(difference > 1)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except aif.InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
