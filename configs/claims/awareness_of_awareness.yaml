section: §4.1.1
claim: Level 3 comes to know γA(2).
design: >-
  Accuracy would flatter level 3, since priors alone score about 0.8. So the effect is its belief
  that γA(2) is high while it is, less that belief while it is not: 0 for an agent that knows nothing.
  One group observes its awareness directly. The other has only the messages from level 2.
params: {gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
measures:
  hit:
    value: belief.awareness.aware * true.awareness.aware
    per: true.awareness.aware
    about: Belief in being aware, while aware
  false_alarm:
    value: belief.awareness.aware * true.awareness.unaware
    per: true.awareness.unaware
    about: Belief in being aware, while unaware
conditions:
  observed: {gamma_A3: 1}
  from_below: {gamma_A3: 0}
  priors_only: {gamma_A3: 0, gamma_A2: 0}
tests:
  - says: With its own observation, level 3 tells high γA(2) from low
    effect: observed.hit - observed.false_alarm
    at_least: 0.05
    role: central
    by_construction: It is given a channel that reports the state which sets γA(2).
  - says: It does so from level 2's messages alone
    effect: from_below.hit - from_below.false_alarm
    at_least: 0.05
control:
  cut: Awareness sets no precision, and its own observation is noise.
  params: {gain_aware: 1, gain_unaware: 1, awareness_accuracy: 0.5}
figure:
  - {show: [hit, false_alarm], of: &all [observed, from_below, priors_only], title: Belief in being aware}
  - {show: awareness_of_awareness, of: *all, title: Belief in the true state}
  - show: [hit, false_alarm]
    of: from_below
    across: {gamma_A2: {from: 0.125, to: 8, points: 7, scale: log}}
    title: Belief in being aware, from messages alone
