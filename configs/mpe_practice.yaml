# Regime maps by amount of practice. Learning stops after `practice` sittings, and the two sittings
# that follow the fortieth are measured.
title: Regimes after practice
model: mpe_practice
params: {gamma_B: 0.125}
sweep:
  gamma_A2: {from: 0.25, to: 8, points: 11, scale: log}
  gamma_C: {from: 0.0625, to: 8, points: 15, scale: log}
  practice: [0, 2, 10, 40]
agents: 16 # in each cell
steps: 8400
burn_in: 8000
seed: 0
