# A cue is worth a move only if it is reliable and a loss hurts.
title: When a cue is worth a move
model: t_maze
sweep:
  cue_validity: {from: 0.5, to: 1, points: 21}
  loss: {from: -8, to: 0, points: 17}
agents: 32 # in each cell
steps: 60 # 20 trials
seed: 0
