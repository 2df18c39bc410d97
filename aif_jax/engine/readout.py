"""The named quantities of one step, computed when a measure or a trace asks for them."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping

import jax.numpy as jnp
from jaxtyping import Array

from aif_jax.engine.perception import Percept
from aif_jax.engine.planning import Plan
from aif_jax.engine.process import Indices
from aif_jax.engine.state import State
from aif_jax.engine.tables import Tables
from aif_jax.errors import InputError
from aif_jax.generative.quantities import OF_LEVELS, PREVIOUS
from aif_jax.generative.wiring import Site
from aif_jax.kernels.arrays import largest, pick, total
from aif_jax.kernels.information import entropy, kl_from_logs
from aif_jax.kernels.precision import Charge


@dataclasses.dataclass(eq=False)
class Readout(Mapping[str, Array]):
    """Values by dotted name, such as `belief.attention.focused`. Names are checked beforehand."""

    tables: Tables
    before: State
    outcomes: Indices
    percepts: dict[str, Percept]
    plans: dict[str, Plan]
    actions: Indices
    choices: dict[str, Array]
    charges: dict[Site, Charge]
    capped: Array
    log_probabilities: dict[str, Array]

    def __contains__(self, name: object) -> bool:
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0

    def __getitem__(self, name: str) -> Array:
        if name.startswith(PREVIOUS):
            now = self[name.removeprefix(PREVIOUS)] * 1.0
            return jnp.where(self.tables.step == 0, now, self.before.previous.get(name, now))
        match name.split("."):
            case ["impossible"]:
                return functools.reduce(
                    jnp.logical_or, (p.impossible for p in self.percepts.values())
                )
            case ["capped"]:
                return self.capped
            case [quantity] if quantity in OF_LEVELS:
                return _sum([self._of_level(quantity, level) for level in self.percepts])
            case [quantity, level] if quantity in OF_LEVELS:
                return self._of_level(quantity, level)
            case [quantity, subject]:
                return self._of_subject(quantity, subject)
            case ["charge", precision, subject]:
                return self.charges[Site(precision.removeprefix("gamma_"), subject)].slope
            case ["counts", kind, subject]:
                return self.tables.counts(Site(kind, subject))
            case [quantity, subject, label]:
                return self._of_label(quantity, subject, label)
            case ["log_likelihood"]:
                chosen = [
                    p for key, p in self.log_probabilities.items() if key.startswith("action_")
                ]
                return _sum([jnp.zeros(1), *chosen])
            case ["action"]:
                return jnp.stack(list(self.actions.values()))
        return self.tables.number(name)

    def _of_level(self, quantity: str, level: str) -> Array:
        if quantity == "free_energy":
            return _sum([p.free_energy for p in self.percepts[level].posteriors.values()])
        if quantity == "information_length":
            return _sum([self._of_subject("update", f) for f in self.percepts[level].log_priors])
        chosen = self.plans[level]
        posterior, G = chosen.posterior, chosen.expected_free_energy
        if quantity == "policy_divergence":
            habit = self.tables[Site("E", level)].log
            planned = self.tables.wiring.horizons[level] > 0
            return (
                kl_from_logs(posterior.probabilities, posterior.log, habit)
                if planned
                else jnp.zeros(1)
            )
        if quantity == "spread":
            return largest(G) + largest(-G)
        return total(posterior.probabilities * chosen.terms.get(quantity, G))

    def _of_subject(self, quantity: str, name: str) -> Array:
        match quantity:
            case "true":
                if name not in self.before.world:
                    raise InputError(
                        f"the process has no true state '{name}' for a measure to read."
                    )
                return self.before.world[name]
            case "belief":
                return self.tables.beliefs[name]
            case "prior":
                return self.before.priors[name]
            case "outcome":
                return self.outcomes[name]
            case "action":
                return self.actions[name]
            case "choice":
                return self.choices[name]
            case "policy":
                return self.plans[name].posterior.probabilities
            case "G":
                return self.plans[name].expected_free_energy
            case "log_probability":
                return self.log_probabilities[name]
            case "accuracy":
                return pick(self.tables.beliefs[name], self._of_subject("true", name))
            case "entropy":
                return entropy(self.tables.beliefs[name])
            case "prior_entropy":
                return entropy(self.before.priors[name])
            case "update":
                percept = self.percepts[str(self.tables.wiring.nodes[Site("B", name)].level)]
                return kl_from_logs(
                    percept.beliefs[name], percept.log_beliefs[name], percept.log_priors[name]
                )
        return self.tables.gamma(Site(quantity.removeprefix("gamma_"), name))

    def _of_label(self, quantity: str, name: str, label: str) -> Array:
        wiring = self.tables.wiring
        axes = {
            "true": wiring.true_states,
            "outcome": wiring.outcomes,
            "action": wiring.actions,
            "choice": wiring.actions,
        }
        index = axes.get(quantity, wiring.states)[name].labels.index(label)
        value = self._of_subject(quantity, name)
        return value == index if quantity in ("true", "outcome", "action") else value[index]


def _sum(terms: list[Array]) -> Array:
    return functools.reduce(jnp.add, terms)
