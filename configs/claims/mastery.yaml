section: §4.2.1
claim: Learning one's own dynamics lowers free energy and opens the way to MPE.
design: >-
  Novices do not know what any mental action does, and rarely take one. They are given the tonic
  precisions of MPE, and 40 sittings of 200 steps. Learners update level 2's likelihoods, dynamics
  and habits; the others do not. The last four sittings are compared.
amendments:
  - >-
    The aside on most learners was added. A few agents meet the rules for MPE by chance over four
    sittings, so the central statement can hold while the maps show hardly any MPE. An aside has no
    say in the verdict.
model: mpe_practice
params: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
agents: 128
steps: 8000
burn_in: 0
windows: 20
phases: {first: [1, 1], tenth: [5, 5], last: [19, 20]}
robustness: {perturbations: 32}
conditions:
  learner: {}
  no_learning: {practice: 0}
  senses_only: {learns_dynamics: 0, learns_habit: 0}
  dynamics_only: {learns_senses: 0, learns_habit: 0}
tests:
  - says: Learners end with lower free energy
    effect: no_learning.last.free_energy - learner.last.free_energy
    unit: nats
    at_least: 0.02
    role: central
  - says: More learners end in MPE
    effect: learner.last.mpe_mode - no_learning.last.mpe_mode
    unit: of the agents
    at_least: 0.05
    role: central
  - says: Most learners end in MPE
    effect: learner.last.mpe_mode
    unit: of the agents
    at_least: 0.5
    role: aside
  - says: Learners end more focused
    effect: learner.last.focus - no_learning.last.focus
    unit: of the time
    at_least: 0.05
    role: aside
control:
  cut: Inner observations carry no information, so there is nothing to learn from.
  params: {inner_accuracy: 0.5}
figure:
  - {show: free_energy, of: &all [learner, no_learning, senses_only, dynamics_only]}
  - {show: focus, of: *all}
  - {show: mpe_mode, of: *all}
  - &map
    show: regime
    of: learner
    phase: first
    title: Sittings 1 and 2
    across:
      gamma_A2: {from: 0.25, to: 8, points: 6, scale: log}
      gamma_C: {from: 0.0625, to: 8, points: 8, scale: log}
  - {<<: *map, phase: tenth, title: Sittings 9 and 10}
  - {<<: *map, phase: last, title: Sittings 37 to 40}
