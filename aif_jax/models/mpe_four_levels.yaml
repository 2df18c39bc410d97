# Level 4 is to level 3 as level 3 is to level 2, and four times slower. In the MPE model the true
# state of awareness sets the agent's γA(2), so level 3 could add nothing to its predictions. Here
# the true states shape only the signals, and the agent has to infer them.
#
# A level is taken out by making it forget everything at each step, which leaves a fixed precision.
# With gamma_G1 and gamma_G2 at 0, agents of every depth act from habit and meet the same outcomes.
extends: mpe
name: mpe_four_levels
about: The MPE model with a fourth level, and upper levels that can be taken out.

parameters:
  depth: {default: 4, min: 2, max: 4, about: The levels that the agent has.}
  haze: {default: 0.005, min: 0, max: 1, about: Clarity is lost.}
  clearing: {default: 0.025, min: 0, max: 1, about: Clarity returns.}
  gain_clear: {default: 2, min: 0}
  gain_hazy: {default: 0.5, min: 0}

  kept_fade: believed_fade / (1 if depth >= 3 else believed_fade + believed_wake)
  kept_wake: believed_wake / (1 if depth >= 3 else believed_fade + believed_wake)
  kept_haze: haze / (1 if depth >= 4 else haze + clearing)
  kept_clearing: clearing / (1 if depth >= 4 else haze + clearing)

  # The odds of a wrong report under each gain, at a tonic precision of 1.
  odds_aware: (1 / inner_accuracy - 1) ** gain_aware
  odds_unaware: (1 / inner_accuracy - 1) ** gain_unaware
  odds_clear: (1 / awareness_accuracy - 1) ** gain_clear
  odds_hazy: (1 / awareness_accuracy - 1) ** gain_hazy
  # How much more often a report is right than wrong, as the agent believes.
  edge_aware: 2 / (1 + odds_aware ** gamma_A2) - 1
  edge_unaware: 2 / (1 + odds_unaware ** gamma_A2) - 1
  edge_clear: 2 / (1 + odds_clear ** gamma_A3) - 1
  edge_hazy: 2 / (1 + odds_hazy ** gamma_A3) - 1

levels:
  awareness:
    factors:
      awareness: {B: "flip(kept_fade, kept_wake)"}
  clarity:
    factors:
      clarity: {states: [clear, hazy], B: "flip(kept_haze, kept_clearing)"}
    horizon: 0

links:
  gamma_A.felt_attention: {source: belief, shapes_process: false}
  gamma_A.felt_awareness:
    {factor: clarity, gains: [gain_clear, gain_hazy], source: belief, message: evidence}

process:
  factors:
    clarity: {B: "flip(haze, clearing)"}
  modalities:
    felt_attention:
      parents: [attention, awareness]
      A: &inner {aware: channel(1 / (1 + odds_aware)), unaware: channel(1 / (1 + odds_unaware))}
    felt_expectation: {parents: [expectation, awareness], A: *inner}
    felt_stance: {parents: [stance, awareness], A: *inner}
    felt_awareness:
      parents: [awareness, clarity]
      A: {clear: channel(1 / (1 + odds_clear)), hazy: channel(1 / (1 + odds_hazy))}

# Each outcome is scored by the beliefs held before it is seen. So a mean is minus the log evidence
# for a step, which is complexity less accuracy, and can be compared between depths.
measures:
  surprise_2:
    value: >-
      3 * log(2)
      - log(1 + (1 - 2 * outcome.felt_attention) * (2 * prior.attention.focused - 1)
        * (prior.awareness.aware * edge_aware + prior.awareness.unaware * edge_unaware))
      - log(1 + (1 - 2 * outcome.felt_expectation) * (2 * prior.expectation.open - 1)
        * (prior.awareness.aware * edge_aware + prior.awareness.unaware * edge_unaware))
      - log(1 + (1 - 2 * outcome.felt_stance) * (2 * prior.stance.equanimous - 1)
        * (prior.awareness.aware * edge_aware + prior.awareness.unaware * edge_unaware))
    unit: nats
    about: Surprise at level 2's outcomes
  surprise_3:
    value: >-
      log(2) - log(1 + (1 - 2 * outcome.felt_awareness) * (2 * prior.awareness.aware - 1)
        * (prior.clarity.clear * edge_clear + prior.clarity.hazy * edge_hazy))
    unit: nats
    about: Surprise at level 3's outcome
  information_length_4: {value: information_length.clarity, unit: nats, about: Belief update at level 4}
