section: §4.7
claim: Belief updates shrink up the hierarchy, and toward 0 in stable absorption.
design: >-
  Updates are measured as the paper does, by KL[posterior ‖ prior], and as the Fisher–Rao distance
  from each belief to the next. "Near 0" is 0.05 nats over all levels, the bound at which the regime
  rules call a level blank. The stilled agent is absorbed, and its mind slips a hundred times less often.
params: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
measures:
  updates: {value: information_length, unit: nats, about: Belief update at all levels}
  path_1:
    value: >-
      2 * arccos(min(1, sqrt(belief.contact.neutral * previous.belief.contact.neutral)
      + sqrt(belief.contact.pleasant * previous.belief.contact.pleasant)
      + sqrt(belief.contact.unpleasant * previous.belief.contact.unpleasant)))
    unit: radians
  # The factors' beliefs are independent, so their distances add in squares.
  path_2:
    value: >-
      2 * sqrt(
      (arccos(min(1, sqrt(belief.attention.focused)))
        - arccos(min(1, sqrt(previous.belief.attention.focused)))) ** 2
      + (arccos(min(1, sqrt(belief.expectation.open)))
        - arccos(min(1, sqrt(previous.belief.expectation.open)))) ** 2
      + (arccos(min(1, sqrt(belief.stance.equanimous)))
        - arccos(min(1, sqrt(previous.belief.stance.equanimous)))) ** 2
      + (arccos(min(1, sqrt(belief.mood.positive)))
        - arccos(min(1, sqrt(previous.belief.mood.positive)))) ** 2)
    unit: radians
  path_3:
    value: >-
      2 * abs(arccos(min(1, sqrt(belief.awareness.aware)))
        - arccos(min(1, sqrt(previous.belief.awareness.aware))))
    unit: radians
conditions:
  mode: {}
  absorbed: {sensory_gate: 0}
  stilled:
    sensory_gate: 0
    lapse: 0.0002
    capture: 0.005
    slip_focused: 0.0001
    slip_distracted: 0.002
    fade_focused: 0.0001
    fade_distracted: 0.001
    believed_fade: 0.0002
tests:
  - says: In an MPE mode, each level updates less than the one beneath
    effect: >-
      min(mode.information_length_1 - mode.information_length_2,
      mode.information_length_2 - mode.information_length_3)
    unit: nats
    at_least: 0.02
    role: central
    by_construction: In part. Our tables make the upper states the slower ones.
  - says: So does the Fisher–Rao length of its path
    effect: min(1 - mode.path_2 / mode.path_1, 1 - mode.path_3 / mode.path_2)
    unit: of the length
    at_least: 0.1
  - says: In absorption, updates are near 0
    effect: absorbed.updates
    unit: nats
    at_most: 0.05
  - says: They are near 0 once the mind has also stopped slipping
    effect: stilled.updates
    unit: nats
    at_most: 0.05
    by_construction: A state that never changes leaves nothing to update.
control:
  cut: The upper states change at random at every step, so they are no slower than the senses.
  params:
    lapse: 0.5
    drift_back: 0.5
    settle: 0.5
    slip_focused: 0.5
    slip_distracted: 0.5
    fade_focused: 0.5
    fade_distracted: 0.5
    wake: 0.5
    believed_fade: 0.5
    believed_wake: 0.5
figure:
  - {show: [information_length_1, information_length_2, information_length_3], title: "KL[posterior ‖ prior]"}
  - {show: [path_1, path_2, path_3], title: Fisher–Rao length of a step}
