# The regime map when level 1 infers its own precisions, in a volatile world and in a steady one.
title: The MPE model with inferred precisions
model: mpe_inferred
sweep:
  gamma_A2: {from: 0.125, to: 8, points: 13, scale: log}
  gamma_B: {from: 0.125, to: 4, points: 11, scale: log}
  world_gamma_B: [0.25, 1, 2]
agents: 32 # in each cell
steps: 400
burn_in: 100
seed: 0
