# Sandved-Smith et al. (2021), Figure 11. With `imposed: null`, meta-awareness drifts freely.
extends: mental_action_published_two_level
name: mental_action_published
about: The published agent with three levels, its meta-awareness held high and then low.
depth: 3
imposed: meta_awareness

parameters:
  inner_accuracy: {default: 0.65}
  switch_habit: {default: 0.5}
  gamma_G: {default: 2}
  take_logarithm: {default: 1}
  gain_high: 2
  gain_low: 0.5
  awareness_accuracy: 0.9
  awareness_change: {default: 0.1, about: How often meta-awareness is expected to change.}
  awareness_weight: {default: 0.1, about: The weight of level 3's own observation.}
  change_at: {default: 50, about: The last step of high meta-awareness.}

measures:
  distracted_when_high:
    value: true.attention.distracted and true.meta_awareness.high
    per: true.meta_awareness.high
    about: Share of time distracted under high meta-awareness
  distracted_when_low:
    value: true.attention.distracted and true.meta_awareness.low
    per: true.meta_awareness.low
    about: Share of time distracted under low meta-awareness
