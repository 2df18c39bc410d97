# The response to a deviant grows with its rarity, and with attention.
title: The mismatch response in an oddball stream
model: oddball
sweep:
  deviant_rate: {from: 0.02, to: 0.5, points: 16, scale: log}
  gamma_A: {from: 0.125, to: 4, points: 16, scale: log}
agents: 32 # in each cell
steps: 3000
burn_in: 2000
seed: 0
