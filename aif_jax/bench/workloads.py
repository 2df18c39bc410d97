"""The benchmark's models: four fixed ones, and a generator of others."""

import dataclasses
import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aif_jax.generative.arrays import from_arrays
from aif_jax.generative.model import Model

Arrays = list[NDArray[np.float64]]


@dataclasses.dataclass(frozen=True, eq=False)
class Workload:
    """A one-level model in pymdp's axes, inferred by mean field."""

    name: str
    A: Arrays
    B: Arrays
    C: Arrays
    D: Arrays
    A_dependencies: list[list[int]]
    horizon: int
    iterations: int

    def model(self) -> Model:
        return from_arrays(
            self.A,
            self.B,
            self.C,
            self.D,
            self.A_dependencies,
            horizon=self.horizon,
            inference="mean_field",
            iterations=self.iterations,
        )

    @property
    def policies(self) -> int:
        return math.prod(table.shape[-1] for table in self.B) ** self.horizon

    @property
    def shape(self) -> str:
        return f"{' × '.join(str(len(start)) for start in self.D)}; {self.policies}"


def standard() -> dict[str, Workload]:
    """Return tiny, tmaze, grid and factored."""
    stored = json.loads(Path(__file__).with_name("workloads.json").read_bytes())
    return {
        name: Workload(name, **(data | {key: [np.array(a) for a in data[key]] for key in "ABCD"}))
        for name, data in stored.items()
    }


def random_tables(
    name: str,
    states: list[int],
    actions: list[int],
    outcomes: list[int],
    parents: list[list[int]],
    horizon: int,
    seed: int = 0,
) -> Workload:
    """Return a model of this shape with dense random tables."""
    rng = np.random.default_rng(seed)

    def columns(size: int, *conditions: int) -> NDArray[np.float64]:
        return np.moveaxis(rng.dirichlet(np.ones(size), conditions), -1, 0)

    return Workload(
        name,
        A=[
            columns(size, *(states[f] for f in of))
            for size, of in zip(outcomes, parents, strict=True)
        ],
        B=[columns(size, size, count) for size, count in zip(states, actions, strict=True)],
        C=[rng.normal(size=size) for size in outcomes],
        D=[np.full(size, 1 / size) for size in states],
        A_dependencies=parents,
        horizon=horizon,
        iterations=8 if any(len(of) > 1 for of in parents) else 1,
    )


def draw(seed: int) -> Workload:
    """Return a model of random shape, to check that speed is not tuned to the fixed four.

    It has 1 to 4 factors of 2 to 24 states, 1 to 4 actions for each, modalities of 2 to 16
    outcomes with 1 or 2 parents, and a horizon of 1 to 3 that keeps it within 512 policies.
    """
    rng = np.random.default_rng(seed)

    def size(largest: int) -> int:
        return round(math.exp(rng.uniform(math.log(2), math.log(largest))))

    factors = int(rng.integers(1, 5))
    states = [size(24) for _ in range(factors)]
    actions = [int(rng.integers(2 if f == 0 else 1, 5)) for f in range(factors)]
    firsts = [*range(factors), *rng.integers(factors, size=rng.integers(0, 2)).tolist()]
    parents = [sorted({first, int(rng.integers(factors))}) for first in firsts]
    longest = max(h for h in (1, 2, 3) if math.prod(actions) ** h <= 512)
    horizon = int(rng.integers(1, longest + 1))
    return random_tables(
        f"draw_{seed}", states, actions, [size(16) for _ in parents], parents, horizon, seed
    )


def spread_precisions(agents: int) -> dict[str, NDArray[np.float64]]:
    """Give each agent its own γA and γC, from 0.5 to 4, in unrelated orders."""
    fractions = np.arange(agents) * np.array([[0.6180339887], [0.7548776662]]) % 1
    return dict(zip(("gamma_A", "gamma_C"), 0.5 + 3.5 * fractions, strict=True))
