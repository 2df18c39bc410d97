section: §3
claim: MPE changes behaviour in a go/no-go task.
design: >-
  The paper asks this and predicts no direction, so the test is two-sided. Level 1 is a go/no-go
  task: four signals in five are go, the habit is to press, and errors are disliked. Agents do it
  with ordinary precisions or with those of MPE.
model: mpe_go_no_go
conditions:
  ordinary: {}
  mpe: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
  only_high_A2: {gamma_A2: 4}
  only_low_B: {gamma_B: 0.125}
  only_low_C: {gamma_C: 0.125}
tests:
  - says: The rate of presses on no-go signals changes
    effect: abs(mpe.commission_errors - ordinary.commission_errors)
    at_least: 0.05
    role: central
  - says: MPE makes the agent less impulsive
    effect: ordinary.commission_errors - mpe.commission_errors
    unit: fewer presses for each no-go signal
    at_least: 0.05
    role: aside
  - says: MPE makes it miss no more go signals
    effect: mpe.omission_errors - ordinary.omission_errors
    at_most: 0.05
    role: aside
control:
  cut: Plans have no say in pressing, so no precision can reach behaviour.
  params: {gamma_G1: 0}
figure:
  - {show: commission_errors, of: &all [ordinary, mpe, only_high_A2, only_low_B, only_low_C]}
  - {show: omission_errors, of: *all}
