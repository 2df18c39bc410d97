# The move from ordinary precisions to those of MPE. `aif-jax run mpe_onset` draws it over time.
title: Free energy lost during the onset of MPE
model: mpe_onset
sweep:
  final_gamma_A2: {from: 1, to: 8, points: 7, scale: log}
  final_gamma_B: {from: 0.0625, to: 2, points: 6, scale: log}
agents: 128 # in each cell
steps: 400
burn_in: 100
seed: 0
