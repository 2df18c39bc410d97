# A passive listener learns how often each tone comes. See docs/tasks.md.
name: oddball
about: A stream of standard tones with rare deviants, heard by an agent that learns their rate.

parameters:
  deviant_rate: {default: 0.1, min: 0, max: 1, about: A tone is a deviant.}
  audibility: {default: 0.98, min: 0, max: 1, about: A tone is heard as it was played.}
  gamma_A: {default: 1, min: 0, symbol: γA, about: "Attention: how far the agent trusts its ears."}
  prior_counts: {default: 2, min: 0.001, about: "Tones that the flat prior is worth."}
  forgetting: {default: 0.01, min: 0, max: 1, about: The share of learned counts lost at each tone.}

levels:
  listener:
    factors:
      tone:
        states: &tones [standard, deviant]
        parents: []
        B: uniform
        learn_B: {confidence: prior_counts, forgetting: forgetting, novelty: false}
    modalities:
      heard:
        outcomes: *tones
        A: channel(audibility)
        gamma_A: gamma_A
    horizon: 0

process:
  factors:
    tone:
      B: &rates [1 - deviant_rate, deviant_rate]
      D: *rates

measures:
  deviant_response:
    value: update.tone * true.tone.deviant
    per: true.tone.deviant
    unit: nats
    about: Belief update at a deviant
  standard_response:
    value: update.tone * true.tone.standard
    per: true.tone.standard
    unit: nats
    about: Belief update at a standard
  expected_rate: {value: prior.tone.deviant, about: The rate of deviants that the agent expects}
  free_energy: {value: free_energy, unit: nats, about: Free energy}

regimes:
  - {name: mismatch, when: deviant_response - standard_response > 0.5, about: Deviants stand out.}
  - {name: no_mismatch}
