section: §4.5, §4.7
claim: A horizon near 0 with precise senses leaves a "changing now".
design: >-
  An agent in MPE with horizon 0 and γA(1) = 4 should plan nothing, keep changing its beliefs, and
  believe what it senses at this moment. It is compared with the same agent with dim senses, with
  the same agent with horizon 2, and with an ordinary agent.
measures:
  presence:
    value: >-
      belief.contact.neutral * outcome.sense.neutral + belief.contact.pleasant * outcome.sense.pleasant
      + belief.contact.unpleasant * outcome.sense.unpleasant
    about: Belief in what is sensed at this moment
conditions:
  now: &now {horizon: 0, gamma_A1: 4, gamma_A2: 4, gamma_B: 0.125, gamma_C: 0.125}
  dim_senses: {<<: *now, gamma_A1: 0.25}
  with_horizon: {<<: *now, horizon: 2}
  ordinary: {horizon: 2}
tests:
  - says: Precise senses keep beliefs changing
    effect: now.information_length_1 - dim_senses.information_length_1
    unit: nats
    at_least: 0.02
    role: central
    by_construction: A sharp likelihood against a flat prior moves belief at every step.
  - says: The present outcome rules belief more than it ordinarily does
    effect: now.presence - ordinary.presence
    at_least: 0.05
  - says: Nothing is planned
    effect: now.planning
    unit: nats
    at_most: 0.02
    by_construction: At horizon 0 the agent acts from habit.
  - says: The short horizon itself adds to the rule of the present
    effect: now.presence - with_horizon.presence
    at_least: 0.05
    role: aside
control:
  cut: The senses carry no information, so their precision has nothing to sharpen.
  params: {sense_accuracy: 0.333333}
figure:
  - {show: information_length_1}
  - {show: presence}
  - {show: planning}
