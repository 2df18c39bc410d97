section: Appendix C
claim: The self-model keeps improving, and cessation is the limit of zero free energy.
design: >-
  The learners of the mastery experiment practise for 40 sittings. If the self-model keeps
  improving, level 2's free energy is still falling between sittings 11 to 20 and 31 to 40. If practice
  leads toward cessation, an absorbed learner's free energy ends near 0, taken as 0.05 nats. For
  comparison the figure shows a mind that hardly slips, seen through noiseless signals.
model: mpe_practice
params: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
agents: 128
steps: 8000
burn_in: 0
windows: 20
phases: {second_quarter: [6, 10], last_quarter: [16, 20], last: [19, 20]}
robustness: {perturbations: 32}
conditions:
  learner: {}
  absorbed: {sensory_gate: 0}
  stilled:
    sensory_gate: 0
    gamma_A3: 8
    lapse: 0.0002
    capture: 0.005
    slip_focused: 0.0001
    slip_distracted: 0.002
    fade_focused: 0.0001
    fade_distracted: 0.001
    believed_fade: 0.0002
tests:
  - says: The self-model is still improving late in practice
    effect: learner.second_quarter.free_energy_2 - learner.last_quarter.free_energy_2
    unit: nats
    at_least: 0.02
    role: central
  - says: In absorption, practice takes free energy near 0
    effect: absorbed.last.free_energy
    unit: nats
    at_most: 0.05
control:
  cut: Inner observations carry no information, so there is nothing to learn from.
  params: {inner_accuracy: 0.5}
figure:
  - {show: free_energy_2, of: &all [learner, absorbed, stilled]}
  - {show: free_energy, of: *all}
