"""The published agent in its world: an oddball sequence, and its own drifting attention."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Int

from aif_jax.engine.program import Variable
from aif_jax.kernels.arrays import column, pick
from aif_jax.kernels.sampling import draw, thresholds
from aif_jax.models.mental_action.agent import Index, Pair, attention_moves, flip, think
from aif_jax.models.mental_action.description import ACTIONS, Published
from aif_jax.models.stepping import Noise, StandaloneProgram, Values, hidden_state, labelled

_START = {"stimulus": (0.5, 0.5), "attention": (0.5, 0.5), "meta_awareness": (1.0, 0.0)}


class State(NamedTuple):
    true: dict[str, Index]
    previous: dict[str, Index]
    priors: dict[str, Pair]


class PublishedProgram(StandaloneProgram[Published]):
    """Its quantities and variables have the names that the general engine would give them."""

    floats_per_agent = 128

    @property
    def draws(self) -> int:
        return self.model.depth - 1

    @property
    def variables(self) -> dict[str, Variable]:
        found: dict[str, Variable] = {}
        for factor, labels in self.model.states.items():
            found |= hidden_state(factor, labels)
            found[f"prior_{factor}"] = Variable(
                f"prior.{factor}", found[f"belief_{factor}"].axes, {"role": "prior"}
            )
        for factor in list(self.model.states)[:-1]:
            found[f"charge_{factor}"] = Variable(f"charge.{factor}", attrs={"role": "charge"})
        by_policy = ({"policy": list(ACTIONS)}, {"role": "policy"})
        actions = {"role": "action", "labels": json.dumps([ACTIONS])}
        return found | {
            "G": Variable("G", *by_policy),
            "policy_posterior": Variable("choice.mental", *by_policy),
            "action": Variable("action", {"control": ["mental"]}, actions),
        }

    def start(self, prepared: Values, noise: Noise) -> State:
        agents = noise.shape[-1]
        true = dict.fromkeys(self.model.states, jnp.zeros(agents, jnp.int32))
        priors = {f: jnp.tile(jnp.array(_START[f])[:, None], (1, agents)) for f in true}
        return State(true, true, priors)

    def step(
        self, prepared: Values, state: State, step: Int[Array, ""], noise: Noise
    ) -> tuple[State, dict[str, Array]]:
        values = self.values(prepared, step)
        deviant = (step > 0) & (values["step"] % values["deviant_every"] < 1)
        held = {"stimulus": deviant}
        if self.model.imposed:
            held[self.model.imposed] = values["step"] > values["change_at"]
        held = {f: jnp.broadcast_to(v.astype(jnp.int32), noise.shape[1:]) for f, v in held.items()}
        true = state.true | held
        priors, quantities = self.follow(values, state._replace(true=true))

        odds = column(attention_moves(values), [true["attention"], quantities["action"][0]])
        moved = true | {"attention": draw(thresholds(odds), noise[0])}
        if "meta_awareness" in true:
            drift = flip(values["awareness_change"], values["awareness_change"])
            odds = column(drift, [true["meta_awareness"]])
            moved["meta_awareness"] = draw(thresholds(odds), noise[1])
        return State(moved, true, priors), quantities

    def follow(self, values: Values, state: State) -> tuple[dict[str, Pair], dict[str, Array]]:
        """Return the next priors and this step's quantities, given the true states."""
        thought = think(values, state.priors, state.true)
        quantities = {**values, "G": thought.expected_free_energy, "action": thought.action[None]}
        quantities |= labelled("action.mental", ACTIONS, thought.action)
        quantities |= labelled("choice.mental", ACTIONS, thought.policy)
        quantities |= {f"charge.{factor}": charge for factor, charge in thought.charges.items()}
        by_kind: Mapping[str, Mapping[str, Array]] = {
            "true": state.true,
            "previous.true": state.previous,
            "prior": state.priors,
            "belief": thought.beliefs,
        }
        for factor, labels in self.model.states.items():
            for kind, by_factor in by_kind.items():
                quantities |= labelled(f"{kind}.{factor}", labels, by_factor[factor])
            quantities[f"accuracy.{factor}"] = pick(thought.beliefs[factor], state.true[factor])
        return thought.next_priors, quantities
