# Signals and feedback alternate. To react is to press. The task's numbers are those of go_no_go.
extends: mpe
name: mpe_go_no_go
about: The MPE model with a go/no-go task as its first level.

parameters:
  no_go_rate: {default: 0.2, min: 0, max: 1, about: A signal is a no-go signal.}
  stray: {default: 0.01, min: 0, max: 0.25, about: The task jumps to a given wrong state.}
  sense_accuracy: {default: 0.95}
  react_habit: {default: 0.8}
  capture: {default: 0, about: "A press is asked for, so it takes no focus away."}
  due: 1 - 3 * stray

levels:
  perception:
    factors:
      contact:
        states: &events [go, no_go, correct, error]
        B:
          go: {react: &correct [stray, stray, due, stray], rest: &error [stray, stray, stray, due]}
          no_go: {react: *error, rest: *correct}
          otherwise: [(1 - 2 * stray) * (1 - no_go_rate), (1 - 2 * stray) * no_go_rate, stray, stray]
    modalities:
      sense:
        outcomes: *events
        C: {log: {error: pain}}

process:
  factors:
    contact: {D: go}

measures:
  openness: {value: prior_entropy.contact / log(4)}
  commission_errors:
    value: true.contact.no_go and action.overt.react
    per: true.contact.no_go
    about: Share of no-go signals with a press
  omission_errors:
    value: true.contact.go and action.overt.rest
    per: true.contact.go
    about: Share of go signals without a press
