# Minimal phenomenal experience, after Sandved-Smith (2024). The paper gives the structure.
# Every table and threshold here is our choice: see docs/mpe.md.
name: mpe
about: Three levels of active inference, each setting the precisions of the one beneath.

parameters:
  gamma_A1: {default: 1, min: 0, symbol: γA(1), about: Sensory precision.}
  gamma_A2: {default: 1, min: 0, symbol: γA(2), about: "Meta-awareness: the precision of inner observations."}
  gamma_A3: {default: 1, min: 0, symbol: γA(3), about: The precision with which awareness is observed.}
  gamma_B: {default: 1, min: 0, symbol: γB, about: The precision of expectations about contact.}
  gamma_C: {default: 1, min: 0, symbol: γC, about: "Craving: the precision of level 1's preferences."}
  gamma_C2: {default: gamma_C, min: 0, symbol: γC(2), about: The wish to meditate.}
  gamma_G1: {default: 1, min: 0, symbol: γG(1), about: Confidence in overt plans.}
  gamma_G2: {default: 1, min: 0, symbol: γG(2), about: Confidence in mental plans.}
  signal_gamma_A2: {default: gamma_A2, min: 0, about: How sharp inner observations really are.}
  world_gamma_B: {default: 1, min: 0, about: Below 1 the world is more volatile than believed.}
  sensory_gate: {default: 1, min: 0, max: 1, about: 0 shuts the senses.}
  habit: {default: 0.6, min: 0, max: 1, about: The prior probability of a settling mental action.}
  habit_precision: {default: 1, min: 0, about: The strength of that habit.}
  capture: {default: 0.5, min: 0, max: 1, about: The share of focus that a reaction takes away.}
  horizon: {default: 2, min: 0, structural: true, about: Steps that level 1 plans ahead.}

  sense_accuracy: &probability {default: 0.7, min: 0, max: 1}
  inner_accuracy: {<<: *probability, default: 0.75}
  awareness_accuracy: {<<: *probability, default: 0.9}
  pleasure: {default: 4, about: The log preference for pleasant contact.}
  pain: {default: -4, about: The log preference for unpleasant contact.}
  unsettled: {default: -2, about: "The log preference for seeming distracted, expecting or reactive."}
  react_habit: {<<: *probability, default: 0.02}

  rest_neutral_to_pleasant: {<<: *probability, default: 0.05}
  rest_neutral_to_unpleasant: {<<: *probability, default: 0.05}
  rest_pleasant_to_neutral: {<<: *probability, default: 0.25}
  rest_pleasant_to_unpleasant: {<<: *probability, default: 0.05}
  rest_unpleasant_to_neutral: {<<: *probability, default: 0.25}
  rest_unpleasant_to_pleasant: {<<: *probability, default: 0.05}
  react_neutral_to_pleasant: {<<: *probability, default: 0.15}
  react_neutral_to_unpleasant: {<<: *probability, default: 0.05}
  react_pleasant_to_neutral: {<<: *probability, default: 0.05}
  react_pleasant_to_unpleasant: {<<: *probability, default: 0.05}
  react_unpleasant_to_neutral: {<<: *probability, default: 0.7}
  react_unpleasant_to_pleasant: {<<: *probability, default: 0.2}

  lapse: {<<: *probability, default: 0.02, about: Focus is lost.}
  drift_back: {<<: *probability, default: 0.02, about: A state of mind settles by itself.}
  settle: {<<: *probability, default: 0.8, about: A state of mind settles under its own action.}
  slip_focused: {<<: *probability, default: 0.01, about: "Openness or equanimity is lost, while focused."}
  slip_distracted: {<<: *probability, default: 0.2, about: "The same, while distracted."}
  mood_swing: {<<: *probability, default: 0.05}
  believed_fade: {<<: *probability, default: 0.02, about: "Awareness fades, as the agent believes."}
  believed_wake: {<<: *probability, default: 0.1, about: "Awareness returns, as the agent believes."}
  fade_focused: {<<: *probability, default: 0.01, about: "Awareness really fades, while focused."}
  fade_distracted: {<<: *probability, default: 0.1, about: "The same, while distracted."}
  wake: {<<: *probability, default: 0.1, about: Awareness really returns.}

  gain_focused: &high {default: 2, min: 0}
  gain_distracted: &low {default: 0.5, min: 0}
  gain_open: *low
  gain_expecting: *high
  gain_equanimous: *low
  gain_reactive: *high
  gain_positive: *high
  gain_negative: *low
  gain_aware: *high
  gain_unaware: *low

