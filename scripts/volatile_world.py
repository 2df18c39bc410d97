"""Do loose expectations lower free energy? It may depend on the world.

Usage: python scripts/volatile_world.py FOLDER

Runs tight and loose expectations as two sweeps over the world's stability. They share a seed, so
their difference is taken agent by agent.
"""

import sys
from pathlib import Path

import aif_jax as aif

CONFIG = {
    "model": "mpe",
    "params": {"gamma_A2": 4, "gamma_C": 0.125},
    "sweep": {"world_gamma_B": {"from": 0.0625, "to": 2, "points": 11, "scale": "log"}},
    "agents": 512,
    "steps": 400,
    "burn_in": 100,
}


def main(folder: Path) -> None:
    for name, precision in (("tight", 2), ("loose", 0.125)):
        aif.sweep(CONFIG, folder / name, {"gamma_B": precision, "title": f"{name} expectations"})
    difference = aif.compare(folder / "tight", folder / "loose", measures=["free_energy_1"])
    print("Level 1's free energy with loose expectations, less that with tight ones:")
    print(difference.to_dataframe().round(4).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
