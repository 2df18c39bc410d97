section: Note 2
claim: A further level stops paying for its complexity.
design: >-
  Agents with 2, 3 and 4 levels act from habit, so they meet the same outcomes. The process does
  have a fourth cause, which sets the precision of level 3's signal and is four times slower. A level's
  gain is the log evidence that it adds for the outcomes beneath it, each scored before it is seen,
  which is accuracy less complexity. The tables are given, so no level is charged for learning them.
model: mpe_four_levels
params: {gamma_G1: 0, gamma_G2: 0}
steps: 1200
burn_in: 200
agents: 256
conditions:
  two: {depth: 2}
  three: {depth: 3}
  four: {depth: 4}
  three_fast: {depth: 3, haze: 0.02, clearing: 0.1}
  four_fast: {depth: 4, haze: 0.02, clearing: 0.1}
tests:
  - says: The fourth level gains less than the third
    effect: >-
      (two.surprise_2 - three.surprise_2
      - (three.surprise_2 + three.surprise_3 - four.surprise_2 - four.surprise_3))
      / max(two.surprise_2 - three.surprise_2, 0.001)
    unit: of the third's gain
    at_least: 0.1
    role: central
    by_construction: In part. Level 3 has three signals beneath it, and level 4 has one.
  - says: The fourth level's gain is negligible
    effect: &gain three.surprise_2 + three.surprise_3 - four.surprise_2 - four.surprise_3
    unit: nats
    at_most: 0.02
  - says: Its complexity outweighs the accuracy that it adds
    effect: *gain
    unit: nats gained
    at_most: 0
  - says: It gains little because it is slow
    effect: >-
      1 - (three.surprise_2 + three.surprise_3 - four.surprise_2 - four.surprise_3)
      / max(three_fast.surprise_2 + three_fast.surprise_3 - four_fast.surprise_2 - four_fast.surprise_3, 0.001)
    unit: of a faster level's gain
    at_least: 0.1
    role: aside
  - {says: The third level's gain, effect: two.surprise_2 - three.surprise_2, unit: nats, role: aside}
control:
  cut: Level 3's state moves no precision, so it has no more to tell than level 4's.
  params: {gain_aware: 1, gain_unaware: 1}
figure:
  - {show: surprise_2, of: &depths [two, three, four]}
  - {show: surprise_3, of: *depths}
  - {show: [information_length_2, information_length_3, information_length_4], of: four, title: Belief update by level}
