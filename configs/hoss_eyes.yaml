# The eyes are closed on half the trials, and the body says so more or less reliably.
title: Seeing with eyes that may be closed
model: hoss_eyes
params: {gamma: 10}
sweep:
  closed_precision: {from: 0.01, to: 1, points: 17, scale: log}
  cue_accuracy: {from: 0.5, to: 1, points: 11}
agents: 30 # subjects in each cell
steps: 600
seed: 0
