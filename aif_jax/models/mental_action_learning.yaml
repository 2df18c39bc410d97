# An open question of Sandved-Smith et al. (2021): A(1) is learned while attention wanders.
# The stimulus moves as the agent believes, so that any bias comes from attention alone.
extends: mental_action
name: mental_action_learning
about: The sound agent, learning its likelihood through an early and a late habit of attention.

parameters:
  deviant_every: null
  change_at: {default: 1e9}
  early_steps: {default: 1000, min: 0, about: The length of the early period.}
  early_lapse: {default: 0.2, min: 0, max: 1, about: Focus is lost in the early period.}
  late_lapse: {default: 0.2, min: 0, max: 1, about: Focus is lost after it.}
  lapse: {default: early_lapse if step < early_steps else late_lapse}
  first_counts: {default: 20, min: 0, about: The counts in each column of A(1) at the start.}
  forgetting: {default: 0, min: 0, max: 1, about: The share of the learned counts lost at each step.}

levels:
  perception:
    modalities:
      sense:
        learn_A: {confidence: first_counts, forgetting: forgetting}

process:
  factors:
    stimulus: null

measures:
  distracted_when_high: null
  distracted_when_low: null
  certainty:
    value: max(belief.stimulus.standard, belief.stimulus.deviant)
    about: Belief in the stimulus that seems likelier
  overconfidence:
    value: >
      max(belief.stimulus.standard, belief.stimulus.deviant)
      - ((belief.stimulus.standard > 0.5) == true.stimulus.standard)
    about: That belief, less how often it is right

regimes:
  - {name: overconfident, when: overconfidence > 0.02}
  - {name: underconfident, when: overconfidence < -0.02}
  - {name: calibrated}
