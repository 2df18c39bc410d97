# The agent of Sandved-Smith et al. (2021), Figure 11, as its authors' notebook runs it.
# Meta-awareness drops after step 50, so the two halves of a run are meant to differ.
title: The published agent under other habits and lower meta-awareness
model: mental_action_published
sweep:
  gain_low: {from: 0.125, to: 2, points: 17, scale: log}
  switch_habit: {from: 0.125, to: 2, points: 17, scale: log}
agents: 128 # in each cell
steps: 100
seed: 0
