# A habit of pressing wins unless the agent cares enough about errors.
title: Habit against preference in go/no-go
model: go_no_go
sweep:
  press_habit: {from: 0.5, to: 0.99, points: 15}
  gamma_C: {from: 0.125, to: 4, points: 16, scale: log}
agents: 32 # in each cell
steps: 400 # 200 trials
seed: 0
