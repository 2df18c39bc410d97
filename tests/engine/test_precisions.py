import jax
import jax.numpy as jnp
import numpy as np
import oracles
import pytest
from oracles import columns, one_level, temper
from scipy.special import softmax

import aif_jax as aif

RNG = np.random.default_rng(5)
A, B, D, C = columns(RNG, 4, 3), columns(RNG, 3, 3, 2), columns(RNG, 3), RNG.normal(size=4)
GAMMAS = {"A": 1.3, "B": 0.7, "C": 1.6, "G": 2.1}
OWNERS = {"A": "o", "B": "s", "C": "o", "G": "agent"}
GAINS, ABOVE = np.array([1.2, 0.4]), np.array([0.3, 0.7])
SEEN, DONE, GATE = [1, 3], 1, 0.8


def linked(message, horizon=2):
    """Each of the four precisions follows the true state of its own factor one level up."""
    data = one_level(
        {"s": {"states": 3, "controls": "u", "B": B, "D": D, "gamma_B": GAMMAS["B"]}},
        {
            "o": {
                "outcomes": 4,
                "A": A,
                "C": {"log": C},
                "gate": GATE,
                "gamma_A": GAMMAS["A"],
                "gamma_C": GAMMAS["C"],
            }
        },
        {"u": {"actions": 2, "habit": [0.6, 0.4]}},
        {"horizon": horizon, "gamma_G": GAMMAS["G"]},
    )
    data["levels"]["above"] = {"factors": {f"of_{k}": {"states": 2, "D": ABOVE} for k in "ABCG"}}
    data["links"] = [
        {
            "factor": f"of_{k}",
            "sets": f"gamma_{k}",
            "of": OWNERS[k],
            "gains": list(GAINS),
            "message": message,
        }
        for k in "ABCG"
    ]
    return aif.Model(**data)


def replayed(message):
    return aif.replay(linked(message), SEEN, [DONE, 0], states={f"of_{k}": [0, 0] for k in "ABCG"})


IN_FORCE = {k: gamma * GAINS[0] for k, gamma in GAMMAS.items()}
LIKELIHOOD, MOVES = temper(A, IN_FORCE["A"]), temper(B, IN_FORCE["B"])
FIRST = oracles.bayes([LIKELIHOOD**GATE], [[0]], [D], SEEN[:1])[0][0]
SECOND_PRIOR = MOVES[..., DONE] @ FIRST


def scores(gamma_C):
    policies = oracles.all_policies([B], 2)
    tables = [LIKELIHOOD], [MOVES], [gamma_C * C], [[0]], [[0]], [FIRST]
    return GATE * np.array([oracles.expected_free_energy(*tables, policy) for policy in policies])


def log_probability(kind, gamma, t):
    """The log probability that a precision governs, at step t, as a function for autodiff."""
    seen, soft = LIKELIHOOD[SEEN[t]] ** GATE, lambda table: jax.nn.softmax(gamma * np.log(table), 0)
    if kind == "A":
        return jnp.log(soft(A)[SEEN[t]] ** GATE @ [D, SECOND_PRIOR][t])
    if kind == "C":
        return GATE * jax.nn.log_softmax(gamma * C)[SEEN[t]]
    if t == 0:
        return 0.0 * gamma
    if kind == "B":
        return jnp.log(seen @ soft(B)[..., DONE] @ FIRST)
    policies = jax.nn.softmax(
        np.log(np.outer([0.6, 0.4], [0.6, 0.4]).ravel()) - gamma * scores(IN_FORCE["C"])
    )
    return jnp.log(policies.reshape(2, 2).sum(1) @ np.einsum("i,iju,j->u", seen, MOVES, FIRST))


def test_evidence_messages_are_log_probabilities_under_each_gain():
    found = replayed("evidence")
    for kind in "ABG":
        heard = [
            sum(log_probability(kind, GAMMAS[kind] * gain, t) for t in (0, 1)) for gain in GAINS
        ]
        expected = softmax(np.log(ABOVE) + np.array(heard))
        np.testing.assert_allclose(found[f"belief_of_{kind}"][1], expected, atol=1e-5, err_msg=kind)
    habit = np.log(np.outer([0.6, 0.4], [0.6, 0.4]).ravel())
    chosen = [
        softmax(habit - IN_FORCE["G"] * scores(GAMMAS["C"] * g)).reshape(2, 2).sum(1)[DONE]
        for g in GAINS
    ]
    np.testing.assert_allclose(
        found.belief_of_C, [ABOVE, ABOVE * chosen / (ABOVE @ chosen)], atol=1e-5
    )


def test_each_charge_is_the_derivative_that_it_stands_for():
    found = replayed("charge")
    assert not found.capped_charges.any()
    for kind in "ABCG":
        belief, rates = ABOVE, 1 / (GAMMAS[kind] * GAINS)
        for t in (0, 1):
            charge = float(jax.grad(log_probability, 1)(kind, IN_FORCE[kind], t))
            belief = softmax(np.log(belief) - np.log((rates - charge) / rates))
            np.testing.assert_allclose(
                found[f"belief_of_{kind}"][t], belief, atol=1e-5, err_msg=kind
            )
        assert abs(belief - ABOVE).max() > 1e-3


