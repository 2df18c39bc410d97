# Sandved-Smith et al. (2021), Figure 10, as the authors' notebook runs it: see docs/mental-action.md.
kind: mental_action_published
name: mental_action_published_two_level
about: The published agent that notices its mind has wandered, and refocuses.

parameters:
  sense_accuracy: 0.75
  inner_accuracy: 0.75
  stimulus_change: {default: 0.2, about: How often the agent expects the stimulus to change.}
  deviant_every: {default: 20, about: Steps from one deviant to the next.}
  lapse: {default: 0.2, about: Focus is lost.}
  gain_focused: 2
  gain_distracted: 0.5
  preference: {default: 2, about: "C is plus this for seeming focused, and minus this otherwise."}
  stay_habit: 0.99
  switch_habit: 0.99
  gamma_G: {default: 4, symbol: γG}
  take_logarithm: {default: 0, about: "1 tempers A(1) as softmax(γ ln A), and 0 as softmax(A ** γ)."}
  charge_weight: {default: 1, about: 0 silences the evidence that rises from level 1.}

measures:
  distracted: {value: true.attention.distracted, about: Share of time truly distracted}
  mind_wandering:
    value: true.attention.distracted and belief.attention.focused > 0.5
    about: Share of time distracted without knowing it
  dwell:
    value: true.attention.distracted
    per: true.attention.distracted and previous.true.attention.focused
    unit: steps
    about: Mean length of a distraction
  switching: {value: action.mental.switch, about: Share of mental actions that switch}
  insight: {value: accuracy.attention, about: Belief in the true state of attention}
  perception: {value: accuracy.stimulus, about: Belief in the true stimulus}

regimes:
  - {name: mostly_distracted, when: distracted > 0.5}
  - {name: often_distracted, when: distracted > 0.3}
  - {name: mostly_focused}
