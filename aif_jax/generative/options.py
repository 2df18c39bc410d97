"""Refuse options that would do nothing, or that contradict each other."""

import warnings

import numpy as np

from aif_jax.errors import InputError
from aif_jax.generative.parts import DEFAULT_ITERATIONS, Level
from aif_jax.generative.wiring import Node, Site, Wiring


def check_options(wiring: Wiring, has_trials: bool) -> None:
    """Raise for the first option that the model would otherwise ignore."""
    for name, level in wiring.levels.items():
        _check_level(wiring, name, level)
    for site, node in wiring.nodes.items():
        if node.learning:
            _check_learning(wiring, site, node, has_trials)
    for name in sorted(wiring.persistent | wiring.truly_persistent) if not has_trials else ():
        node = wiring.nodes.get(Site("B", name)) or wiring.nodes[Site("true_B", name)]
        raise InputError("does nothing without a `trial_length`.", (*node.path, "persistent"))


def _check_level(wiring: Wiring, name: str, level: Level) -> None:
    def refuse(key: str, problem: str) -> InputError:
        return InputError(problem, ("levels", name, key))

    if level.inference == "exact" and level.iterations != DEFAULT_ITERATIONS:
        raise refuse("iterations", "does nothing with exact inference. Remove it.")
    if level.E is not None and any(
        control.habit is not None for control in level.controls.values()
    ):
        raise refuse("E", "give either E or the controls' habits, not both.")
    habits = [level.E, level.learn_E, *(control.habit for control in level.controls.values())]
    if level.gamma_E != 1 and all(habit is None for habit in habits):
        raise refuse("gamma_E", "does nothing without a habit. Give a control its `habit`.")
    if level.sophisticated and level.policies is not None:
        raise refuse("policies", "does nothing with sophisticated inference, which builds its own.")
    if not wiring.policies[name].controls:
        for key in ("E", "learn_E", "policies", "sophisticated"):
            if getattr(level, key) is not None:
                raise refuse(key, "does nothing, as this level has no choice of action.")
        if level.action_precision != 1:
            raise refuse("action_precision", "does nothing, as this level has no choice of action.")
        if level.gamma_G.inferred or wiring.nodes[Site("G", name)].link:
            raise refuse("gamma_G", "does nothing, as this level has no choice of action.")


def _check_learning(wiring: Wiring, site: Site, node: Node, has_trials: bool) -> None:
    path, learning = (*node.path, f"learn_{site.kind}"), node.learning
    assert learning is not None
    if not has_trials and (site.kind == "D" or learning.when == "trial"):
        raise InputError("learning at the end of a trial needs a `trial_length`.", path)
    if site.kind == "D" and learning.when == "step":
        raise InputError("D is learned at the end of each trial.", (*path, "when"))
    if site.kind == "D" and (
        site.name in wiring.persistent
        or site.name not in wiring.nodes[Site("B", site.name)].parents
    ):
        raise InputError(
            "needs a factor that is its own parent and starts afresh each trial.", path
        )
    if site.kind in ("D", "E") and learning.novelty is not None:
        raise InputError("only A and B add novelty to G.", (*path, "novelty"))
    if site.kind == "A" and _is_symmetric(wiring, node):
        warnings.warn(
            f"{'.'.join(map(str, path))}: the counts and the beliefs about their parents are all "
            "flat, so learning cannot break the symmetry between states. Make one of them uneven.",
            stacklevel=2,
        )


def _is_symmetric(wiring: Wiring, node: Node) -> bool:
    """Say whether nothing can ever tell apart the states that a learned likelihood depends on."""

    def columns_equal(other: Node) -> bool:
        table = other.counts or other.table
        flat = None if table is None or table.cells else table.numbers.reshape(table.shape[0], -1)
        return flat is not None and np.allclose(flat, flat[:, :1])

    def stays_flat(factor: str) -> bool:
        start, moves = (wiring.nodes[Site(kind, factor)] for kind in "DB")
        D, B = start.counts or start.table, moves.counts or moves.table
        if D is None or B is None or D.cells or B.cells:
            return False
        reached = (B.numbers / B.numbers.sum(0).clip(1e-30)).mean(
            tuple(range(1, 1 + len(moves.parents)))
        )
        return np.allclose(D.numbers, D.numbers[0]) and np.allclose(reached, reached[0])

    seeing = [
        other for other in wiring.of_kind("A").values() if set(other.parents) & set(node.parents)
    ]
    return all(map(columns_equal, seeing)) and all(map(stays_flat, node.parents))
