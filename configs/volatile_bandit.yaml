# The faster the arms swap, the faster it pays to forget.
title: Forgetting in a volatile bandit
model: volatile_bandit
sweep:
  volatility: {from: 0.002, to: 0.2, points: 13, scale: log}
  forgetting: {from: 0.002, to: 1, points: 16, scale: log}
agents: 32 # in each cell
steps: 3000
burn_in: 1500
seed: 0
