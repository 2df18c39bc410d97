section: §4.1, §4.4
claim: High γA(2) shortens mind-wandering and lowers ambiguity.
design: >-
  Agents with γA(2) = 4 are compared with agents at 1/4. A spell of mind-wandering lasts while the
  agent is distracted and believes that it is focused.
measures:
  wandering_length:
    value: true.attention.distracted and belief.attention.focused > 0.5
    per: >-
      true.attention.distracted and belief.attention.focused > 0.5
      and not (previous.true.attention.distracted and previous.belief.attention.focused > 0.5)
    unit: steps
    about: Mean spell of mind-wandering
conditions:
  low: {gamma_A2: 0.25}
  high: {gamma_A2: 4}
tests:
  - says: Spells of mind-wandering are shorter
    effect: 1 - high.wandering_length / low.wandering_length
    unit: of their length
    at_least: 0.1
    role: central
  - says: Distractions, noticed or not, are shorter
    effect: 1 - high.distraction_length / low.distraction_length
    unit: of their length
    at_least: 0.1
  - says: Level 2's ambiguity is lower
    effect: low.ambiguity_2 - high.ambiguity_2
    unit: nats
    at_least: 0.02
    by_construction: Ambiguity is the entropy of the table that γA(2) sharpens.
control:
  cut: Inner observations carry no information, so γA(2) has nothing to sharpen.
  params: {inner_accuracy: 0.5}
figure:
  - {show: wandering_length, of: high, across: &axis {gamma_A2: {from: 0.125, to: 8, points: 7, scale: log}}}
  - {show: distraction_length, of: high, across: *axis}
  - {show: ambiguity_2, of: high, across: *axis}
