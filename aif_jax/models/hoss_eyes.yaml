# The two-dimensional awareness state that Fleming (2020) proposes. The numbers are our choice.
extends: hoss
name: hoss_eyes
about: The HOSS observer, whose precision depends on whether its eyes are open.
eyes: true

parameters:
  p_open: {default: 0.5, about: The share of trials with open eyes. The observer knows it.}
  closed_precision: {default: 0.05, about: What closed eyes multiply the precision by.}
  cue_accuracy: {default: 0.95, about: How often the body reports the eyes rightly. 0.5 tells nothing.}

measures:
  seen_with_open_eyes: {value: seen and true.eyes.open, per: true.eyes.open, about: Share of trials seen with open eyes}
  seen_with_closed_eyes: {value: seen and true.eyes.closed, per: true.eyes.closed, about: Share of trials seen with closed eyes}

regimes:
  - {name: doubts_open_eyes, when: seen_with_open_eyes < 0.25}
  - {name: sees_with_closed_eyes, when: seen_with_closed_eyes > 0.05}
  - {name: sees_only_with_open_eyes}
