section: §4.3
claim: Low γC lowers reactivity.
design: >-
  Agents with γC = 1/4 are compared with agents at 4. The paper has one γC for all levels, so the
  wish to meditate falls with craving unless γC(2) is held.
measures:
  reacts_to_pain:
    value: action.overt.react and true.contact.unpleasant
    per: true.contact.unpleasant
    about: Share of unpleasant moments with a reaction
conditions:
  low: {gamma_C: 0.25}
  high: {gamma_C: 4}
tests:
  - says: The agent reacts less often
    effect: 1 - low.reactivity / high.reactivity
    unit: of its reactions
    at_least: 0.1
    role: central
    by_construction: In part. γC weighs the only reason that the agent has to react.
  - says: It is less provoked by unpleasant contact
    effect: high.reacts_to_pain - low.reacts_to_pain
    at_least: 0.05
  - says: It is more focused
    effect: low.focus - high.focus
    unit: of the time
    at_least: 0.05
    role: aside
control:
  cut: No contact is preferred to another, so γC has nothing to weigh at level 1.
  params: {pleasure: 0, pain: 0}
figure:
  - {show: reactivity, of: low, across: &axis {gamma_C: {from: 0.125, to: 8, points: 7, scale: log}}}
  - {show: reacts_to_pain, of: low, across: *axis}
  - {show: focus, of: low, across: *axis}
