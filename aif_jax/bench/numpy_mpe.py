"""The MPE model written out in plain vectorised NumPy, at its default tables.

It is the benchmark's baseline, and the tests' independent check of the engine's single steps.
Agents are the first axis. It shares no code with the engine.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Choose = Callable[[str, Floats], NDArray[np.int_]]
"""Given a draw's name and each agent's probabilities, returns each agent's value."""

MENTAL = ("attention", "expectation", "stance")


def _flip(leave: float, back: float) -> Floats:
    return np.array([[1 - leave, back], [leave, 1 - back]])


def _channel(accuracy: float, size: int) -> Floats:
    return np.where(np.eye(size), accuracy, (1 - accuracy) / (size - 1))


def _log(p: Floats) -> Floats:
    return np.log(np.maximum(p, 1e-30))


def _softmax(logits: Floats, axis: int = 1) -> Floats:
    weights = np.exp(logits - logits.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def _kl(q: Floats, p: Floats) -> Floats:
    return (q * (_log(q) - _log(p))).sum(1)


def _temper(table: Floats, gammas: Floats) -> Floats:
    """Return (agent, gain, *table's axes), tempered over the table's first axis."""
    return _softmax(
        gammas.reshape(gammas.shape + (1,) * table.ndim) * np.log(table).astype(gammas.dtype), 2
    )


def _bayes(prior: Floats, likelihood: Floats, message: Any = 0.0) -> tuple[Floats, Floats, Floats]:
    """Return the posterior, its KL from the prior, and the free energy."""
    q = _softmax(_log(prior) + _log(likelihood) + message)
    update = _kl(q, prior)
    return q, update, update - (q * _log(likelihood)).sum(1)


def _cost(likelihood: Floats, states: Floats, log_preferences: Floats) -> Floats:
    """Return risk + ambiguity (agent, preference, policy), for states (agent, state, policy)."""
    outcomes = likelihood @ states
    ambiguity = -(likelihood * _log(likelihood)).sum(1)[:, None] @ states
    return (
        (outcomes * _log(outcomes)).sum(1, keepdims=True) + ambiguity - log_preferences @ outcomes
    )


class Mind:
    """A batch of MPE agents, each with its own γA(2), γC and γB."""

    def __init__(self, gamma_A2: Floats, gamma_C: Floats, gamma_B: Floats, choose: Choose) -> None:
        self.choose, self.rows, dtype = choose, np.arange(len(gamma_A2)), gamma_A2.dtype
        self.high_first = high_first = np.array([2, 0.5], dtype)
        rest = [[0.9, 0.05, 0.05], [0.25, 0.7, 0.05], [0.25, 0.05, 0.7]]
        react = [[0.8, 0.15, 0.05], [0.05, 0.9, 0.05], [0.7, 0.2, 0.1]]
        self.world = np.array([rest, react], dtype).T  # next, last, action
        self.A1 = _temper(_channel(0.7, 3), np.ones_like(gamma_A2)[:, None] * high_first)
        self.A2 = _temper(_channel(0.75, 2), gamma_A2[:, None] * high_first)
        self.A3 = _channel(0.9, 2).astype(dtype)
        self.B1 = _temper(self.world, gamma_B[:, None] * high_first[::-1])
        gamma_Cs = gamma_C[:, None] * high_first[::-1]
        self.C1 = _log(_temper(np.exp([0.0, 4, -4]), gamma_Cs))
        self.C2 = _log(_temper(np.exp([0.0, -2]), gamma_Cs))
        self.E1 = np.outer([0.98, 0.02], [0.98, 0.02]).ravel().astype(dtype)
        self.E2 = np.array([0.4, 0.2, 0.2, 0.2], dtype)
        # By action, then attention, then (next, last).
        self.B2 = {
            factor: np.array(
                [[_flip(x, 0.8 if action == own else 0.02) for x in slips] for action in range(4)],
                dtype,
            )
            for own, factor, slips in zip(
                (1, 2, 3), MENTAL, ((0.02, 0.02), (0.01, 0.2), (0.01, 0.2)), strict=True
            )
        }
        self.B3 = np.array([_flip(0.01, 0.1), _flip(0.1, 0.1)], dtype)
        half = np.full((len(self.rows), 2), 0.5, dtype)
        self.true = {f: choose(f"state_{f}", half) for f in (*MENTAL, "awareness")}
        self.true["contact"] = np.zeros_like(self.rows)
        self.prior: dict[str, Floats] = dict.fromkeys((*MENTAL, "mood", "awareness"), half)
        self.prior["contact"] = np.full((len(self.rows), 3), 1 / 3, dtype)
        self.last: tuple[Floats, Floats, Floats] | None = None

    def perceive(self) -> tuple[dict[str, Floats], dict[str, Floats], dict[str, Floats]]:
        """Draw outcomes, and return each factor's belief, update and free energy."""
        rows, true, prior = self.rows, self.true, self.prior
        seen = self.choose(
            "observation_sense", self.A1[rows, true["attention"], :, true["contact"]]
        )
        by_gain = self.A1[rows, :, seen]
        likelihood = by_gain[rows, true["attention"]]
        messages: dict[str, Any] = dict.fromkeys(prior, 0.0)
        messages["attention"] = _log(np.einsum("nks,ns->nk", by_gain, prior["contact"]))
        if self.last:
            messages["stance"], by_mood, predicted = self.last
            messages["mood"] = _log(
                np.einsum("nku,nu->nk", by_mood, np.einsum("ns,nsu->nu", likelihood, predicted))
            )
        results = {"contact": _bayes(prior["contact"], likelihood)}
        results["mood"] = _bayes(prior["mood"], np.ones_like(prior["mood"]), messages["mood"])
        for f in MENTAL:
            seen = self.choose(
                f"observation_felt_{f}", self.A2[rows, true["awareness"], :, true[f]]
            )
            by_gain = self.A2[rows, :, seen]
            results[f] = _bayes(prior[f], by_gain[rows, true["awareness"]], messages[f])
            messages["awareness"] += _log(np.einsum("nks,ns->nk", by_gain, prior[f]))
        seen = self.choose("observation_felt_awareness", self.A3.T[true["awareness"]])
        results["awareness"] = _bayes(prior["awareness"], self.A3[seen], messages["awareness"])
        beliefs, updates, energies = ({f: r[i] for f, r in results.items()} for i in range(3))
        return beliefs, updates, energies

    def act_overtly(self, q: dict[str, Floats]) -> tuple[Floats, NDArray[np.int_], Floats]:
        """Return the policy posterior, the action and the next prior of level 1."""
        rows, true = self.rows, self.true
        A, B = self.A1[rows, true["attention"]], self.B1[rows, true["expectation"]]
        first = np.einsum("niju,nj->niu", B, q["contact"])
        second = np.einsum("nijv,nju->niuv", B, first).reshape(-1, 3, 4)
        by_stance = _cost(A, first, self.C1).repeat(2, 2) + _cost(A, second, self.C1)
        G = by_stance[rows, true["stance"]]
        gamma = q["mood"] @ self.high_first
        posteriors = _softmax(np.log(self.E1) - gamma[:, None, None] * by_stance, 2)
        choices = posteriors.reshape(-1, 2, 2, 2).sum(3)
        action = self.choose("action_overt", choices[rows, true["stance"]])
        by_mood = _softmax(np.log(self.E1) - self.high_first[:, None] * G[:, None], 2)
        self.last = (_log(choices[rows, :, action]), by_mood.reshape(-1, 2, 2, 2).sum(3), first)
        return posteriors[rows, true["stance"]], action, first[rows, :, action]

    def step(self) -> dict[str, Floats]:
        """Take one step, and return its measures."""
        rows, true, prior = self.rows, self.true, self.prior
        q, updates, energies = self.perceive()
        overt_posterior, overt, next_contact = self.act_overtly(q)
        ahead = {
            f: np.einsum(
                "uaij,naj->niu",
                self.B2[f],
                q["attention"][:, :, None] * q[f][:, None],
                optimize=True,
            )
            for f in MENTAL
        }
        A, C = self.A2[rows, true["awareness"]], self.C2[rows, true["stance"]][:, None]
        mental_posterior = _softmax(
            np.log(self.E2) - sum(_cost(A, ahead[f], C)[:, 0] for f in MENTAL)
        )
        mental = self.choose("action_mental", mental_posterior)

        self.prior = {f: ahead[f][rows, :, mental] for f in MENTAL} | {
            "contact": next_contact,
            "mood": q["mood"] @ _flip(0.05, 0.05).T.astype(A.dtype),
            "awareness": q["awareness"] @ _flip(0.02, 0.1).T.astype(A.dtype),
        }
        moves = {f: self.B2[f][mental, true["attention"], :, true[f]] for f in MENTAL}
        focused = moves["attention"][:, 0] * np.where(overt == 1, 0.5, 1)
        moves["attention"] = np.stack([focused, 1 - focused], 1)
        moves["contact"] = self.world[:, true["contact"], overt].T
        moves["awareness"] = self.B3[true["attention"], :, true["awareness"]]
        self.true = {f: self.choose(f"state_{f}", p) for f, p in moves.items()}

        second = (*MENTAL, "mood")
        return {
            "free_energy": np.sum(list(energies.values()), 0),
            "free_energy_1": energies["contact"],
            "free_energy_2": np.sum([energies[f] for f in second], 0),
            "free_energy_3": energies["awareness"],
            "information_length_1": updates["contact"],
            "information_length_2": np.sum([updates[f] for f in second], 0),
            "information_length_3": updates["awareness"],
            "effort": _kl(mental_posterior, self.E2),
            "planning": _kl(overt_posterior, self.E1),
            "reactivity": overt * 1.0,
            "openness": -(prior["contact"] * _log(prior["contact"])).sum(1) / np.log(3),
            "focus": 1.0 - true["attention"],
            "mind_wandering": true["attention"] * (q["attention"][:, 0] > 0.5) * 1.0,
            "meta_awareness": np.mean([q[f][rows, true[f]] for f in MENTAL], 0),
            "awareness_of_awareness": q["awareness"][rows, true["awareness"]],
            "mood": q["mood"][:, 0],
        }


def run(
    gamma_A2: Floats, gamma_C: Floats, gamma_B: Floats, steps: int, seed: int = 0
) -> dict[str, Floats]:
    """Return each agent's mean of each measure."""
    rng = np.random.default_rng(seed)

    def choose(_: str, probabilities: Floats) -> NDArray[np.int_]:
        limits = probabilities[:, :-1].cumsum(1)
        return (rng.random((len(limits), 1), np.float32) >= limits).sum(1)

    mind = Mind(gamma_A2, gamma_C, gamma_B, choose)
    totals: dict[str, Any] = {}
    for _ in range(steps):
        totals = {name: totals.get(name, 0.0) + value for name, value in mind.step().items()}
    return {name: value / steps for name, value in totals.items()}
