section: Appendix B
claim: >-
  MPE has lower metabolic cost and control activity, high acetylcholine, low noradrenaline, and a
  passing rise in dopamine.
design: >-
  No brain is simulated. The paper's own proxies are read as the precisions move from ordinary to
  MPE over steps 200 to 240: belief updating for metabolic cost, effort for control activity, γA for
  acetylcholine, γB for noradrenaline and γG for dopamine. The last 100 steps are compared with those
  of agents that stay ordinary.
model: mpe_onset
windows: 15
phases: {before: [1, 5], onset: [6, 7], late: [11, 15]}
measures:
  updates: {value: information_length, unit: nats, about: Belief update at all levels}
conditions:
  staying: {enters: 0}
  mode: {enters: 1}
  absorbed: {enters: 1, final_gate: 0}
tests:
  - says: Metabolic cost is lower in absorption
    effect: staying.late.updates - absorbed.late.updates
    unit: nats
    at_least: 0.02
    role: central
    by_construction: In part. A shut gate leaves level 1 nothing to update on.
  - says: Metabolic cost is lower in an MPE mode
    effect: staying.late.updates - mode.late.updates
    unit: nats
    at_least: 0.02
    role: central
  - says: Control activity is lower
    effect: (staying.late.effort - mode.late.effort) / max(staying.late.effort, 0.001)
    unit: of the effort
    at_least: 0.1
    role: central
  - says: Acetylcholine is higher
    effect: mode.late.inner_precision / staying.late.inner_precision - 1
    unit: of γA(2)
    at_least: 0.1
    by_construction: The schedule raises γA(2).
  - says: Noradrenaline is lower
    effect: 1 - mode.late.transition_precision / staying.late.transition_precision
    unit: of γB
    at_least: 0.1
    by_construction: The schedule lowers γB.
  - says: Dopamine rises at onset, then falls back
    effect: mode.onset.policy_precision / max(mode.before.policy_precision, mode.late.policy_precision) - 1
    unit: of γG
    at_least: 0.1
control:
  cut: Neither the senses nor inner observations carry information, so precisions change no update.
  params: {inner_accuracy: 0.5, sense_accuracy: 0.333333}
figure:
  - {show: updates, title: "Metabolic cost: belief updating"}
  - {show: effort, title: "Control activity: effort"}
  - {show: inner_precision, title: "Acetylcholine: γA(2)"}
  - {show: transition_precision, title: "Noradrenaline: γB"}
  - {show: policy_precision, title: "Dopamine: γG"}
