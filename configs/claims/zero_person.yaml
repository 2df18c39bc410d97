section: §4.6
claim: An accurate self-model lets model reduction prune the self.
design: >-
  The self is a slow hidden factor that the agent may learn to use as a cause of its lapses. The
  true cause is its own last reaction, which only the informed agent is shown. After each of ten
  sittings, Bayesian model reduction compares attention's dynamics with and without the self; 3 nats
  decide. The built case makes the unseen cause strong and persistent: contact changes rarely, the
  agent reacts for as long as it is unpleasant, and reacting takes most of its focus. The plain case
  is the MPE model with the same clear γA(2) of 16, where reactions are rare and brief.
amendments:
  - >-
    The first design had γA(2) = 4 and learned at every step. Its null control showed a fault: most
    agents kept the self with no unseen cause at all. The self's signal gave a second look at
    attention, and counts imputed with the table being learned reinforced themselves. Now γA(2) is 16
    and the table is updated after each sitting. Both were chosen on the null control alone.
  - >-
    The informed agent's table is twice as large, so dropping a useless self earns it more evidence,
    and under the null control it still pruned 7 points more often. The contrasts now also require
    that the uninformed agent keeps its self more often, which can only make them smaller.
model: mpe_self
params: {gamma_A2: 16}
agents: 128
steps: 4000
burn_in: 0
windows: 10
phases: {last: [10, 10]}
robustness: {perturbations: 32}
pruning: {counts: counts_B_attention, parent: self}
conditions:
  built_uninformed: &built
    capture: 0.8
    react_habit: 0.5
    gamma_G1: 32
    sense_accuracy: 0.98
    gain_distracted: 2
    gain_open: 1
    gain_expecting: 1
    pleasure: 0
    rest_neutral_to_pleasant: 0.001
    rest_neutral_to_unpleasant: 0.02
    rest_pleasant_to_neutral: 0.9
    rest_unpleasant_to_neutral: 0.001
    rest_unpleasant_to_pleasant: 0.001
    react_neutral_to_pleasant: 0.001
    react_neutral_to_unpleasant: 0.3
    react_pleasant_to_neutral: 0.9
    react_unpleasant_to_neutral: 0.03
    react_unpleasant_to_pleasant: 0.001
  built_informed: {<<: *built, model: mpe_self_informed}
  plain_uninformed: {}
  plain_informed: {model: mpe_self_informed}
tests:
  - says: In the built case, knowing the true cause gets the self pruned
    effect: >-
      min(built_informed.last.pruned - built_uninformed.last.pruned,
      built_uninformed.last.kept - built_informed.last.kept)
    unit: of the agents
    at_least: 0.05
    role: central
  - says: In the built case, informed agents prune the self
    effect: built_informed.last.pruned
    unit: of the agents
    at_least: 0.5
  - says: In the built case, uninformed agents keep it
    effect: built_uninformed.last.kept
    unit: of the agents
    at_least: 0.5
  - says: In the plain MPE model, knowing the true cause gets the self pruned
    effect: >-
      min(plain_informed.last.pruned - plain_uninformed.last.pruned,
      plain_uninformed.last.kept - plain_informed.last.kept)
    unit: of the agents
    at_least: 0.05
control:
  cut: Reacting takes no focus away, so there is no unseen cause to learn of.
  params: {capture: 0}
figure:
  - {show: pruning_evidence, of: [built_uninformed, built_informed], title: "Built case: evidence for pruning"}
  - {show: pruning_evidence, of: [plain_uninformed, plain_informed], title: "Plain case: evidence for pruning"}
  - {show: pruned, title: Share of agents that prune the self}
