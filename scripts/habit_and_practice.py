"""How strong a habit of settling does each regime need?

Usage: python scripts/habit_and_practice.py FOLDER

Sweeps the habit from a novice's to an adept's, then doubles the agents until few cells are in
doubt. Each extension simulates only the new agents.
"""

import sys

import pandas as pd

import aif_jax as aif

CONFIG = {
    "title": "From a novice's habit to an adept's",
    "model": "mpe",
    "params": {"gamma_B": 0.125},
    "sweep": {
        "gamma_A2": {"from": 0.125, "to": 8, "points": 13, "scale": "log"},
        "gamma_C": {"from": 0.03125, "to": 8, "points": 13, "scale": "log"},
        "habit": [0.09, 0.2, 0.3, 0.4, 0.6, 0.9],
    },
    "steps": 400,
    "burn_in": 100,
}


def main(folder: str) -> None:
    try:
        stored = aif.open_results(folder, measures=["focus"]).sizes["agent"]
    except aif.InputError:  # nothing to resume
        stored = 16
    for agents in (count for count in (16, 32, 64, 128, 256) if count >= stored):
        aif.sweep(CONFIG, folder, {"agents": agents}, extend=True, report=False)
        summary = aif.summarise(folder)
        doubtful = float((summary["confidence"] < 0.95).mean())
        print(f"{agents} agents a cell: {doubtful:.1%} of the cells are in doubt")
        if doubtful < 0.05:
            break
    aif.write_report(folder)
    cells = summary["regime"].to_dataframe().reset_index()
    print(pd.crosstab(cells["habit"], cells["regime"], normalize="index").round(2))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
