import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from oracles import columns, one_level, temper
from pymdp.agent import Agent

import aif_jax as aif

A_PARENTS, B_PARENTS = [[1, 0], [1]], [[0], [0, 1]]
RNG = np.random.default_rng(0)
A = [columns(RNG, 4, 3, 2), columns(RNG, 2, 3)]
B = [columns(RNG, 2, 2, 3), columns(RNG, 3, 2, 3, 2)]
D = [columns(RNG, 2), columns(RNG, 3)]
SEEN = np.array([[1, 0], [3, -1], [0, 1], [2, 1]])
DONE = np.array([[2, 1], [0, 0], [1, 1], [0, 1]])
COUPLED = aif.from_arrays(A, B, None, D, A_PARENTS, B_PARENTS)


def paths(start, evidence, moves):
    """Return the unnormalised probability of every path, with one axis for each step."""
    joint = start * evidence[0]
    for seen, move in zip(evidence[1:], moves, strict=False):
        joint = joint[..., None] * move.T * seen
    return joint


def marginal(joint, *steps):
    return joint.sum(tuple(set(range(joint.ndim)) - set(steps))) / joint.sum()


def coupled_paths(steps, gamma=1):
    first, second = (temper(table, gamma) for table in A)
    evidence = [(first[o].T * (second[p] if p >= 0 else 1)).ravel() for o, p in SEEN[:steps]]
    moves = [np.einsum("ia,jab->ijab", B[0][..., u], B[1][..., v]).reshape(6, 6) for u, v in DONE]
    return paths(np.outer(*D).ravel(), evidence, moves)


def test_exact_smoothing_sums_over_every_path_for_each_agent():
    names = ["belief_0", "belief_1", "transition_1", "surprise"]
    found = aif.smooth(COUPLED, SEEN, DONE[:3], params={"gamma_A": [1, 2.5]}, variables=names)
    assert found.attrs["smoothing"] == "exact"
    for agent, gamma in enumerate([1, 2.5]):
        joint, own = coupled_paths(4, gamma), found.isel(agent=agent)
        each = np.array([marginal(joint, t).reshape(2, 3) for t in range(4)])
        np.testing.assert_allclose(own.belief_0, each.sum(2), atol=1e-5)
        np.testing.assert_allclose(own.belief_1, each.sum(1), atol=1e-5)
        np.testing.assert_allclose(own.surprise.sum(), -np.log(joint.sum()), atol=1e-5)
        pair = marginal(joint, 1, 2).reshape(2, 3, 2, 3).sum(2)
        np.testing.assert_allclose(own.transition_1[1], np.moveaxis(pair, -1, 0), atol=1e-5)
        assert own.transition_1[-1].isnull().all()


def test_a_window_uses_only_that_many_later_steps():
    found = aif.smooth(COUPLED, SEEN, DONE, window=1)
    for t in range(4):
        expected = marginal(coupled_paths(min(t + 2, 4)), t).reshape(2, 3).sum(0)
        np.testing.assert_allclose(found.belief_1[t], expected, atol=1e-5)


@pytest.mark.parametrize(
    "options", [{}, {"method": "message_passing"}, {"method": "message_passing", "window": 2}]
)
def test_padding_changes_no_belief(options):
    # The same record, cut short and followed by two other endings.
    seen, done = [SEEN[:2], SEEN, SEEN[:2]], [DONE[:1], DONE, DONE[[0, 2]]]
    found = aif.smooth(COUPLED, seen, done, **options).belief_1
    alone = aif.smooth(COUPLED, SEEN[:2], DONE[:1], **options).belief_1
    np.testing.assert_allclose(found[[0, 2], :2], [alone, alone], atol=1e-5)
    assert found[0, 2:].isnull().all()
    assert abs(found[1, 1] - alone[1]).max() > 1e-3


@jax.numpy_rank_promotion("allow")
def test_message_passing_reaches_the_fixed_point_of_pymdps():
    seen = SEEN.clip(0)
    found = aif.smooth(COUPLED, seen, DONE, method="message_passing", iterations=60)
    agent = Agent(
        *([jnp.asarray(table) for table in part] for part in (A, B)),
        D=[jnp.asarray(start) for start in D],
        A_dependencies=A_PARENTS,
        B_dependencies=B_PARENTS,
        inference_algo="mmp",
        num_iter=60,
    )
    infer = jax.jit(lambda o, u: agent.infer_states(o, agent.D, past_actions=u))
    for factor, expected in enumerate(infer(list(seen.T[:, None]), DONE[None, :3])):
        np.testing.assert_allclose(found[f"belief_{factor}"], expected[0], atol=1e-4)


def test_early_evidence_too_strong_for_float32_is_still_overturned():
    model = aif.from_arrays([np.array([[0.9, 0.1], [0.1, 0.9]])], [np.eye(2)[..., None]])
    found = aif.smooth(model, [0] * 100 + [1] * 101)
    np.testing.assert_allclose(found.belief_0, [[0.1, 0.9]] * 201, atol=1e-3)


def test_an_impossible_outcome_is_flagged_and_passed_over():
    model = aif.from_arrays([np.eye(2)], [np.eye(2)[..., None]])
    found = aif.smooth(model, [[[-1], [0], [1], [0]], [[-1], [1], [1], [1]]])
    np.testing.assert_array_equal(found.impossible_observations, [[0, 0, 1, 0], [0] * 4])
    np.testing.assert_array_equal(found.belief_0[..., 0], [[1] * 4, [0] * 4])


