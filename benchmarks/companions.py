"""Time the companion models: a first call, which compiles, and the median of later ones."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import aif_jax as aif
from aif_jax.bench.timing import Job, seconds
from aif_jax.models import amortised, hoss, mental_action


def simulating(name: str, agents: int, steps: int) -> tuple[str, Callable[[], Any], int]:
    model, label = aif.models.builtin(name), f"simulate {name}, {agents:,} × {steps:,} steps"
    return label, lambda: aif.simulate(model, steps, agents), agents * steps


def cases() -> Iterator[tuple[str, Callable[[], Any], int]]:
    """Give a label, a call, and the agent-steps or samples in it."""
    for name in ("mental_action_published", "mental_action"):
        yield from (simulating(name, agents, 100) for agents in (1, 65_536))
    yield simulating("hoss", 16_384, 600)
    yield simulating("amortised", 256, 500)
    rng = np.random.default_rng(0)
    for agents in (1, 4096):
        states = rng.integers(2, size=(3, agents, 100))
        label = f"replay_published, {agents:,} × 100 steps"
        yield label, lambda s=states: mental_action.replay_published(*s), agents * 100
    for samples, contents, features in ((1, 3, 2), (10**6, 3, 2), (20_000, 50, 20)):
        x, means = rng.normal(size=(samples, features)), rng.normal(size=(contents, features))
        label = f"hoss.infer, {samples:,} samples of {features} features, {contents} means"
        yield label, lambda x=x, means=means: hoss.infer(x, means), samples
    data = rng.normal(size=(4096, 6))
    for agents in (1, 64):
        label = f"amortised.train, {agents} × 2,000 steps"
        yield label, lambda n=agents: amortised.train(data, agents=n), agents * 2000


if __name__ == "__main__":
    for label, call, work in cases():
        began = time.perf_counter()
        call()
        first, later = time.perf_counter() - began, seconds(Job(call, work), 0.3)
        print(f"{label:<56}{first:6.2f} s, then {later:8.4f} s: {work / later:12,.0f} a second")
