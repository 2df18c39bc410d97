"""Which parameters explain the measures that the regimes are read from?

Usage: python scripts/what_matters.py FOLDER

Estimates Sobol indices over six parameters, and ranks them for each measure.
"""

import sys

import aif_jax as aif

PRECISION = {"from": 0.125, "to": 8, "scale": "log"}
CONFIG = {
    "title": "Sensitivity of the MPE model",
    "model": "mpe",
    "sample": {
        "method": "sensitivity",
        "points": 512,
        "ranges": {
            **dict.fromkeys(("gamma_A2", "gamma_C", "gamma_B", "gamma_A1"), PRECISION),
            "habit": {"from": 0.05, "to": 0.95},
            "capture": {"from": 0, "to": 1},
        },
    },
    "agents": 16,
    "steps": 400,
    "burn_in": 100,
    "store": "cells",
}


def main(folder: str) -> None:
    aif.sweep(CONFIG, folder)
    indices = aif.sobol_indices(folder)
    for measure in ("focus", "meta_awareness", "effort", "openness", "planning", "free_energy"):
        table = indices.sel(measure=measure, drop=True).to_dataframe()
        leading = table.nlargest(3, "total_order").filter(like="total_order")
        print(f"\n{measure}\n{leading.round(2).to_string()}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
