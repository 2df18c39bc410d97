section: §4.8
claim: Valence peaks at the onset of MPE, then tapers.
design: >-
  The precisions move from ordinary to MPE over steps 200 to 240. The paper reads valence in two
  ways: as the rate at which free energy falls, and as inference on γG, which is mood. A peak must
  stand above both the 100 steps before and the last 100. The rate is summed over the 40 steps.
model: mpe_onset
agents: 1024
windows: 15
phases: {before: [1, 5], onset: [6, 7], late: [11, 15]}
conditions:
  entering: {enters: 1}
  staying: {enters: 0}
tests:
  - says: Valence as −dF/dt peaks at onset
    effect: 40 * (entering.onset.relief - max(entering.before.relief, entering.late.relief))
    unit: nats
    at_least: 0.02
    role: central
    by_construction: Any fall in free energy from one steady level to another gives such a peak.
  - says: Valence as mood peaks at onset
    effect: entering.onset.mood - max(entering.before.mood, entering.late.mood)
    at_least: 0.05
    role: central
control:
  cut: Inner observations carry no information, so rising meta-awareness resolves nothing.
  params: {inner_accuracy: 0.5}
figure:
  - {show: free_energy, of: &both [entering, staying]}
  - {show: relief, of: *both}
  - {show: mood, of: *both, title: "Valence as mood, the belief that it is positive"}