def test_trials_are_smoothed_apart_with_the_tables_learned_by_then():
    seen, moves = [1, 3, 0, 2, 2, 1], B[1][:, 0, :, 0]
    factor = {"states": 3, "B": moves, "D": D[1]}
    modality = {"outcomes": 4, "A": A[0][..., 0], "learn_A": {"confidence": 2, "when": "trial"}}
    model = aif.Model(**one_level({"s": factor}, {"o": modality}, trial_length=3))
    learned = aif.replay(model, seen, variables=["counts_A_o"]).counts_A_o.values[2]
    found = aif.smooth(model, seen).belief_s
    for first, table in [(0, A[0][..., 0]), (3, learned / learned.sum(0))]:
        joint = paths(D[1], table[seen[first : first + 3]], [moves] * 2)
        expected = [marginal(joint, t) for t in range(3)]
        np.testing.assert_allclose(found[first : first + 3], expected, atol=1e-5)


def test_an_upper_level_is_smoothed_on_the_messages_from_below():
    likelihood, moves, seen, gains = A[0][..., 0], columns(RNG, 2, 2), [1, 3, 0], [2, 0.5]
    data = one_level(
        {"s": {"states": 3, "B": D[1], "D": D[1]}}, {"o": {"outcomes": 4, "A": likelihood}}
    )
    data["levels"]["above"] = {"factors": {"focus": {"states": 2, "B": moves, "D": D[0]}}}
    data["links"] = [
        {"factor": "focus", "sets": "gamma_A", "of": "o", "gains": gains, "message": "evidence"}
    ]
    found = aif.smooth(aif.Model(**data), seen, states={"focus": [0, 1, 1]})
    heard = np.array([temper(likelihood, gain)[seen] @ D[1] for gain in gains]).T
    joint = paths(D[0], heard, [moves] * 2)
    np.testing.assert_allclose(
        found.belief_focus, [marginal(joint, t) for t in range(3)], atol=1e-5
    )
    assert "surprise" not in found


def test_auto_passes_messages_past_1024_joint_states():
    from aif_jax.batch.chains import find_chains

    for states, exact in [(32, True), (33, False)]:
        stay = [np.eye(n)[..., None] for n in (32, states, 2)]
        model = aif.from_arrays([np.full((2, 32, states), 0.5)], stay, A_dependencies=[[0, 1]])
        chains = find_chains(model.wiring(), "auto")
        assert [(c.factors, c.exact) for c in chains] == [(("0", "1"), exact), (("2",), True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"iterations": 4}, "iterations: does nothing"),
        ({"method": "exakt"}, "Did you mean 'exact'"),
        ({"window": -1}, "window: expected a whole number"),
        ({"variables": ["belief_2"]}, "unknown variable"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(aif.InputError, match=message):
        aif.smooth(COUPLED, SEEN, DONE, **options)


def test_a_record_too_long_to_hold_is_refused_with_its_size():
    stay = [np.eye(100)[..., None]] * 3
    pairs = list(map(list, itertools.pairwise(range(3))))
    model = aif.from_arrays([np.full((2, 100, 100), 0.5)] * 2, stay, A_dependencies=pairs)
    with pytest.raises(aif.InputError, match=r"needs about [\d.]+ GiB"):
        aif.smooth(model, np.zeros((1000, 2), int), method="exact")


@pytest.mark.parametrize("zeros", [False, True])
def test_independent_moves_with_and_without_zeros(zeros):
    rng = np.random.default_rng(3)
    moves = [columns(rng, 2, 2, 3), columns(rng, 3, 3, 2)]
    if zeros:
        moves[1] = np.stack([np.eye(3)[[1, 2, 0]], np.triu(np.ones((3, 3))) / [1, 2, 3]], -1)
    model = aif.from_arrays(A, moves, None, D, A_PARENTS)
    found = aif.smooth(model, SEEN.clip(0), DONE, variables=["belief_1", "transition_0"])
    evidence = [(A[0][o].T * A[1][p]).ravel() for o, p in SEEN.clip(0)]
    steps = [np.kron(moves[0][..., u], moves[1][..., v]) for u, v in DONE]
    joint = paths(np.outer(*D).ravel(), evidence, steps)
    expected = [marginal(joint, t).reshape(2, 3).sum(0) for t in range(4)]
    np.testing.assert_allclose(found.belief_1, expected, atol=1e-5)
    pair = marginal(joint, 0, 1).reshape(2, 3, 2, 3).sum((1, 3))
    np.testing.assert_allclose(found.transition_0[0], pair.T, atol=1e-5)


@pytest.mark.parametrize("method", ["exact", "message_passing"])
def test_a_structural_parameter_reaches_the_tables_and_the_trials(method):
    level = {
        "factors": {"s": {"states": 2, "B": "channel(0.9)"}},
        "modalities": {"o": {"outcomes": 2, "A": "channel(0.6 + 0.03 * n * (step >= 0))"}},
    }
    length = {"default": 2, "structural": True, "min": 1, "max": 9}
    model = aif.Model(parameters={"n": length}, trial_length="n", levels={"l": level})

    def beliefs(model, **params):
        seen = [0, 1, 1, 0, 1, 1, 1, 0, 0, 1]
        return aif.smooth(model, seen, params=params, method=method).belief_s.values

    expected = beliefs(model.with_defaults(n=5))
    np.testing.assert_allclose(beliefs(model, n=5), expected, atol=1e-6)
    assert abs(beliefs(model) - expected).max() > 0.1
