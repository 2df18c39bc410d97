section: §4.4
claim: Effort vanishes with uniform G, a strong habit, or G aligned with E.
design: >-
  A striving agent has γA(2) = 4 and a strong wish to meditate. Each route is taken alone. G is made
  uniform by lowering that wish. The habit is made strong by raising it to the power 64, past the
  range of G. Alignment needs one action to be best throughout, so there only attention can slip,
  and the same habit is aimed at refocusing or at letting be.
model:
  extends: mpe
  name: mpe_aimed
  parameters:
    aim: {default: 1 / 3, min: 0, max: 1, about: The share of the settling habit that is refocusing.}
  levels:
    mind:
      controls:
        mental: {habit: [1 - habit, habit * aim, habit * (1 - aim) / 2, habit * (1 - aim) / 2]}
params: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
conditions:
  striving: {gamma_C2: 4}
  uniform_G: {gamma_C2: 0.125}
  strong_habit: {gamma_C2: 4, habit_precision: 64}
  misaligned: {gamma_C2: 4, slip_focused: 0, slip_distracted: 0, habit: 0.03}
  aligned: {gamma_C2: 4, slip_focused: 0, slip_distracted: 0, habit: 0.99, aim: 0.9798}
  unaware: {gamma_C2: 0.125, gamma_A2: 0.25}
tests:
  - says: Uniform G lowers effort
    effect: striving.effort - uniform_G.effort
    <<: &lowers
      unit: nats
      at_least: 0.02
      role: central
      by_construction: &definition Effort is KL[softmax(ln E − G) ‖ E], which is 0 in the limit of each route.
  - {says: A strong habit lowers effort, effect: striving.effort - strong_habit.effort, <<: *lowers}
  - {says: An aligned habit lowers effort, effect: misaligned.effort - aligned.effort, <<: *lowers}
  - says: With uniform G, effort is negligible
    effect: uniform_G.effort
    <<: &vanishes
      unit: nats
      at_most: 0.02
      by_construction: *definition
  - {says: "With a strong habit, effort is negligible", effect: strong_habit.effort, <<: *vanishes}
  - {says: "With an aligned habit, effort is negligible", effect: aligned.effort, <<: *vanishes}
  - says: High meta-awareness helps to make G uniform
    effect: unaware.spread_2 - uniform_G.spread_2
    unit: nats
    at_least: 0.02
    role: aside
  - says: A strong habit costs no focus
    effect: striving.focus - strong_habit.focus
    unit: of the time
    at_most: 0.05
    role: aside
control:
  cut: G has no say in mental action, so there is no effort for any route to remove.
  params: {gamma_G2: 0}
figure:
  - {show: effort, of: &routes [striving, uniform_G, strong_habit, misaligned, aligned]}
  - {show: focus, of: *routes}
  - {show: effort, of: striving, across: {habit_precision: {from: 0.5, to: 64, points: 8, scale: log}}}
