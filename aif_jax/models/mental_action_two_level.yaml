# The sound agent with the tables of Sandved-Smith et al. (2021), Figure 10. Unlike the published
# one it observes its attention: a sound agent cannot plan for an outcome that it never gets.
extends: mental_action
name: mental_action_two_level
about: An agent that notices its mind has wandered, with no third level.

parameters:
  inner_accuracy: {default: 0.75}
  switch_habit: {default: 0.99}
  gamma_G: {default: 4}
  gamma_A3: null
  signal_gamma_A3: null
  awareness_accuracy: null
  awareness_change: null
  gain_high: null
  gain_low: null
  change_at: null

levels: {awareness: null}
links:
  - factor: attention
    sets: gamma_A
    of: sense
    gains: [gain_focused, gain_distracted]
    message: evidence
    shapes_process: true
process:
  factors: {meta_awareness: null}
  modalities: {felt_awareness: null}
measures: {distracted_when_high: null, distracted_when_low: null}
