# The self is a slow state that exists only in the agent's model. It is inferred from how distracted
# the agent has lately seemed, and is a parent of attention. The counts start flat, so whatever the
# self explains has been learned. Reactions capture attention, but this agent is never shown that.
extends: mpe
name: mpe_self
about: An agent that can put its lapses down to a self, and cannot see their true cause.

parameters:
  sitting: {default: 400, min: 1, structural: true, about: Steps in a sitting.}
  self_change: {default: 0.03, min: 0, max: 1, about: The self changes.}
  self_accuracy: {default: 0.75, min: 0, max: 1, about: A restless self seems distracted.}

trial_length: sitting

levels:
  mind:
    factors:
      self:
        states: [calm, restless]
        B: flip(self_change, self_change)
        real: false
        persistent: true
      attention:
        parents: [attention, self]
        # Counts about a hidden parent reinforce their own noise if each step feeds the next.
        learn_B: {counts: [1, 1], novelty: false, when: trial}
    modalities:
      felt_lapse:
        outcomes: [focused, distracted]
        parents: self
        A: channel(self_accuracy)

process:
  factors:
    attention: {parents: attention}
  modalities:
    felt_lapse: {parents: attention, A: channel(inner_accuracy), gamma_A: signal_gamma_A2}
