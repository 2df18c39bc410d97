# Every tonic precision is 1. Only the agent's own states of mind, with gains of 8 and 1/8, take the
# precisions to those of MPE, and only its mental actions move those states. Each sitting starts
# distracted, expecting, reactive and unaware.
extends: mpe_practice
name: mpe_self_directed
about: A novice who reaches the precisions of MPE by mental action alone.

parameters:
  gain_focused: &high {default: 8}
  gain_distracted: &low {default: 0.125}
  gain_open: *low
  gain_expecting: *high
  gain_equanimous: *low
  gain_reactive: *high
  gain_aware: *high
  gain_unaware: *low
  wish_to_withdraw: {default: 0, about: The log preference for the senses seeming shut.}
  learns_senses: null

levels:
  mind:
    factors:
      senses:
        states: [withdrawn, engaged]
        parents: [senses, attention]
        controls: mental
        B:
          withdraw:
            focused: flip(slip_focused, settle)
            distracted: flip(slip_distracted, settle)
          otherwise:
            focused: flip(slip_focused, 0)
            distracted: flip(slip_distracted, 0)
        learn_B: &dynamics
          counts: {withdrawn: &first [counts_stay, counts_change], engaged: &second [counts_change, counts_stay]}
          rate: learns_dynamics * (trial < practice)
          novelty: false
    modalities:
      felt_attention: &known {gamma_A: gamma_A2, learn_A: null}
      felt_expectation: *known
      felt_stance: *known
      felt_senses:
        outcomes: [withdrawn, engaged]
        parents: senses
        A: channel(inner_accuracy)
        C: {log: [wish_to_withdraw, 0]}
        gamma_A: gamma_A2
        gamma_C: gamma_C2
    controls:
      mental:
        actions: [let_be, refocus, open, release, withdraw]
        habit: [1 - habit, habit / 4, habit / 4, habit / 4, habit / 4]

  # A level plans over its own states only, so the action that moves γA(2) is level 3's.
  awareness:
    factors:
      awareness:
        controls: reflexive
        learn_B: {<<: *dynamics, counts: {aware: *first, unaware: *second}}
    modalities:
      felt_awareness: {C: {log: [0, unsettled]}, gamma_C: gamma_C2}
    controls:
      reflexive: {actions: [carry_on, wake_up], habit: [1 - habit / 4, habit / 4]}
    horizon: 1
    gamma_G: gamma_G2
    learn_E: {confidence: novice_counts, rate: learns_habit * (trial < practice)}

links:
  gamma_A.felt_attention: &inner_senses
    of: [felt_attention, felt_expectation, felt_stance, felt_senses]
  gamma_C.felt_attention: *inner_senses
  gate.sense: {factor: senses, gains: [0, 1]}

process:
  factors:
    attention: {D: distracted}
    expectation: {D: expecting}
    stance: {D: reactive}
    senses: {D: engaged}
    awareness:
      D: unaware
      B:
        wake_up: {focused: "flip(fade_focused, settle)", distracted: "flip(fade_distracted, settle)"}
        carry_on: {focused: "flip(fade_focused, wake)", distracted: "flip(fade_distracted, wake)"}
    # Only a record, for timing the first entry of each sitting.
    journey:
      states: [waiting, arrived]
      parents: [journey, attention, expectation, stance, awareness]
      D: waiting
      B:
        arrived: arrived
        waiting:
          distracted: waiting
          focused:
            expecting: waiting
            open: {reactive: waiting, equanimous: {aware: arrived, unaware: waiting}}
  modalities:
    felt_senses: {gamma_A: signal_gamma_A2}

measures:
  effort:
    value: policy_divergence.mind + policy_divergence.awareness
  settled:
    value: &settled >-
      true.attention.focused * true.expectation.open * true.stance.equanimous * true.awareness.aware
    about: Share of time with the precisions of MPE in force
  entry_time:
    value: >-
      true.journey.waiting and not (true.attention.focused and true.expectation.open
      and true.stance.equanimous and true.awareness.aware)
    per: trial_step == 0
    unit: steps
    about: Time to the first entry of a sitting, or its whole length if there is none
  stay:
    value: *settled
    per: >-
      true.attention.focused and true.expectation.open and true.stance.equanimous
      and true.awareness.aware and not (previous.true.attention.focused
      and previous.true.expectation.open and previous.true.stance.equanimous
      and previous.true.awareness.aware)
    unit: steps
    about: Mean length of a stay
  withdrawn: {value: true.senses.withdrawn, about: Share of time with the senses shut}
