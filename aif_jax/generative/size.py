"""How much memory one agent's step takes, for choosing tiles and refusing what cannot fit."""

import math

from aif_jax.errors import InputError
from aif_jax.generative.wiring import Site, Wiring

MAX_FLOATS_PER_AGENT = 2**27


def floats_per_agent(wiring: Wiring) -> int:
    """Estimate the numbers that are live during one agent's step."""
    floats = 0
    for node in wiring.nodes.values():
        if node.table and (node.learning or node.level):
            floats += math.prod(node.table.shape) * (4 if node.learning else 1)
    for name in wiring.levels:
        for group in wiring.groups[name]:
            sizes = [len(wiring.states[factor]) for factor in group.factors]
            floats += 3 * (math.prod(sizes) if group.exact else sum(sizes))
        floats += _planning_floats(wiring, name)
    return floats


def check_agent_fits(wiring: Wiring) -> None:
    """Refuse a model of which even one agent needs too much memory."""
    if (floats := floats_per_agent(wiring)) > MAX_FLOATS_PER_AGENT:
        name = max(wiring.levels, key=lambda level: _planning_floats(wiring, level))
        raise InputError(
            f"one agent's step needs about {floats * 4 / 2**30:.3g} GiB; the limit is "
            f"{MAX_FLOATS_PER_AGENT * 4 / 2**30:g} GiB. Shorten the horizon or shrink the tables.",
            ("levels", name, "horizon"),
        )


def _planning_floats(wiring: Wiring, name: str) -> int:
    level, policies, horizon = wiring.levels[name], wiring.policies[name], wiring.horizons[name]
    driven = {f: set(wiring.nodes[Site("B", f)].controls) for f in level.factors}
    for _ in range(min(horizon, len(driven)) - 1):
        for factor, controls in driven.items():
            controls.update(*(driven[p] for p in wiring.nodes[Site("B", factor)].parents))

    def branches(factors: tuple[str, ...]) -> int:
        if level.sophisticated:
            outcomes = math.prod(len(wiring.outcomes[m]) for m in level.modalities)
            return policies.count * (policies.count * outcomes) ** max(horizon - 1, 0)
        if policies.listed is not None:
            return policies.count
        own = [a for c, a in policies.controls.items() if any(c in driven[f] for f in factors)]
        return math.prod(map(len, own)) ** horizon

    floats = 3 * policies.count
    floats += sum(len(wiring.states[f]) * branches((f,)) for f in level.factors)
    for modality in level.modalities:
        parents = wiring.nodes[Site("A", modality)].parents
        sizes = sorted(len(wiring.states[parent]) for parent in parents)
        floats += len(wiring.outcomes[modality]) * math.prod(sizes[2:]) * branches(parents)
    return floats
