section: §4.2.2, §4.5
claim: Low γB flattens the prior and makes planning futile.
design: >-
  Agents with γB = 1/4 are compared with agents at 4. Planning is futile if it hardly moves the
  agent from its habit, and leaves it no better off than a twin that acts from habit alone.
measures:
  welfare:
    value: true.contact.pleasant - true.contact.unpleasant
    about: Time in pleasant contact, less unpleasant
conditions:
  low: {gamma_B: 0.25}
  high: {gamma_B: 4}
  low_from_habit: {gamma_B: 0.25, gamma_G1: 0}
tests:
  - says: The prior is flatter
    effect: low.openness - high.openness
    unit: of the greatest entropy
    at_least: 0.05
    role: central
    by_construction: The prior is made by the table that γB flattens.
  - says: Plans differ less in expected free energy
    effect: high.spread_1 - low.spread_1
    unit: nats
    at_least: 0.02
  - says: Planning hardly departs from habit
    effect: low.planning
    unit: nats
    at_most: 0.02
  - says: Planning brings no more pleasant contact than habit does
    effect: low.welfare - low_from_habit.welfare
    unit: of the time
    at_most: 0.05
control:
  cut: The transitions are flat already, so γB has nothing to flatten.
  params:
    rest_neutral_to_pleasant: &third 0.333333
    rest_neutral_to_unpleasant: *third
    rest_pleasant_to_neutral: *third
    rest_pleasant_to_unpleasant: *third
    rest_unpleasant_to_neutral: *third
    rest_unpleasant_to_pleasant: *third
    react_neutral_to_pleasant: *third
    react_neutral_to_unpleasant: *third
    react_pleasant_to_neutral: *third
    react_pleasant_to_unpleasant: *third
    react_unpleasant_to_neutral: *third
    react_unpleasant_to_pleasant: *third
figure:
  - {show: openness, of: low, across: &axis {gamma_B: {from: 0.125, to: 8, points: 7, scale: log}}}
  - {show: spread_1, of: low, across: *axis}
  - {show: planning, of: low, across: *axis}
