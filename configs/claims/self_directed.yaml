supplement: true
section: §4.2.1, §4.3
claim: With practice, an agent enters MPE by its own mental action.
design: >-
  Every tonic precision is 1. Only the agent's states of mind, with gains of 8 and 1/8, bring the
  precisions of MPE, and only its mental actions move those states, γA(2) and the sensory gate. Each of
  40 sittings starts distracted, expecting, reactive and unaware. The agent has entered once it is
  focused, open, equanimous and aware together. A sitting's end cuts a wait or a stay short.
model: mpe_self_directed
agents: 128
steps: 8000
burn_in: 0
windows: 20
phases: {first: [1, 1], tenth: [5, 5], last: [19, 20]}
robustness: {perturbations: 32}
conditions:
  learner: {}
  no_learning: {practice: 0}
  wishes_to_withdraw: {wish_to_withdraw: 2}
tests:
  - says: Learners spend more time with the precisions of MPE
    effect: learner.last.settled - no_learning.last.settled
    unit: of the time
    at_least: 0.05
    role: central
  - says: They enter sooner
    effect: 1 - learner.last.entry_time / no_learning.last.entry_time
    unit: of the wait
    at_least: 0.1
  - says: They stay longer
    effect: learner.last.stay / no_learning.last.stay - 1
    unit: of a stay
    at_least: 0.1
    by_construction: It can hardly hold. In our tables mental action mends a slip, and never prevents one.
  - says: Their last four sittings as a whole meet the rules for MPE
    effect: learner.last.mpe_mode + learner.last.mpe_absorption
    unit: of the agents
    at_least: 0.5
  - {says: "Time to enter, without learning", effect: no_learning.last.entry_time, <<: &steps {unit: steps, role: aside}}
  - {says: "Time to enter, in sittings 1 and 2", effect: learner.first.entry_time, <<: *steps}
  - {says: "Time to enter, in sittings 9 and 10", effect: learner.tenth.entry_time, <<: *steps}
  - {says: "Time to enter, in sittings 37 to 40", effect: learner.last.entry_time, <<: *steps}
  - {says: "Length of a stay, without learning", effect: no_learning.last.stay, <<: *steps}
  - {says: "Length of a stay, in sittings 1 and 2", effect: learner.first.stay, <<: *steps}
  - {says: "Length of a stay, in sittings 9 and 10", effect: learner.tenth.stay, <<: *steps}
  - {says: "Length of a stay, in sittings 37 to 40", effect: learner.last.stay, <<: *steps}
control:
  cut: Plans have no say in mental action, so what is learned cannot be used.
  params: {gamma_G2: 0}
figure:
  - {show: entry_time, title: Time to enter MPE}
  - {show: stay}
  - {show: settled}
  - {show: effort}
  - {show: withdrawn, of: [learner, no_learning, wishes_to_withdraw]}
