# The masking experiment of Fleming (2020), across the observer's prior. One step is one trial.
title: Detection and ignition under masking
model: hoss
sweep:
  gamma: {from: 0.01, to: 100, points: 17, scale: log}
  p_present: {from: 0.3, to: 0.7, points: 17}
agents: 30 # subjects in each cell
steps: 600
seed: 0
