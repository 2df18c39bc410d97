# A(1) is learned. Attention has one habit for 250 steps, and the paper's from then on.
title: What an early habit of attention leaves in a learned likelihood
model: mental_action_learning
params: {early_steps: 250}
sweep:
  early_lapse: {from: 0, to: 0.6, points: 13}
  gain_focused: {from: 0.5, to: 4, points: 13, scale: log}
agents: 32 # in each cell
steps: 1000
burn_in: 500
seed: 0
