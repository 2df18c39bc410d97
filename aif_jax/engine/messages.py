"""What a level's outcomes say about its precisions, and about the factors above that set them."""

import dataclasses

import jax.numpy as jnp
from jaxtyping import Array

from aif_jax.engine.memory import is_charged
from aif_jax.engine.perception import Percept, lift, log_evidence, log_likelihood
from aif_jax.engine.process import Indices
from aif_jax.engine.state import Memory
from aif_jax.engine.tables import Tables, by_action
from aif_jax.generative.parts import Link
from aif_jax.generative.wiring import Site
from aif_jax.kernels.arrays import one_hot, stored
from aif_jax.kernels.information import safe_log, softmax
from aif_jax.kernels.precision import (
    CHARGE_CAP,
    Charge,
    Evidence,
    accumulate,
    charge_message,
    policy_charge,
    settle_policy_rate,
    table_charge,
    two_step_posterior,
)
from aif_jax.kernels.tempering import floored_log

DEFAULT_MEMORY = 100.0


@dataclasses.dataclass
class Witness:
    """One level just after its inference, with what it had expected."""

    tables: Tables
    level: str
    percept: Percept
    outcomes: Indices
    memory: Memory

    def happened(self, site: Site) -> Array:
        """Return the posterior of each cell of A, of C, or of B under the actions taken."""
        if site.kind == "B":
            return two_step_posterior(
                self.memory[site]["predicted"], self.percept.beliefs[site.name]
            )
        size = len(self.tables.wiring.outcomes[site.name])
        seen = one_hot(self.outcomes[site.name], size) * self.percept.weights[site.name][None]
        if site.kind == "C":
            return seen
        parents = self.tables.wiring.nodes[site].parents
        return lift(seen, len(parents)) * self.percept.joint(parents)[None]

    def can_judge(self, site: Site) -> bool:
        """B and G are judged by what the last step left, which at horizon 0 is nothing for G."""
        here = self.tables.wiring.nodes[site].level == self.level
        return here and (site.kind in ("A", "C") or site in self.memory)

    def charges(self) -> dict[Site, Charge]:
        """Return the charges that links and inferred precisions need."""
        nodes = self.tables.wiring.nodes.items()
        return {s: self._charge(s) for s, node in nodes if is_charged(node) and self.can_judge(s)}

    def _charge(self, site: Site) -> Charge:
        tables, kept = self.tables, self.memory.get(site, {})
        if site.kind == "G":
            slope = policy_charge(
                kept["log_prior"], kept["G"], self._policy_evidence(site), kept["gamma"]
            )
            return Charge(slope, jnp.zeros(1))
        if site.kind == "B":
            tempered, log_table = kept["tempered"], kept["log_table"]
        elif site.kind == "A":
            tempered, log_table = tables[site].probabilities, floored_log(tables.base(site))
        else:
            tempered, log_table = tables.preferences(site.name, 0).probabilities, tables.base(site)
        return table_charge(self.happened(site), tempered, log_table, tempered.ndim - 1)

    def revise(self, site: Site, charge: Charge) -> Evidence:
        """Return an inferred precision's evidence with this step's charge in it."""
        tables, kept = self.tables, self.memory.get(site, {})
        memory = tables.wiring.nodes[site].precision.memory
        forgotten = 1 / tables.number(DEFAULT_MEMORY if memory is None else memory)
        evidence = tables.evidence[site]
        if site.kind == "B":
            return accumulate(evidence, charge, kept["gamma"], 1 - forgotten)
        if site.kind != "G":
            # An outcome that is gated or missing displaces that much less of the old evidence.
            retention = 1 - forgotten * self.percept.weights[site.name]
            return accumulate(evidence, charge, tables.gamma(site), retention)
        rate = 1 / jnp.maximum(tables.prior_gamma(site), 1e-12)
        least = (1 - CHARGE_CAP) * rate
        settled = settle_policy_rate(
            jnp.maximum(rate - evidence.intercept, least),
            rate - (1 - forgotten) * evidence.intercept,
            kept["log_prior"],
            kept["G"],
            self._policy_evidence(site),
            least,
        )[-1]
        return Evidence(rate - settled, evidence.curvature)

    def message(self, link: Link, charges: dict[Site, Charge]) -> tuple[Array, Array] | None:
        """Return this level's log message up a link, and how many of its charges were capped."""
        sites = [Site(link.sets.removeprefix("gamma_"), name) for name in link.of]
        sites = [site for site in sites if link.message and self.can_judge(site)]
        if not sites:
            return None
        if link.message == "evidence":
            return stored(self._evidence(link, sites)), jnp.zeros(1)
        prior = self.tables.beliefs[link.factor]
        each = [charge_message(charges[s].slope, self.tables.prior_gammas(s), prior) for s in sites]
        return stored(sum((m for m, _ in each), jnp.zeros((1, 1)))), sum(
            (c for _, c in each), jnp.zeros(1)
        )

    def _evidence(self, link: Link, sites: list[Site]) -> Array:
        """Return, for each gain, the log probability of what just happened had it been in force."""
        if link.sets == "gamma_A":
            likelihoods = {
                name: log_likelihood(
                    self.tables.by_gain(site).log, self.outcomes[name], self.percept.weights[name]
                )
                for site in sites
                for name in [site.name]
            }
            return self._log_evidence({}, likelihoods)
        if link.sets == "gamma_B":
            return self._log_evidence(
                {s.name: safe_log(self.memory[s]["priors"]) for s in sites}, {}
            )
        if link.sets == "gamma_C":
            kept = self.memory.get(Site("C", link.of[0]))
            return kept["message"] if kept and sites[0].name == link.of[0] else jnp.zeros((1, 1))
        (site,) = sites
        return softmax(
            safe_log(self.memory[site]["choices"]) + lift(self._choice_evidence(site), 1)
        )[2]

    def _choice_evidence(self, site: Site) -> Array:
        """Return the log probability of the outcomes after each first action of the last step."""
        factors = self.tables.wiring.levels[self.level].factors
        return self._log_evidence(
            {f: safe_log(self.memory[site][f"prior of {f}"]) for f in factors}, {}
        )

    def _policy_evidence(self, site: Site) -> Array:
        evidence = self._choice_evidence(site)
        return by_action(
            evidence, self.tables.wiring.policies[self.level].first_choice % len(evidence)
        )

    def _log_evidence(
        self, log_priors: dict[str, Array], log_likelihoods: dict[str, Array]
    ) -> Array:
        return log_evidence(
            self.tables.wiring, self.level, self.percept, 1, log_priors, log_likelihoods
        )
