# One step is one step of training, on new observations: see docs/amortised.md.
kind: amortised
name: amortised
about: Recognition and generative networks that learn a linear-Gaussian world together.

parameters:
  observed: {default: 6, about: Features in an observation.}
  causes: {default: 2, about: The world's hidden causes.}
  noise: {default: 0.5, symbol: σ, about: The standard deviation of the world's noise.}
  latents: {default: causes, about: The causes that the agent infers.}
  depth: {default: 0, about: Hidden layers in each network. At 0 both are linear.}
  width: {default: 16, about: Units in a hidden layer.}
  batch: {default: 32, about: Observations in a step.}
  learning_rate: {default: 0.03, min: 0, max: 1, about: Adam's first step size.}
  rate_halves_at: {default: 200, min: 1, about: The step by which it has halved.}
  rate: {default: learning_rate / (1 + step / rate_halves_at), about: The step size in force.}
  samples: {default: 16, about: Samples in the importance-weighted bound.}
  refinements: {default: 8, about: Rounds in which a guess is refined.}

measures:
  free_energy: {value: free_energy, unit: nats, about: Free energy of an observation}
  gap: {value: free_energy + log_evidence, unit: nats, about: How far the bound is below the world's log evidence}
  importance_gain: {value: importance_gain, unit: nats, about: What importance weights add to the bound}
  refinement_gain: {value: refinement_gain, unit: nats, about: What refining the guess adds to the bound}
  complexity: {value: complexity, unit: nats, about: Divergence of the guess from the prior}
  accuracy: {value: accuracy, unit: nats, about: Expected log likelihood}

regimes:
  - {name: tight, when: gap < 0.05}
  - {name: poor_guesses, when: importance_gain > gap / 2, about: Recognition accounts for most of the gap.}
  - {name: poor_model}
