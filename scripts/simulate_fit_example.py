"""Write the simulated data that ship for the go/no-go tutorial, with their true parameters."""

import dataclasses
from pathlib import Path

import numpy as np

from aif_jax.analysis.fitting import simulation, study

FOLDER = Path(__file__).parents[1] / "configs" / "fit"
SEED = 1

checked = study.load("go_no_go_probes")
data, truth = simulation.from_prior(checked.main, participants=8, trials=600, seed=SEED)

# As in a real experiment, two participants stop early and some responses are lost.
data = dataclasses.replace(data, trials=np.array([600, 600, 450, 600, 600, 520, 600, 600]))
table = simulation.as_table(data, checked)
table.loc[np.random.default_rng(SEED).random(len(table)) < 0.01, "response"] = ""

table.to_csv(FOLDER / "go_no_go_probes_simulated.csv", index=False, lineterminator="\n")
truth.to_csv(FOLDER / "go_no_go_probes_truth.csv", float_format="%.3f", lineterminator="\n")
