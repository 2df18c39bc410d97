# Level 3 has its own policies. How flattering must its self-observation be to delude it?
title: A free third level, and a flattering sense of itself
model: mental_action_free
sweep:
  flattery: {from: 0, to: 1, points: 21}
  awareness_return: {from: 0, to: 0.2, points: 11}
agents: 32 # in each cell
steps: 600
burn_in: 200
seed: 0
