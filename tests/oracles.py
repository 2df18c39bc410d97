"""Independent arithmetic for the tests: one agent, float64, and plain enumeration."""

import functools
import itertools
import json
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, softmax, xlogy


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_bytes())


def columns(rng, size, *conditions):
    return np.moveaxis(rng.dirichlet(np.ones(size), conditions), -1, 0)


def temper(table, gamma):
    return softmax(gamma * np.log(np.maximum(table, np.exp(-16))), 0)


def expect(table, beliefs):
    """Average the last axes of a table over independent beliefs."""
    for belief in reversed(beliefs):
        table = table @ belief
    return table


def bayes(A, parents, priors, outcomes):
    """Return the marginals and the surprise, by visiting every joint state."""
    joint = functools.reduce(np.multiply.outer, priors).copy()
    for state in np.ndindex(joint.shape):
        for table, of, outcome in zip(A, parents, outcomes, strict=True):
            joint[state] *= table[outcome, *(state[f] for f in of)] if outcome >= 0 else 1
    marginals = [np.moveaxis(joint, f, 0).reshape(len(p), -1).sum(1) for f, p in enumerate(priors)]
    return [marginal / joint.sum() for marginal in marginals], -np.log(joint.sum())


def predict(B, parents, beliefs, actions):
    return [
        expect(table[..., action], [beliefs[f] for f in of])
        for table, of, action in zip(B, parents, actions, strict=True)
    ]


def step_cost(A, C, parents, beliefs):
    """Risk + ambiguity of one predicted step."""
    cost = 0
    for table, preferred, of in zip(A, C, parents, strict=True):
        states = [beliefs[f] for f in of]
        outcomes = expect(table, states)
        cost += xlogy(outcomes, outcomes).sum() - outcomes @ log_softmax(preferred)
        cost -= expect(xlogy(table, table).sum(0), states)
    return cost


def all_policies(B, horizon):
    first = list(itertools.product(*(range(table.shape[-1]) for table in B)))
    return list(itertools.product(first, repeat=horizon))


def expected_free_energy(A, B, C, A_parents, B_parents, beliefs, policy):
    cost = 0
    for actions in policy:
        beliefs = predict(B, B_parents, beliefs, actions)
        cost += step_cost(A, C, A_parents, beliefs)
    return cost


def one_level(factors, modalities, controls=None, level=None, **model):
    """The data of a model with one level, which is named `agent`."""
    parts = {"factors": factors, "modalities": modalities, "controls": controls or {}}
    return {"levels": {"agent": parts | (level or {})}, **model}
