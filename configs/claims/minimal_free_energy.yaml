section: §5
claim: MPE is the regime of lowest free energy.
design: >-
  A search looks for the lowest free energy over γA(1), γA(2), γB and γC. A second is confined to
  the corner of MPE: γA(2) of 2 or more, and γB and γC of 1/4 or less. Both are repeated in every
  setting, and their winners are measured on fresh agents. The gate stays open, because free
  energies under different gates cannot be compared. The search is the cross-entropy method on whole
  rollouts: draws are discrete, so a gradient through a rollout would be biased.
agents: 256
robustness: {perturbations: 32}
conditions:
  lowest:
    search:
      minimise: free_energy
      over:
        gamma_A1: &wide {from: 0.125, to: 8, scale: log}
        gamma_A2: *wide
        gamma_B: &wider {from: 0.03125, to: 8, scale: log}
        gamma_C: *wider
  lowest_in_corner:
    search:
      minimise: free_energy
      over:
        gamma_A1: *wide
        gamma_A2: {from: 2, to: 8, scale: log}
        gamma_B: &low {from: 0.03125, to: 0.25, scale: log}
        gamma_C: *low
  mpe: &mpe {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
  ordinary: {}
  volatile_world: {<<: *mpe, world_gamma_B: 0.125}
  fixed_signal: {<<: *mpe, signal_gamma_A2: 1}
tests:
  - says: The corner of MPE reaches the lowest free energy
    effect: lowest_in_corner.free_energy - lowest.free_energy
    unit: nats above it
    at_most: 0.02
    role: central
  - says: At the lowest free energy, the agents are in MPE
    effect: lowest.mpe_mode
    unit: of the agents
    at_least: 0.5
    role: central
  - says: MPE has lower free energy than the ordinary state
    effect: ordinary.free_energy - mpe.free_energy
    unit: nats
    at_least: 0.02
control:
  cut: Inner observations carry no information, so meta-awareness can lower nothing.
  params: {inner_accuracy: 0.5}
figure:
  - {show: free_energy, of: [ordinary, mpe, lowest_in_corner, lowest]}
  - {show: free_energy, of: [mpe, volatile_world], across: {gamma_B: &axis {from: 0.125, to: 8, points: 13, scale: log}}}
  - {show: free_energy, of: [mpe, fixed_signal], across: {gamma_A2: *axis}}
  - {show: regime, of: mpe, across: &map {gamma_B: *axis, gamma_C: *axis}, title: Regime at γA(2) = 4}
  - {show: free_energy, of: mpe, across: *map, title: Free energy at γA(2) = 4}
  - {show: free_energy, of: volatile_world, across: *map, title: The same in a volatile world}
