extends: mpe
name: mpe_onset
about: The MPE model, moved over a few steps from its default precisions to those of MPE.

parameters:
  onset_step: {default: 200, min: 0, about: The step at which the move begins.}
  onset_length: {default: 40, min: 1, about: Steps that it takes.}
  enters: {default: 1, min: 0, max: 1, about: The share of the way that is gone. 0 is no onset.}
  final_gamma_A2: {default: 4, min: 0}
  final_gamma_B: {default: 0.125, min: 0}
  final_gamma_C: {default: 0.125, min: 0}
  final_gate: {default: 1, min: 0, max: 1}
  depth: {default: "enters * min(1, max(0, (step - onset_step) / onset_length))", min: 0, max: 1}
  gamma_A2: {default: final_gamma_A2 ** depth}
  gamma_B: {default: final_gamma_B ** depth}
  gamma_C: {default: final_gamma_C ** depth}
  sensory_gate: {default: 1 - depth * (1 - final_gate)}

measures:
  relief: {value: previous.free_energy - free_energy, unit: nats a step, about: "Valence as −dF/dt"}
  sense_precision: {value: gamma_A.sense, about: γA(1) in force}
  inner_precision: {value: gamma_A.felt_attention, about: γA(2) in force}
  transition_precision: {value: gamma_B.contact, about: γB in force}
  policy_precision: {value: gamma_G.perception, about: γG in force}
