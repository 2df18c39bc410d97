# Where in the space of precisions does the reference model show each regime?
title: Regimes of the MPE model
model: mpe
params: {habit: 0.6}
sweep:
  gamma_A2: {from: 0.125, to: 8, points: 16, scale: log}
  gamma_C: {from: 0.03125, to: 8, points: 16, scale: log}
  gamma_B: [0.125, 0.25, 0.5, 1, 2, 4]
agents: 32 # in each cell
steps: 400
burn_in: 100
seed: 0
