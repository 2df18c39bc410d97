# The three-level agent of Sandved-Smith et al. (2021), with sampled outcomes and sound tempering.
# Meta-awareness drops after step 50, so the two halves of a run are meant to differ.
title: Meta-awareness, habit and distraction
model: mental_action
sweep:
  gamma_A2: {from: 0.125, to: 8, points: 19, scale: log}
  switch_habit: {from: 0.125, to: 2, points: 17, scale: log}
agents: 128 # in each cell
steps: 100
seed: 0
