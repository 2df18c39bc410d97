# Sandved-Smith et al. (2021), Figure 7.
extends: mental_action_published_two_level
name: mental_action_published_passive
about: The published agent with its attention held focused, and then distracted.
imposed: attention
parameters:
  change_at: {default: 50, about: The last focused step.}
