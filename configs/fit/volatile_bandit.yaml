# Two arms that swap. All that the agent sees is recorded, so the likelihood is exact.
title: Volatile bandit
name: forgetting
model: volatile_bandit

fit:
  gamma_G: {prior: lognormal, median: 1.5, sigma: 0.6}
  forgetting: {prior: loguniform, min: 0.02, max: 0.5}

columns:
  choice: {action: pull}
  reward: {observation: reward, step: 1}  # the result of the choice on the same row

alternatives:
  perfect_memory:
    params: {forgetting: 0}

identifiable: [gamma_G, forgetting]
design: {participants: 100, trials: 600}
