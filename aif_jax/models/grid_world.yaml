# S is the start, G the goal and x a pit. See docs/tasks.md.
#
#        a b c d
#    1   S . . .
#    2   . x x .
#    3   . . G .
#    4   . . . .
name: grid_world
about: Reach a goal four moves away, around two pits, with moves that can fail.

parameters:
  slip: {default: 0.1, min: 0, max: 1, about: A move fails and the agent stays where it is.}
  position_accuracy: {default: 0.95, min: 0, max: 1, about: "The row, or the column, is sensed rightly."}
  goal: {default: 3, about: The log preference for being at the goal.}
  pit: {default: -6, about: The log preference for being in a pit.}
  gamma_G: {default: 4, min: 0, symbol: γG, about: Confidence in plans.}
  horizon: {default: 3, min: 0, structural: true, about: Moves planned ahead.}
  episode: {default: 12, min: 2, about: Steps before the agent is put back at the start.}

trial_length: episode

levels:
  walker:
    factors:
      row:
        states: &rows [r1, r2, r3, r4]
        controls: move
        D: r1
        B:
          up: &back
            - [1, 1 - slip, 0, 0]
            - [0, slip, 1 - slip, 0]
            - [0, 0, slip, 1 - slip]
            - [0, 0, 0, slip]
          down: &forward
            - [slip, 0, 0, 0]
            - [1 - slip, slip, 0, 0]
            - [0, 1 - slip, slip, 0]
            - [0, 0, 1 - slip, 1]
          otherwise: identity
      column:
        states: &columns [a, b, c, d]
        controls: move
        D: a
        B: {left: *back, right: *forward, otherwise: identity}
    modalities:
      seen_row: {outcomes: *rows, parents: row, A: channel(position_accuracy)}
      seen_column: {outcomes: *columns, parents: column, A: channel(position_accuracy)}
      ground:
        outcomes: [floor, goal, pit]
        A:
          r2: {b: pit, c: pit, otherwise: floor}
          r3: {c: goal, otherwise: floor}
          otherwise: floor
        C: {log: [0, goal, pit]}
    controls:
      move: {actions: [stay, up, down, left, right]}
    horizon: horizon
    gamma_G: gamma_G

measures:
  at_goal: {value: outcome.ground.goal, about: Share of steps at the goal}
  arrived:
    value: outcome.ground.goal and trial_step == episode - 1
    per: trial_step == episode - 1
    about: Share of episodes that end at the goal
  in_pit: {value: outcome.ground.pit, about: Share of steps in a pit}
  located: {value: accuracy.row * accuracy.column, about: Belief in the true cell}
  free_energy: {value: free_energy, unit: nats, about: Free energy}

regimes:
  - {name: arriving, when: arrived > 0.75}
  - {name: wandering}