levels:
  perception:
    factors:
      contact:
        states: [neutral, pleasant, unpleasant]
        controls: overt
        gamma_B: gamma_B
        B:
          rest:
            neutral:
              - 1 - rest_neutral_to_pleasant - rest_neutral_to_unpleasant
              - rest_neutral_to_pleasant
              - rest_neutral_to_unpleasant
            pleasant:
              - rest_pleasant_to_neutral
              - 1 - rest_pleasant_to_neutral - rest_pleasant_to_unpleasant
              - rest_pleasant_to_unpleasant
            unpleasant:
              - rest_unpleasant_to_neutral
              - rest_unpleasant_to_pleasant
              - 1 - rest_unpleasant_to_neutral - rest_unpleasant_to_pleasant
          react:
            neutral:
              - 1 - react_neutral_to_pleasant - react_neutral_to_unpleasant
              - react_neutral_to_pleasant
              - react_neutral_to_unpleasant
            pleasant:
              - react_pleasant_to_neutral
              - 1 - react_pleasant_to_neutral - react_pleasant_to_unpleasant
              - react_pleasant_to_unpleasant
            unpleasant:
              - react_unpleasant_to_neutral
              - react_unpleasant_to_pleasant
              - 1 - react_unpleasant_to_neutral - react_unpleasant_to_pleasant
    modalities:
      sense:
        outcomes: [neutral, pleasant, unpleasant]
        A: channel(sense_accuracy)
        C: {log: [0, pleasure, pain]}
        gamma_A: gamma_A1
        gamma_C: gamma_C
        gate: sensory_gate
    controls:
      overt: {actions: [rest, react], habit: [1 - react_habit, react_habit]}
    horizon: horizon
    gamma_G: gamma_G1

  mind:
    factors:
      attention:
        states: [focused, distracted]
        controls: mental
        B:
          refocus: flip(lapse, settle)
          otherwise: flip(lapse, drift_back)
      expectation:
        states: [open, expecting]
        parents: [expectation, attention]
        controls: mental
        B:
          mental=open: &settling
            focused: flip(slip_focused, settle)
            distracted: flip(slip_distracted, settle)
          otherwise: &drifting
            focused: flip(slip_focused, drift_back)
            distracted: flip(slip_distracted, drift_back)
      stance:
        states: [equanimous, reactive]
        parents: [stance, attention]
        controls: mental
        B: {release: *settling, otherwise: *drifting}
      mood:
        states: [positive, negative]
        B: flip(mood_swing, mood_swing)
        real: false
    modalities:
      felt_attention: &inner_sense
        outcomes: [focused, distracted]
        parents: attention
        A: channel(inner_accuracy)
        C: {log: [0, unsettled]}
        gamma_A: gamma_A2
        gamma_C: gamma_C2
      felt_expectation: {<<: *inner_sense, outcomes: [open, expecting], parents: expectation}
      felt_stance: {<<: *inner_sense, outcomes: [equanimous, reactive], parents: stance}
    controls:
      mental:
        actions: [let_be, refocus, open, release]
        habit: [1 - habit, habit / 3, habit / 3, habit / 3]
    gamma_E: habit_precision
    gamma_G: gamma_G2

  awareness:
    factors:
      awareness:
        states: [aware, unaware]
        B: flip(believed_fade, believed_wake)
    modalities:
      felt_awareness:
        outcomes: [aware, unaware]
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
  # No message: the world's transitions say how volatile it is, not how open the agent is.
  - factor: expectation
    sets: gamma_B
    of: contact
    gains: [gain_open, gain_expecting]
  - factor: stance
    sets: gamma_C
    of: sense
    gains: [gain_equanimous, gain_reactive]
    message: evidence
  - factor: stance
    sets: gamma_C
    of: &inner_senses [felt_attention, felt_expectation, felt_stance]
    gains: [gain_equanimous, gain_reactive]
  - factor: mood
    sets: gamma_G
    of: perception
    gains: [gain_positive, gain_negative]
    source: belief
    message: evidence
  - factor: awareness
    sets: gamma_A
    of: *inner_senses
    gains: [gain_aware, gain_unaware]
    message: evidence
    shapes_process: true

