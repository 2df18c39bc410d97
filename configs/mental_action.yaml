# The three-level agent of Sandved-Smith et al. (2021), with sampled outcomes and sound tempering.
title: Meta-awareness, habit and distraction
model:
  extends: mental_action
  measures: {distracted_when_high: null, distracted_when_low: null}
params: {change_at: 1e9} # meta-awareness stays high; at gamma_A2 = 0.25 it is the paper's low
sweep:
  gamma_A2: {from: 0.125, to: 8, points: 19, scale: log}
  switch_habit: {from: 0.125, to: 2, points: 17, scale: log}
agents: 64 # in each cell
steps: 240
burn_in: 40
seed: 0
