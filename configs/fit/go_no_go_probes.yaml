# Go/no-go with a thought probe after every fifth trial. See docs/go_no_go_tutorial.md.
title: Go/no-go with thought probes
model: go_no_go_probes
params: {no_go_rate: 0.3}

fit:
  gamma_C: {prior: lognormal, median: 0.5, sigma: 0.6}
  press_habit: {prior: beta, a: 4, b: 2}
  gamma_A2: {prior: lognormal, median: 1, sigma: 0.7}
  gamma_B: {prior: lognormal, median: 1, sigma: 0.5}
  habit: {prior: beta, a: 2, b: 4}

columns:
  stimulus: {state: signal}
  response: {action: respond}
  probe:  # "How focused were you just now?", from 1 (not at all) to 4 (fully)
    rating: belief.attention.focused
    answers: [1, 2, 3, 4]
    noise: 0.1
    every: 5

# Both act on every response. The other three act only through lapses of attention.
identifiable: [gamma_C, press_habit]
design: {participants: 40, trials: 600}
