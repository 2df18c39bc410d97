"""One step of the published agent. Comments mark where it departs from sound inference."""

from collections.abc import Mapping
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from aif_jax.kernels.arrays import average, contract, one_hot, pick
from aif_jax.kernels.information import PerAgent, safe_log, softmax
from aif_jax.kernels.planning import ambiguity, outcome_entropy, policy_posterior, risk
from aif_jax.kernels.precision import charge_message, table_charge
from aif_jax.kernels.tempering import floored_log, temper, untempered
from aif_jax.models.stepping import Values

Pair = Float[Array, "2 #agent"]
Square = Float[Array, "2 2 #agent"]
Index = Int[Array, " agent"]


class Thought(NamedTuple):
    """What the agent makes of one step. The dictionaries are by factor."""

    beliefs: dict[str, Pair]
    charges: dict[str, PerAgent]
    expected_free_energy: Pair
    policy: Pair
    next_priors: dict[str, Pair]

    @property
    def action(self) -> Index:
        return (self.policy[1] > self.policy[0]).astype(jnp.int32)


def think(values: Values, priors: Mapping[str, Pair], true: Mapping[str, Index]) -> Thought:
    """Infer from the lowest level up, then plan. Every outcome is a true state, never a sample."""
    beliefs, charges = {}, {}
    A2 = _channel(values["inner_accuracy"])
    gains = _pair(values["gain_focused"], values["gain_distracted"])
    beliefs["stimulus"], charges["stimulus"] = _perceive(
        values, priors["stimulus"], true["stimulus"], pick(gains, true["attention"])
    )
    felt, heard = _feel(values, A2, true)
    # Rates are averaged under predicted outcomes, not states. That shifts both states alike.
    rising = charge_message(charges["stimulus"], gains, contract(felt, priors["attention"]))[0]
    beliefs["attention"] = _update(priors["attention"], rising + heard)

    moves = {"stimulus": flip(values["stimulus_change"], values["stimulus_change"])}
    if "meta_awareness" in priors:
        charges["attention"] = _charge(A2, felt, true["attention"], beliefs["attention"])
        beliefs["meta_awareness"] = _infer_meta_awareness(
            values, priors["meta_awareness"], true["meta_awareness"], charges["attention"]
        )
        moves["meta_awareness"] = flip(values["awareness_change"], values["awareness_change"])

    ahead = average(attention_moves(values).swapaxes(1, 2), [beliefs["attention"]])
    G, policy = _plan(values, A2, ahead)
    following = {factor: contract(B, beliefs[factor]) for factor, B in moves.items()}
    # The agent averages over its policies, though it knows which action it took.
    return Thought(beliefs, charges, G, policy, following | {"attention": contract(ahead, policy)})


def attention_moves(values: Values) -> Float[Array, "next state action #agent"]:
    """Under stay, focus lapses and never returns. Switch swaps the two states."""
    lapse = values["lapse"]
    return jnp.stack([flip(lapse, 0 * lapse), flip(1 + 0 * lapse, 1 + 0 * lapse)], 2)


def flip(leave: PerAgent, back: PerAgent) -> Square:
    return jnp.stack([_pair(1 - leave, back), _pair(leave, 1 - back)])


def _perceive(values: Values, prior: Pair, shown: Index, gamma: PerAgent) -> tuple[Pair, PerAgent]:
    """Return the belief about the stimulus, and its charge."""
    A1 = _channel(values["sense_accuracy"])
    sharpened = gamma[None, None] * floored_log(A1)
    # With two levels the notebook takes softmax(A ** γ), which is nearly flat at any γ.
    logarithm = values["take_logarithm"][None, None]
    tempered = softmax(logarithm * sharpened + (1 - logarithm) * jnp.exp(sharpened))[0]
    belief = _update(prior, pick(sharpened, shown))
    return belief, values["charge_weight"] * _charge(A1, tempered, shown, belief)


def _feel(values: Values, A2: Square, true: Mapping[str, Index]) -> tuple[Square, Pair]:
    """Return Ā(2) and the log evidence about attention, which only three levels observe."""
    if "meta_awareness" not in true:
        return A2, jnp.zeros((1, 1))
    gains = _pair(values["gain_high"], values["gain_low"])
    inner = temper(floored_log(A2), pick(gains, true["meta_awareness"]))
    return inner.probabilities, pick(inner.log, true["attention"])


def _infer_meta_awareness(values: Values, prior: Pair, true: Index, charge: PerAgent) -> Pair:
    A3 = _channel(values["awareness_accuracy"])
    gains = _pair(values["gain_high"], values["gain_low"])
    rising = charge_message(charge, gains, contract(A3, prior))[0]
    return _update(prior, rising + values["awareness_weight"][None] * pick(safe_log(A3), true))


def _plan(values: Values, A2: Square, ahead: Square) -> tuple[Pair, Pair]:
    """Score both actions through the untempered likelihood: meta-awareness never enters G."""
    likelihood = untempered(A2[:, :, None])
    preferences = _pair(values["preference"], -values["preference"])
    G = risk(contract(likelihood.probabilities, ahead), preferences[:, None])
    G += ambiguity(outcome_entropy(likelihood), [ahead])
    habit = safe_log(_pair(values["stay_habit"], values["switch_habit"]))
    return G, policy_posterior(habit, G, values["gamma_G"]).probabilities


def _charge(table: Square, tempered: Square, outcome: Index, belief: Pair) -> PerAgent:
    happened = one_hot(outcome, 2)[:, None] * belief[None]
    return table_charge(happened, tempered, floored_log(table), 2).slope


def _update(prior: Pair, log_evidence: Pair) -> Pair:
    return softmax(safe_log(prior) + log_evidence)[0]


def _channel(accuracy: PerAgent) -> Square:
    return flip(1 - accuracy, 1 - accuracy)


def _pair(first: PerAgent, second: PerAgent) -> Pair:
    return jnp.stack(jnp.broadcast_arrays(first, second))
