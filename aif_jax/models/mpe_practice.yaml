# The process is that of the MPE model. The novice knows that states of mind persist, but not what
# any mental action does. G has no novelty term, as in the paper's equation 1.
extends: mpe
name: mpe_practice
about: A novice who learns level 2's likelihoods, dynamics and habits over many sittings.

parameters:
  habit: {default: 0.09}
  sitting: {default: 200, min: 1, structural: true, about: Steps in a sitting.}
  practice: {default: 1000000, min: 0, about: Sittings after which learning stops.}
  novice_counts: {default: 10, min: 0.001, about: "The weight of the novice's beliefs, in steps."}
  novice_change: {default: 0.1, min: 0, max: 1, about: "A state of mind changes, as a novice believes."}
  learns_senses: &rate {default: 1, min: 0}
  learns_dynamics: *rate
  learns_habit: *rate
  counts_stay: novice_counts * (1 - novice_change)
  counts_change: novice_counts * novice_change

trial_length: sitting

levels:
  mind:
    factors:
      attention:
        learn_B: &dynamics
          counts: {focused: &first [counts_stay, counts_change], distracted: &second [counts_change, counts_stay]}
          rate: learns_dynamics * (trial < practice)
          novelty: false
      expectation:
        learn_B: {<<: *dynamics, counts: {open: *first, expecting: *second}}
      stance:
        learn_B: {<<: *dynamics, counts: {equanimous: *first, reactive: *second}}
    modalities:
      # What is learned is the signal as γA(2) has sharpened it. Tempering that again would count
      # γA(2) twice, so the agent takes its table as it stands while it is aware.
      felt_attention: &inner_sense
        gamma_A: 1 / gain_aware
        learn_A: {confidence: novice_counts, rate: learns_senses * (trial < practice), novelty: false}
      felt_expectation: *inner_sense
      felt_stance: *inner_sense
    learn_E: {confidence: novice_counts, rate: learns_habit * (trial < practice)}
