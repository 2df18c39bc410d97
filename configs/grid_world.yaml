# The goal pulls only once it is within the horizon. Each horizon compiles once.
title: Planning depth in a grid world
model: grid_world
sweep:
  slip: {from: 0, to: 0.6, points: 7}
  horizon: [1, 2, 3, 4]
agents: 16 # in each cell
steps: 120 # 10 episodes
seed: 0
