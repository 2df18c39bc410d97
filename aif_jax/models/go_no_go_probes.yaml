# Go/no-go with a mind that wanders. A trial is one step, and gives no feedback.
# See docs/go_no_go_tutorial.md.
extends: go_no_go
name: go_no_go_probes
about: Go/no-go beneath a level that monitors attention, for fitting responses and thought probes.

parameters:
  gamma_A: {symbol: γA(1)}
  gamma_A2: {default: 1, min: 0, symbol: γA(2), about: "Meta-awareness: the precision of inner observations."}
  gamma_B: {default: 1, min: 0, symbol: γB, about: The precision of expectations about the next signal.}
  habit: {default: 0.3, min: 0, max: 1, about: The prior probability of refocusing.}
  go_repeats: &probability {default: 0.85, min: 0, max: 1, about: "Go follows go, as the agent believes."}
  no_go_repeats: {<<: *probability, default: 0.6, about: "No-go follows no-go, as the agent believes."}
  inner_accuracy: {<<: *probability, default: 0.75, about: Attention feels as it is.}
  lapse: {<<: *probability, default: 0.05, about: Focus is lost.}
  drift_back: {<<: *probability, default: 0.02, about: Focus returns by itself.}
  settle: {<<: *probability, default: 0.3, about: Focus returns on refocusing.}
  unsettled: {default: -2, about: The log preference for feeling distracted.}
  gain_focused: {default: 2, min: 0}
  gain_distracted: {default: 0.25, min: 0}

trial_length: 1

levels:
  task:
    factors:
      signal:
        B: flip(1 - go_repeats, 1 - no_go_repeats)
        gamma_B: gamma_B
        persistent: true
  mind:
    factors:
      attention:
        states: &attention [focused, distracted]
        controls: mental
        D: focused
        B: {let_be: "flip(lapse, drift_back)", refocus: "flip(lapse, settle)"}
        persistent: true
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
    signal: {persistent: false}  # drawn afresh, whatever runs the agent expects
  modalities:
    stimulus: {A: identity}
    feedback: {parents: response, A: waiting}
    felt_attention: {gamma_A: gamma_A2}

measures:
  commission_errors: {value: true.signal.no_go and action.respond.press, per: true.signal.no_go}
  omission_errors: {value: true.signal.go and action.respond.withhold, per: true.signal.go}
  correct: {value: true.signal.go == action.respond.press, per: null}
  effort: {value: policy_divergence.task, per: null}
  focus: {value: true.attention.focused, about: Share of trials truly focused}
  on_task: {value: belief.attention.focused, about: Belief that attention is focused}
