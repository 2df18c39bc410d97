# See docs/tasks.md.
name: volatile_bandit
about: Two arms swap their payoffs without warning. The agent learns each arm's odds, and forgets.

parameters:
  volatility: {default: 0.02, min: 0, max: 1, about: The arms swap at a step.}
  payoff: {default: 0.8, min: 0, max: 1, about: "The better arm wins, and the other loses."}
  forgetting: {default: 0.1, min: 0, max: 1, about: The share of learned counts lost at each pull.}
  learning_rate: {default: 1, min: 0, about: Counts that one pull adds.}
  prior_counts: {default: 2, min: 0.001, about: Pulls that each arm's even prior is worth.}
  win: {default: 3, about: The log preference for a win over a loss.}
  gamma_G: {default: 4, min: 0, symbol: γG, about: Confidence in plans.}

levels:
  gambler:
    factors:
      arm:
        states: &arms [left, right]
        controls: pull
        D: left
        B: {pull=left: left, pull=right: right}
    modalities:
      reward:
        outcomes: [win, loss]
        A: uniform
        C: {log: [win, 0]}
        learn_A: {confidence: prior_counts, rate: learning_rate, forgetting: forgetting}
    controls:
      pull: {actions: *arms}
    gamma_G: gamma_G

# The agent does not know that there is a better arm, or that it moves.
process:
  factors:
    better:
      states: *arms
      B: flip(volatility, volatility)
  modalities:
    reward:
      parents: [arm, better]
      A:
        better=left: {left: &good [payoff, 1 - payoff], right: &bad [1 - payoff, payoff]}
        better=right: {left: *bad, right: *good}

measures:
  wins: {value: outcome.reward.win, about: Share of pulls that win}
  better_arm: {value: true.arm == true.better, about: Share of pulls on the better arm}
  switches: {value: true.arm != action.pull, about: Share of pulls that change arm}
  novelty: {value: novelty, unit: nats, about: What the next pull is expected to teach}
  free_energy: {value: free_energy, unit: nats, about: Free energy}

regimes:
  - {name: tracking, when: better_arm > 0.65, about: Mostly on the better arm.}
  - {name: lost}
