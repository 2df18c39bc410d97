# Each agent learns a linear-Gaussian world of its own. One step is one step of training.
title: How tight an amortised agent's bound becomes
model: amortised
sweep:
  learning_rate: {from: 0.001, to: 0.3, points: 6, scale: log}
  noise: [0.125, 0.25, 0.5, 1, 2]
agents: 8 # in each cell
steps: 1000
burn_in: 800
seed: 0
