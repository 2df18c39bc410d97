# The masking experiment of Fleming (2020), Figure 5C. One step is one trial: see docs/hoss.md.
kind: hoss
name: hoss
about: An observer that infers what it was shown, and whether it was shown anything.

parameters:
  gamma: {default: 1, min: 0, symbol: γ, about: Stands for the time from the stimulus to its mask.}
  precision: {default: sqrt(gamma), about: What the observer divides the covariance by.}
  signal_precision: {default: precision, about: What it is really divided by.}
  p_present: {default: 0.5, symbol: P(present), about: The observer's prior that something is shown.}
  p_first: {default: 0.5, min: 0, max: 1, about: "Its prior for w1, given that something is."}
  world_present: {default: 2 / 3, about: The share of trials on which something is shown.}
  strength: {default: 1, about: How far a content raises its own feature.}
  correlation: {default: 0, min: -1, max: 1, about: Between the two features' noise.}

means:
  - [0.5, 0.5 + strength]
  - [0.5 + strength, 0.5]
  - [0.5, 0.5]
covariance: [[1, correlation], [correlation, 1]]
content_prior: [p_first, 1 - p_first]

measures:
  hit_rate:
    value: seen and true.awareness.present
    per: true.awareness.present
    about: Share of stimuli that are seen
  false_alarm_rate:
    value: seen and true.awareness.absent
    per: true.awareness.absent
    about: Share of blank trials reported as seen
  accuracy: {value: correct, per: true.awareness.present, about: Share of stimuli identified when forced to choose}
  accuracy_unseen:
    value: correct and not seen
    per: true.awareness.present and not seen
    about: The same for stimuli that were not seen
  content_confidence: {value: confidence, about: Belief in the likeliest content}
  kl_content_seen: {value: kl_content * seen, per: seen, unit: nats, about: Update about content when seen}
  kl_content_unseen: {value: kl_content * (not seen), per: not seen, unit: nats, about: Update about content when unseen}
  kl_awareness_seen: {value: kl_awareness * seen, per: seen, unit: nats, about: Update about presence when seen}
  kl_awareness_unseen: {value: kl_awareness * (not seen), per: not seen, unit: nats, about: Update about presence when unseen}
  free_energy: {value: -log_evidence, unit: nats, about: "Surprise, which exact inference attains"}

regimes:
  - {name: guessing, when: hit_rate - false_alarm_rate < 0.1}
  - {name: ignition, when: kl_content_seen > 1.5 * kl_content_unseen}
  - {name: detection, about: Stimuli are told from blanks with no larger update when seen.}
