# The same map at low gamma_B, as the sensory gate closes.
title: Closing the sensory gate of the MPE model
model: mpe
params: {habit: 0.6, gamma_B: 0.125}
sweep:
  gamma_A2: {from: 0.125, to: 8, points: 16, scale: log}
  gamma_C: {from: 0.03125, to: 8, points: 16, scale: log}
  sensory_gate: [1, 0.5, 0.25, 0.1, 0.02, 0]
agents: 32 # in each cell
steps: 400
burn_in: 100
seed: 0
