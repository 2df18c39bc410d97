# An open question of Sandved-Smith et al. (2021): level 3 is set free, and acts as level 2 does.
extends: mental_action
name: mental_action_free
about: The sound agent, with policies over its own meta-awareness.

parameters:
  change_at: null
  awareness_change: {about: Meta-awareness fades.}
  awareness_return: {default: awareness_change, min: 0, max: 1, about: It returns by itself.}
  awareness_preference: {default: preference, about: "C is plus this for seeming meta-aware, and minus this otherwise."}
  starts_high: {default: 1, min: 0, max: 1, about: The probability that meta-awareness really starts high.}
  flattery: {default: 0, min: 0, max: 1, about: "How often it feels meta-aware whatever it is, unknown to itself."}

levels:
  awareness:
    factors:
      meta_awareness:
        controls: reflective
        D: uniform
        B:
          stay: flip(awareness_change, awareness_return)
          switch: flip(1, 1)
    modalities:
      felt_awareness:
        C: {log: [awareness_preference, -awareness_preference]}
    controls:
      reflective:
        actions: [stay, switch]
        habit:
          - stay_habit / (stay_habit + switch_habit)
          - switch_habit / (stay_habit + switch_habit)
    horizon: 1
    action_precision: action_precision
    gamma_G: gamma_G

process:
  factors:
    meta_awareness: {B: null, D: [starts_high, 1 - starts_high]}
  modalities:
    felt_awareness:
      A:
        - [1 - (1 - flattery) * (1 - awareness_accuracy), 1 - (1 - flattery) * awareness_accuracy]
        - [(1 - flattery) * (1 - awareness_accuracy), (1 - flattery) * awareness_accuracy]

measures:
  aware: {value: true.meta_awareness.high, about: Share of time truly meta-aware}
  seems_aware: {value: belief.meta_awareness.high > 0.5, about: Share of time it believes that it is}
  deluded:
    value: true.meta_awareness.low and belief.meta_awareness.high > 0.5
    about: Share of time it wrongly believes that it is meta-aware
  delusion_length:
    value: true.meta_awareness.low and belief.meta_awareness.high > 0.5
    per: >
      true.meta_awareness.low and belief.meta_awareness.high > 0.5 and
      (step == 0 or previous.true.meta_awareness.high or previous.belief.meta_awareness.high <= 0.5)
    unit: steps
    about: Mean length of such a spell

regimes:
  - {name: deluded, when: deluded > 0.25}
  - {name: unaware, when: aware < 0.25}
  - {name: drifting, when: aware < 0.75}
  - {name: aware}