@pytest.fixture(scope="module")
def tracking():
    """A slow state behind a channel with inferred γA, and a clear one with inferred γB."""
    inferred = {"inferred": True, "memory": "memory"}
    data = one_level(
        {
            "slow": {"states": 3, "B": "channel(0.97)"},
            "restless": {"states": 3, "B": "channel(0.8)", "gamma_B": inferred},
        },
        {
            "noisy": {"outcomes": 3, "parents": "slow", "A": "channel(0.7)", "gamma_A": inferred},
            "clear": {"outcomes": 3, "parents": "restless", "A": "channel(0.9)"},
        },
        parameters={
            "before": 1,
            "after": 1,
            "memory": 100,
            "real": {"default": 1, "schedule": {"at": [0, 3000], "values": ["before", "after"]}},
        },
        process={
            "factors": {"restless": {"gamma_B": "real"}},
            "modalities": {"noisy": {"gamma_A": "real"}},
        },
        measures={"A": "gamma_A.noisy", "B": "gamma_B.restless"},
    )
    model = aif.Model(**data)
    return lambda **params: aif.simulate(model, 6000, 256, params=params, windows=6).mean("agent")


@pytest.mark.parametrize("real", [0.5, 1.0, 1.6])
def test_inferred_precisions_are_unbiased(tracking, real):
    found = tracking(before=real, after=real, memory=1000).isel(window=-1)
    np.testing.assert_allclose([found.A, found.B], real, rtol=0.02)


def test_inferred_precisions_track_a_change_in_noise_and_volatility(tracking):
    found = tracking(before=1.5, after=0.6, memory=100)
    for name in "AB":
        np.testing.assert_allclose(found[name][[2, 4]], [1.5, 0.6], rtol=0.1)


def test_a_missing_outcome_moves_time_on_and_changes_neither_counts_nor_precision():
    modality = {"outcomes": 4, "A": A, "gamma_A": {"inferred": True, "memory": 3}}
    modality["learn_A"] = {"confidence": 2, "forgetting": 0.2}
    found = aif.replay(
        aif.Model(**one_level({"s": {"states": 3, "B": B[..., 0]}}, {"o": modality})),
        [1, 2, None, 0],
    )
    np.testing.assert_allclose(found.belief_s[2], B[..., 0] @ found.belief_s[1].values, atol=1e-6)
    np.testing.assert_array_equal(found.counts_A_o[2], found.counts_A_o[1])
    assert found.gamma_A_o[3] == found.gamma_A_o[2] != found.gamma_A_o[1]
    assert found.free_energy[2] == pytest.approx(0, abs=1e-6)


def test_inferred_policy_precision_solves_its_update():
    level = {"gamma_G": {"value": 2, "inferred": True, "memory": 1}}
    factor, modality = (
        {"states": 3, "controls": "u", "B": B, "D": D},
        {"outcomes": 4, "A": A, "C": {"log": 3 * C}},
    )
    found = aif.replay(
        aif.Model(**one_level({"s": factor}, {"o": modality}, {"u": {"actions": 2}}, level)),
        SEEN,
        [1],
    )
    gamma, G = found.gamma_G_agent.values[1], found.G.values[0]
    evidence = np.einsum("i,iju,j->u", A[SEEN[1]], B, found.belief_s.values[0])
    charge = (softmax(-gamma * G) - softmax(-gamma * G + np.log(evidence))) @ G
    assert abs(charge) > 1e-3
    assert 1 / gamma == pytest.approx(1 / 2 - charge, abs=1e-5)


def test_inferred_preference_precision_matches_how_often_preferred_outcomes_come():
    modality = {
        "outcomes": 2,
        "A": [0.8, 0.2],
        "C": {"log": [2, 0]},
        "gamma_C": {"inferred": True, "memory": 1000},
    }
    model = aif.Model(
        **one_level({"s": {"states": 1}}, {"o": modality}, measures={"gamma": "gamma_C.o"})
    )
    found = aif.simulate(model, 3000, 128, burn_in=2000)
    assert found.gamma.mean() == pytest.approx(np.log(4) / 2, rel=0.02)


@pytest.mark.parametrize(
    ("shape", "expected"), [("step", [1, 1, 1, 3, 3, 0, 0]), ("ramp", [1, 1, 2, 3, 1.5, 0, 0])]
)
def test_a_schedule_moves_a_precision(shape, expected):
    model = aif.from_arrays([A], [B], [C], [D]).with_schedules(
        {"gamma_A": {"at": [1, 3, 5], "values": [1, 3, 0], "shape": shape}}
    )
    found = aif.replay(model, [0] * 7, [0] * 7)
    np.testing.assert_allclose(found.gamma_A_0, expected, atol=1e-6)
    assert found.free_energy[-1] == pytest.approx(np.log(4), abs=1e-5)


def test_a_link_from_a_belief_averages_its_gains_and_can_move_a_gate():
    data = one_level({"s": {"states": 3, "D": D}}, {"o": {"outcomes": 4, "A": A}})
    data["levels"]["above"] = {"factors": {"open": {"states": 2, "D": ABOVE, "real": False}}}
    data["links"] = [
        {"factor": "open", "sets": "gate", "of": "o", "gains": [1, 0.2], "source": "belief"}
    ]
    found = aif.replay(aif.Model(**data), [2])
    np.testing.assert_allclose(found.free_energy[0], -np.log(A[2] ** (0.3 + 0.14) @ D), atol=1e-5)
