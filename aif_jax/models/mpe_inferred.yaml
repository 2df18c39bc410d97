# The MPE model as the paper's Figure 2 draws it. Level 2 gives each precision of level 1 its prior,
# level 1 infers that precision from its own charges, and each charge goes back up as a message.
extends: mpe
name: mpe_inferred
about: The MPE model with all four precisions of level 1 inferred, each sending its charge up.

parameters:
  precision_memory: {default: 20, min: 1, about: Steps over which a precision forgets its evidence.}

levels:
  perception:
    factors:
      contact:
        gamma_B: &inferred {inferred: true, memory: precision_memory}
    modalities:
      sense: {gamma_A: *inferred, gamma_C: *inferred}
    gamma_G: *inferred

links:
  gamma_A.sense: {message: charge}
  gamma_B.contact: {message: charge}
  gamma_C.sense: {message: charge}
  gamma_G.perception: {message: charge}

measures:
  inferred_gamma_A: {value: gamma_A.sense, about: γA of level 1 as inferred}
  inferred_gamma_B: {value: gamma_B.contact, about: γB of level 1 as inferred}
  inferred_gamma_C: {value: gamma_C.sense, about: γC of level 1 as inferred}
  inferred_gamma_G: {value: gamma_G.perception, about: γG of level 1 as inferred}
