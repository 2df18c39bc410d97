section: §4.5.1
claim: Closing the sensory gate turns an MPE mode into absorption.
design: >-
  Agents with the precisions of MPE have their gate open or shut, and each is classified by what it
  did. Absorption needs more than shut senses: the agent must stay focused, clear and effortless
  without the evidence that level 1 sends up.
params: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
conditions:
  open: {sensory_gate: 1}
  shut: {sensory_gate: 0}
  imprecise: {gamma_A1: 0}
tests:
  - says: With the gate shut, the agents are in absorption
    effect: shut.mpe_absorption - open.mpe_absorption
    unit: of the agents
    at_least: 0.5
    role: central
    by_construction: In part. The rule for absorption asks for no free energy at level 1, which a shut gate ensures.
  - says: With it open, they are in an MPE mode
    effect: open.mpe_mode
    unit: of the agents
    at_least: 0.5
  - says: Awareness of awareness survives the closing
    effect: open.awareness_of_awareness - shut.awareness_of_awareness
    at_most: 0.05
  - says: Taking all precision from the senses does the same as closing the gate
    effect: imprecise.mpe_absorption
    unit: of the agents
    at_least: 0.5
    role: aside
control:
  cut: Inner observations carry no information, so nothing is left once the senses are shut.
  params: {inner_accuracy: 0.5}
figure:
  - show: [mpe_mode, blank, mpe_absorption]
    of: open
    across: &axis {sensory_gate: {from: 0.001, to: 1, points: 13, scale: log}}
    title: Share of the agents
  - {show: [free_energy_1, free_energy_2, free_energy_3], of: open, across: *axis, title: Free energy}
  - {show: [mpe_mode, blank, mpe_absorption], title: Share of the agents}
