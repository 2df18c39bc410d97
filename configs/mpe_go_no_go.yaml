# Errors in a go/no-go task across the precisions of the MPE model: see commission_errors.
title: Go/no-go across the precisions of MPE
model: mpe_go_no_go
params: {gamma_A2: 4}
sweep:
  gamma_B: {from: 0.125, to: 8, points: 13, scale: log}
  gamma_C: {from: 0.125, to: 8, points: 13, scale: log}
agents: 32 # in each cell
steps: 400
burn_in: 100
seed: 0
