# The sound agent in the setting of Sandved-Smith et al. (2021), Figure 7. Its actions move nothing.
extends: mental_action_two_level
name: mental_action_passive
about: The sound agent with its attention held focused, and then distracted.

parameters:
  change_at: {default: 50, min: 0, about: The last focused step.}

process:
  factors:
    attention:
      B: [step + 1 <= change_at, step + 1 > change_at]
