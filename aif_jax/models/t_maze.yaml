# See docs/tasks.md.
name: t_maze
about: One arm of a maze is baited. The agent has two moves, and may spend one on a cue.

parameters:
  cue_validity: {default: 0.98, min: 0, max: 1, about: The cue points to the baited arm.}
  reward_probability: {default: 0.95, min: 0, max: 1, about: "The baited arm wins, and the other loses."}
  baited_left: {default: 0.5, min: 0, max: 1, about: The left arm is the baited one.}
  win: {default: 2, about: The log preference for a win.}
  loss: {default: -4, about: The log preference for a loss.}
  gamma_G: {default: 8, min: 0, symbol: γG, about: Confidence in plans.}
  horizon: {default: 2, min: 0, structural: true, about: Moves planned ahead.}

trial_length: 3

levels:
  maze:
    factors:
      place:
        states: &places [centre, left, right, cue]
        controls: move
        D: centre
        B:  # An arm cannot be left.
          place=left: left
          place=right: right
          otherwise: {move=centre: centre, move=left: left, move=right: right, move=cue: cue}
      bait:
        states: [left, right]
        D: [baited_left, 1 - baited_left]
    modalities:
      reward:
        outcomes: [nothing, win, loss]
        A:
          place=left:
            left: &good {win: reward_probability, loss: 1 - reward_probability}
            right: &bad {win: 1 - reward_probability, loss: reward_probability}
          place=right: {left: *bad, right: *good}
          otherwise: nothing
        C: {log: [0, win, loss]}
      hint:
        outcomes: [left, right]
        A:
          cue: channel(cue_validity)
          otherwise: uniform
    controls:
      move: {actions: *places}
    horizon: horizon
    gamma_G: gamma_G

measures:
  cue_first:
    value: trial_step == 0 and action.move.cue
    per: trial_step == 0
    about: Share of trials that begin with the cue
  gambles:
    value: trial_step == 0 and (action.move.left or action.move.right)
    per: trial_step == 0
    about: Share of trials that begin with an arm
  wins:
    value: trial_step == 2 and outcome.reward.win
    per: trial_step == 2
    about: Share of trials that end in a win
  losses:
    value: trial_step == 2 and outcome.reward.loss
    per: trial_step == 2
    about: Share of trials that end in a loss
  free_energy: {value: free_energy, unit: nats, about: Free energy}

regimes:
  - {name: informed, when: cue_first > 0.5 and wins + losses > 0.5, about: Reads the cue and then bets.}
  - {name: gambling, when: wins + losses > 0.5, about: Bets without the cue.}
  - {name: abstaining, about: Mostly keeps out of the arms.}
