# How soon an agent enters MPE by mental action alone, and how long it stays: see the measures
# entry_time and stay. Learning stops after `practice` sittings, and five more are measured.
title: Entering MPE by mental action alone
model: mpe_self_directed
sweep:
  practice: [0, 1, 2, 5, 10, 20, 40]
  gamma_C2: {from: 0.25, to: 16, points: 7, scale: log}
agents: 64 # in each cell
steps: 9000
burn_in: 8000
seed: 0
