# Go/no-go with a mind that wanders. A trial is one step. See docs/go_no_go_tutorial.md.
name: go_no_go_probes
about: Go/no-go beneath a level that monitors attention, for fitting responses and thought probes.

parameters:
  gamma_A: {default: 1, min: 0, symbol: γA(1), about: How far the agent trusts what it sees.}
  gamma_A2: {default: 1, min: 0, symbol: γA(2), about: "Meta-awareness: the precision of inner observations."}
  gamma_B: {default: 1, min: 0, symbol: γB, about: The precision of expectations about the next signal.}
  gamma_C: {default: 1, min: 0, symbol: γC, about: How much the agent cares about errors.}
  gamma_G: {default: 1, min: 0, symbol: γG, about: Confidence in plans.}
  habit: &probability {default: 0.3, min: 0, max: 1, about: The prior probability of refocusing.}
  press_habit: {<<: *probability, default: 0.8, about: The prior probability of pressing.}
  no_go_rate: {<<: *probability, default: 0.2, about: A trial is a no-go trial.}
  visibility: {<<: *probability, default: 0.95, about: "A stimulus is seen right, as the agent believes."}
  go_repeats: {<<: *probability, default: 0.85, about: "Go follows go, as the agent believes."}
  no_go_repeats: {<<: *probability, default: 0.6, about: "No-go follows no-go, as the agent believes."}
  inner_accuracy: {<<: *probability, default: 0.75, about: Attention feels as it is.}
  lapse: {<<: *probability, default: 0.05, about: Focus is lost.}
  drift_back: {<<: *probability, default: 0.02, about: Focus returns by itself.}
  settle: {<<: *probability, default: 0.3, about: Focus returns on refocusing.}
  error_cost: {default: 4, about: How much less an error is preferred than a correct response.}
  unsettled: {default: -2, about: The log preference for feeling distracted.}
  gain_focused: {default: 2, min: 0, about: Multiplies γA(1) while attention is focused.}
  gain_distracted: {default: 0.25, min: 0, about: Multiplies γA(1) while it is distracted.}

levels:
  task:
    factors:
      signal:
        states: &signals [go, no_go]
        D: &frequencies [1 - no_go_rate, no_go_rate]
        B: flip(1 - go_repeats, 1 - no_go_repeats)
        gamma_B: gamma_B
      result:  # of the last response
        states: &results [correct, error]
        parents: signal
        controls: respond
        D: correct
        B:
          withhold: {go: error, no_go: correct}
          press: {go: correct, no_go: error}
    modalities:
      stimulus: {outcomes: *signals, parents: signal, A: channel(visibility), gamma_A: gamma_A}
      feedback:
        outcomes: *results
        parents: result
        A: identity
        C: {log: [0, -error_cost]}
        gamma_C: gamma_C
    controls:
      respond: {actions: [withhold, press], habit: [1 - press_habit, press_habit]}
    gamma_G: gamma_G
  mind:
    factors:
      attention:
        states: &attention [focused, distracted]
        controls: mental
        D: focused
        B: {let_be: "flip(lapse, drift_back)", refocus: "flip(lapse, settle)"}
    modalities:
      felt_attention:
        outcomes: *attention
        A: channel(inner_accuracy)
        C: {log: [0, unsettled]}
        gamma_A: gamma_A2
    controls:
      mental: {actions: [let_be, refocus], habit: [1 - habit, habit]}

links:
  - {factor: attention, sets: gamma_A, of: stimulus, gains: [gain_focused, gain_distracted]}

process:
  factors:
    signal: {B: {go: *frequencies, no_go: *frequencies}}  # whatever runs the agent expects
  modalities:
    stimulus: {A: identity}
    felt_attention: {gamma_A: gamma_A2}

measures:
  commission_errors:
    value: true.signal.no_go and action.respond.press
    per: true.signal.no_go
    about: Share of no-go trials with a press
  omission_errors:
    value: true.signal.go and action.respond.withhold
    per: true.signal.go
    about: Share of go trials without a press
  focus: {value: true.attention.focused, about: Share of trials truly focused}
  on_task: {value: belief.attention.focused, about: Belief that attention is focused}

regimes:
  - {name: wandering, when: focus < 0.6}
  - {name: impulsive, when: commission_errors > 0.5}
  - {name: controlled}