# What the agent does not know.
process:
  factors:
    contact: {D: neutral, gamma_B: world_gamma_B}
    attention:
      controls: [mental, overt]
      B:
        rest:
          refocus: flip(lapse, settle)
          otherwise: flip(lapse, drift_back)
        react:
          refocus: flip(1 - (1 - lapse) * (1 - capture), settle * (1 - capture))
          otherwise: flip(1 - (1 - lapse) * (1 - capture), drift_back * (1 - capture))
    awareness:
      parents: [awareness, attention]
      B:
        focused: flip(fade_focused, wake)
        distracted: flip(fade_distracted, wake)
  modalities:
    sense: {gamma_A: gamma_A1}
    felt_attention: &inner_signal {gamma_A: signal_gamma_A2}
    felt_expectation: *inner_signal
    felt_stance: *inner_signal
    felt_awareness: {gamma_A: gamma_A3}

measures:
  free_energy: {value: free_energy, unit: nats, about: Free energy of all levels}
  free_energy_1: {value: free_energy.perception, unit: nats, about: Free energy of level 1}
  free_energy_2: {value: free_energy.mind, unit: nats, about: Free energy of level 2}
  free_energy_3: {value: free_energy.awareness, unit: nats, about: Free energy of level 3}
  information_length_1: {value: information_length.perception, unit: nats, about: Belief update at level 1}
  information_length_2: {value: information_length.mind, unit: nats, about: Belief update at level 2}
  information_length_3: {value: information_length.awareness, unit: nats, about: Belief update at level 3}
  effort: {value: policy_divergence.mind, unit: nats, about: How far mental action departs from habit}
  planning: {value: policy_divergence.perception, unit: nats, about: How far overt plans depart from habit}
  reactivity: {value: action.overt.react, about: Share of overt actions that are reactions}
  openness: {value: prior_entropy.contact / log(3), about: "Entropy of level 1's prior, 1 if flat"}
  focus: {value: true.attention.focused, about: Share of time truly focused}
  mind_wandering:
    value: true.attention.distracted and belief.attention.focused > 0.5
    about: Share of time distracted without knowing it
  meta_awareness:
    value: (accuracy.attention + accuracy.expectation + accuracy.stance) / 3
    about: Belief in the true state of mind (priors alone give about 0.8)
  awareness_of_awareness:
    value: accuracy.awareness
    about: Belief in the true state of awareness (priors alone give about 0.8)
  mood: {value: belief.mood.positive, about: Belief that mood is positive}
  expected_free_energy_1: {value: expected_free_energy.perception, unit: nats, about: G at level 1}
  expected_free_energy_2: {value: expected_free_energy.mind, unit: nats, about: G at level 2}
  risk_1: {value: risk.perception, unit: nats, about: Risk at level 1}
  risk_2: {value: risk.mind, unit: nats, about: Risk at level 2}
  ambiguity_1: {value: ambiguity.perception, unit: nats, about: Ambiguity at level 1}
  ambiguity_2: {value: ambiguity.mind, unit: nats, about: Ambiguity at level 2}
  spread_1: {value: spread.perception, unit: nats, about: Range of G over overt policies}
  spread_2: {value: spread.mind, unit: nats, about: Range of G over mental actions}
  share_rest: {value: action.overt.rest, about: Share of overt actions that are rest}
  share_let_be: {value: action.mental.let_be, about: Share of mental actions that let be}
  share_refocus: {value: action.mental.refocus, about: Share of mental actions that refocus}
  share_open: {value: action.mental.open, about: Share of mental actions that open}
  share_release: {value: action.mental.release, about: Share of mental actions that release}
  distraction_length:
    value: true.attention.distracted
    per: true.attention.distracted and previous.true.attention.focused
    unit: steps
    about: Mean length of a distraction

regimes:
  - {name: distracted, when: focus < 0.8}
  - {name: dull, when: meta_awareness < 0.9 or awareness_of_awareness < 0.9}
  - {name: effortful, when: effort > 0.05}
  - {name: conceptual, when: openness < 0.9 or planning > 0.02}
  - {name: mpe_absorption, when: free_energy_1 < 0.01}
  - {name: blank, when: information_length_1 < 0.05, about: The senses are open but tell nothing.}
  - {name: mpe_mode}
