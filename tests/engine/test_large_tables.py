"""Large tables take other routes: a background with exceptions, or one matrix product."""

import numpy as np
import oracles
import pytest
from oracles import columns, one_level

import aif_jax as aif
from aif_jax.engine import tables
from aif_jax.generative.wiring import Site

SIZE = 36


def ring(shift, slip=0.1):
    stay = np.eye(SIZE)
    return (1 - slip) * np.roll(stay, shift, 0) + slip * stay


def mostly_background(rng):
    A = np.where(np.eye(SIZE), 0.6, 0.4 / (SIZE - 1))
    # One exception below its column's background.
    A[:, 3] = np.where(np.arange(SIZE) == 5, 0, 1 / (SIZE - 1))
    return A, np.stack([ring(-1), ring(0), ring(2)], -1)


def dense(rng):
    return columns(rng, SIZE, SIZE), columns(rng, SIZE, SIZE, 3)


@pytest.mark.parametrize(("build", "is_sparse"), [(mostly_background, True), (dense, False)])
@pytest.mark.parametrize("horizon", [0, 2])
def test_beliefs_and_g_match_plain_arithmetic(build, is_sparse, horizon):
    rng = np.random.default_rng(1)
    (A, B), C, D = build(rng), rng.normal(size=SIZE), columns(rng, SIZE)
    model = aif.from_arrays([A], [B], [C], [D], horizon=horizon)
    for kind in "AB":
        assert bool(tables.pattern(aif.Engine(model).wiring.nodes[Site(kind, "0")])) == is_sparse
    seen, done, gammas = rng.integers(SIZE, size=4), rng.integers(3, size=4), [0.3, 2.0]
    # γB differs by agent in the sparse case; in the dense one B is shared.
    params = {"gamma_A": gammas} | ({"gamma_B": gammas[::-1]} if is_sparse else {})
    found = aif.replay(model, seen, done, params=params)

    for agent, gamma in enumerate(gammas):
        a = oracles.temper(A, gamma)
        b = oracles.temper(B, gammas[1 - agent]) if is_sparse else B
        beliefs = [D]
        for t in range(4):
            beliefs, _ = oracles.bayes([a], [[0]], beliefs, [seen[t]])
            np.testing.assert_allclose(found.belief_0[agent, t], beliefs[0], atol=1e-5)
            if horizon:
                G = [
                    oracles.expected_free_energy([a], [b], [C], [[0]], [[0]], beliefs, policy)
                    for policy in oracles.all_policies([b], horizon)
                ]
                np.testing.assert_allclose(found.G[agent, t], G, rtol=1e-5)
            beliefs = oracles.predict([b], [[0]], beliefs, [done[t]])


def linked_model():
    moves = np.stack([np.stack([ring(s * k) for k in (1, 3)], -1) for s in (-1, 0, 1)], -2)
    data = one_level(
        {"place": {"states": SIZE, "controls": ["way", "pace"], "B": moves}},
        {"sight": {"outcomes": SIZE, "A": "channel(accuracy)", "C": {"log": np.cos(range(SIZE))}}},
        {"pace": {"actions": 2}, "way": {"actions": 3}},
        parameters={"accuracy": 0.7},
    )
    data["levels"]["above"] = {
        "factors": {"care": {"states": 2, "B": "flip(0.2, 0.2)"}},
        "modalities": {"felt": {"outcomes": 2, "A": "channel(0.8)"}},
    }
    link = {"factor": "care", "gains": [2, 0.5], "message": "evidence"}
    data["links"] = [
        link | {"sets": "gamma_A", "of": "sight"},
        link | {"sets": "gamma_B", "of": "place"},
    ]
    return aif.Model(**data)


def test_linked_sparse_tables_match_the_dense_route(monkeypatch):
    def run():
        params = {"accuracy": np.array([0.01, 0.9])}
        return aif.jit(lambda: aif.rollout(linked_model(), 6, 2, params=params))()

    nodes = aif.Engine(linked_model()).wiring.nodes
    assert tables.pattern(nodes[Site("A", "sight")]) and tables.pattern(nodes[Site("B", "place")])
    sparse = run()
    monkeypatch.setattr(tables, "_pattern", lambda *_: None)
    for name, value in run().items():
        np.testing.assert_allclose(sparse[name], value, rtol=1e-4, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("horizon", [0, 1])
def test_the_next_prior_follows_controls_listed_in_another_order(horizon):
    rng = np.random.default_rng(2)
    B, D = columns(rng, 5, 5, 3, 2), columns(rng, 5)
    data = one_level(
        {"s": {"states": 5, "controls": ["u", "v"], "B": B, "D": D}},
        {"o": {"outcomes": 2, "A": "uniform"}},
        {"v": {"actions": 2}, "u": {"actions": 3}},
        {"horizon": horizon},
    )
    found = aif.replay(aif.Model(**data), [0, 0, 0], {"u": [2, 1], "v": [0, 1]})
    np.testing.assert_allclose(found.belief_s[2], B[..., 1, 1] @ B[..., 2, 0] @ D, atol=1e-6)
