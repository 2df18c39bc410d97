# What every experiment shares. docs/claims.md gives the method.
#
# Smallest effects of interest follow one convention, unless an experiment says why not:
#   a probability or a share            0.05
#   free energy, information, effort    0.02 nats a step
#   a duration or a small rate          a tenth of its size
#   "the agents are in a regime"        half of them
#
# One precision alone is compared at 1/4 and 4. "MPE" is γA(2) = 4 with γB = γC = 1/8, and
# "ordinary" is every precision at 1.
experiments:
  - meta_awareness
  - awareness_of_awareness
  - mastery
  - openness
  - equanimity
  - effortlessness
  - non_conceptuality
  - absorption
  - zero_person
  - timelessness
  - bliss
  - minimal_free_energy
  - impulsiveness
  - neural
  - deepening
  - regress
  - self_directed

defaults:
  model: mpe
  agents: 512
  steps: 400
  burn_in: 100
  seed: 0
  robustness:
    contexts:
      world_gamma_B: [0.125, 2]
      signal_gamma_A2: [1, 4]
      gamma_C2: [0.125, 4]
    variant: mpe_inferred
    perturbations: 64
    spread: 1.5
    enough: 0.8
    perturb:
      [
        "*_accuracy", "gain_*", pleasure, pain, unsettled, habit, react_habit, capture, lapse,
        drift_back, settle, "slip_*", mood_swing, "believed_*", "fade_*", wake, "novice_*",
        self_change, no_go_rate, stray, haze, clearing,
      ]
    columns:
      [
        "rest_neutral_to_*", "rest_pleasant_to_*", "rest_unpleasant_to_*",
        "react_neutral_to_*", "react_pleasant_to_*", "react_unpleasant_to_*",
      ]
