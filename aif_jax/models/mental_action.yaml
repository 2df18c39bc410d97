# The three-level agent of Sandved-Smith et al. (2021) on the general engine. The tables are the
# paper's. Outcomes are sampled and every use of a table is tempered: see docs/mental-action.md.
name: mental_action
about: An agent that notices its mind has wandered, its meta-awareness held high and then low.

parameters:
  gamma_A1: {default: 1, min: 0, symbol: γA(1), about: Sensory precision.}
  gamma_A2: {default: 1, min: 0, symbol: γA(2), about: The precision with which attention is observed.}
  gamma_A3: {default: 1, min: 0, symbol: γA(3), about: The precision with which meta-awareness is observed.}
  signal_gamma_A1: {default: gamma_A1, min: 0, about: How sharp the senses really are.}
  signal_gamma_A2: {default: gamma_A2, min: 0, about: How sharp the sense of attention really is.}
  signal_gamma_A3: {default: gamma_A3, min: 0, about: How sharp the sense of meta-awareness really is.}
  gamma_G: {default: 2, min: 0, symbol: γG}
  action_precision:
    default: 1e6
    min: 0
    about: "1 draws an action from the policy posterior. A large value takes the best, as the paper does."
  sense_accuracy: &probability {default: 0.75, min: 0, max: 1}
  inner_accuracy: {<<: *probability, default: 0.65}
  awareness_accuracy: {<<: *probability, default: 0.9}
  stimulus_change: {<<: *probability, default: 0.2, about: How often the agent expects the stimulus to change.}
  awareness_change: {<<: *probability, default: 0.1, about: How often meta-awareness is expected to change.}
  lapse: {<<: *probability, default: 0.2, about: Focus is lost.}
  gain_focused: &high {default: 2, min: 0}
  gain_distracted: &low {default: 0.5, min: 0}
  gain_high: *high
  gain_low: *low
  preference: {default: 2, about: "C is plus this for seeming focused, and minus this otherwise."}
  stay_habit: {default: 0.99, min: 0}
  switch_habit: {default: 0.5, min: 0}
  deviant_every: {default: 20, min: 1, about: Steps from one deviant to the next.}
  change_at: {default: 50, min: 0, about: The last step of high meta-awareness.}

levels:
  perception:
    factors:
      stimulus:
        states: [standard, deviant]
        B: flip(stimulus_change, stimulus_change)
    modalities:
      sense:
        outcomes: [standard, deviant]
        A: channel(sense_accuracy)
        gamma_A: gamma_A1
    horizon: 0

  mind:
    factors:
      attention:
        states: [focused, distracted]
        controls: mental
        B:
          stay: flip(lapse, 0)
          switch: flip(1, 1)
    modalities:
      felt_attention:
        outcomes: [focused, distracted]
        A: channel(inner_accuracy)
        C: {log: [preference, -preference]}
        gamma_A: gamma_A2
    controls:
      mental:
        actions: [stay, switch]
        habit:
          - stay_habit / (stay_habit + switch_habit)
          - switch_habit / (stay_habit + switch_habit)
    action_precision: action_precision
    gamma_G: gamma_G

  awareness:
    factors:
      meta_awareness:
        states: [high, low]
        B: flip(awareness_change, awareness_change)
        D: high
    modalities:
      felt_awareness:
        outcomes: [high, low]
        A: channel(awareness_accuracy)
        gamma_A: gamma_A3
    horizon: 0

links:
  - factor: attention
    sets: gamma_A
    of: sense
    gains: [gain_focused, gain_distracted]
    message: evidence
    shapes_process: true
  - factor: meta_awareness
    sets: gamma_A
    of: felt_attention
    gains: [gain_high, gain_low]
    message: evidence
    shapes_process: true

process:
  factors:
    stimulus:
      D: standard
      B: ["(step + 1) % deviant_every >= 1", "(step + 1) % deviant_every < 1"]
    attention: {D: focused}
    meta_awareness:
      B: [step + 1 <= change_at, step + 1 > change_at]
  modalities:
    sense: {gamma_A: signal_gamma_A1}
    felt_attention: {gamma_A: signal_gamma_A2}
    felt_awareness: {gamma_A: signal_gamma_A3}

measures:
  free_energy: {value: free_energy, unit: nats, about: Free energy of all levels}
  free_energy_1: {value: free_energy.perception, unit: nats, about: Free energy of level 1}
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
  distracted_when_high:
    value: true.attention.distracted and true.meta_awareness.high
    per: true.meta_awareness.high
    about: Share of time distracted under high meta-awareness
  distracted_when_low:
    value: true.attention.distracted and true.meta_awareness.low
    per: true.meta_awareness.low
    about: Share of time distracted under low meta-awareness

regimes:
  - {name: mostly_distracted, when: distracted > 0.5}
  - {name: often_distracted, when: distracted > 0.3}
  - {name: mostly_focused}
