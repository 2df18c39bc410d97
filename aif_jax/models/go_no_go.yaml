# A trial has two steps: see the signal and respond, then get feedback. See docs/tasks.md.
name: go_no_go
about: Press on a frequent go signal and withhold on a rare no-go signal, against a habit of pressing.

parameters:
  no_go_rate: {default: 0.2, min: 0, max: 1, about: A trial is a no-go trial.}
  visibility: {default: 0.95, min: 0, max: 1, about: The signal is seen as it was shown.}
  press_habit: {default: 0.8, min: 0, max: 1, about: The prior probability of pressing.}
  error_cost: {default: 4, about: How much less an error is preferred than a correct response.}
  gamma_A: {default: 1, min: 0, symbol: γA, about: How far the agent trusts what it sees.}
  gamma_C: {default: 1, min: 0, symbol: γC, about: How much it cares about feedback.}
  gamma_G: {default: 1, min: 0, symbol: γG, about: Confidence in plans.}

trial_length: 2

levels:
  task:
    factors:
      signal:
        states: &signals [go, no_go]
        D: [1 - no_go_rate, no_go_rate]
      response:
        states: [pending, withheld, pressed]
        controls: respond
        D: pending
        B: {withhold: withheld, press: pressed}
    modalities:
      stimulus:
        outcomes: *signals
        parents: signal
        A: channel(visibility)
        gamma_A: gamma_A
      feedback:
        outcomes: [waiting, correct, error]
        A:
          pending: waiting
          withheld: {go: error, no_go: correct}
          pressed: {go: correct, no_go: error}
        C: {log: {error: -error_cost}}
        gamma_C: gamma_C
    controls:
      respond: {actions: [withhold, press], habit: [1 - press_habit, press_habit]}
    gamma_G: gamma_G

measures:
  commission_errors:
    value: true.signal.no_go and true.response.pressed
    per: true.signal.no_go and trial_step == 1
    about: Share of no-go trials with a press
  omission_errors:
    value: true.signal.go and true.response.withheld
    per: true.signal.go and trial_step == 1
    about: Share of go trials without a press
  correct: {value: outcome.feedback.correct, per: trial_step == 1, about: Share of trials correct}
  effort:
    value: policy_divergence * (trial_step == 0)
    per: trial_step == 0
    unit: nats
    about: How far the response departs from habit
  free_energy: {value: free_energy, unit: nats, about: Free energy}

regimes:
  - {name: impulsive, when: commission_errors > 0.5 and omission_errors < 0.25}
  - {name: careless, when: omission_errors >= 0.25}
  - {name: controlled}
