"""The tables and precisions in force at one step."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from aif_jax.engine.state import State
from aif_jax.generative import expressions
from aif_jax.generative.description import CLOCK, Entry, module_for
from aif_jax.generative.model import Model
from aif_jax.generative.tables import Table
from aif_jax.generative.wiring import Node, Site, Wiring
from aif_jax.kernels.arrays import average, pick, stored, total
from aif_jax.kernels.information import PerAgent, normalise, safe_log, softmax
from aif_jax.kernels.planning import outcome_entropy
from aif_jax.kernels.precision import CHARGE_CAP, Evidence, posterior_precision
from aif_jax.kernels.sampling import thresholds
from aif_jax.kernels.sparse import Pattern, Sparse, compress, find_pattern
from aif_jax.kernels.tempering import floored_log, temper, temper_probabilities, untempered


class Derived(eqx.Module):
    """A table after tempering, with what each step would otherwise compute from it."""

    probabilities: Array
    log: Array
    entropy: Array | None = None
    """H[Ā], for a likelihood."""
    limits: Array | None = None
    """Thresholds for drawing, for a table of the process."""
    sparse: Sparse | None = None
    """The same probabilities, for an A or B that has a `pattern`."""


class Prepared(eqx.Module):
    """All that is fixed over a run."""

    params: dict[str, PerAgent]
    tables: dict[Site, Derived]
    by_gain: dict[Site, Derived]
    """Linked tables, tempered once for each gain: (*axes, gain, agent)."""


def prepare(model: Model, wiring: Wiring, params: Mapping[str, PerAgent]) -> Prepared:
    """Derive every table that does not change with time."""
    tables = Tables(model, wiring, Prepared(dict(params), {}, {}))
    fixed = [site for site in wiring.nodes if tables.is_constant(site)]
    plain = {site: tables[site] for site in fixed if not wiring.nodes[site].link}
    linked = {site: tables.by_gain(site) for site in fixed if wiring.nodes[site].link}
    return Prepared(dict(params), plain, linked)


class Tables:
    """Answers for one step, from `prepared` where it can and from the state where it must."""

    def __init__(
        self,
        model: Model,
        wiring: Wiring,
        prepared: Prepared,
        state: State | None = None,
        step: Any = 0,
    ) -> None:
        self.model, self.wiring, self.prepared, self.step = model, wiring, prepared, step
        at_start = model.resolve(prepared.params, jnp)
        self.values = model.resolve(prepared.params | model.clock(step, at_start, jnp), jnp)
        self.true_states = dict(state.world) if state else {}
        self.beliefs = dict(state.priors) if state else {}
        self.evidence = dict(state.evidence) if state else {}
        self.learned = dict(state.learned) if state else {}
        self._in_force = dict(prepared.tables)
        self._gammas: dict[Site, PerAgent] = {}

    def for_next_step(self) -> "Tables":
        """Return the tables by the next step's clock, which is when a new trial starts."""
        following = Tables(self.model, self.wiring, self.prepared, step=self.step + 1)
        following.learned = self.learned
        return following

    def after_inference(self) -> None:
        """Let γB, γC and γG follow the new beliefs. γA and gates hold for the whole step."""
        for cache in (self._in_force, self._gammas):
            for site in [s for s in cache if s.kind in "BCG" and s not in self.prepared.tables]:
                del cache[site]

    def number(self, entry: Entry) -> PerAgent:
        """Return an entry's value, for each agent or shared."""
        xp = module_for(expressions.names(entry), self.values, jnp)
        return jnp.asarray(xp.reshape(expressions.evaluate(entry, self.values, xp), -1), float)

    def is_plain(self, site: Site) -> bool:
        """Say whether the precision or gate here is 1 by default: not set, linked or inferred."""
        node = self.wiring.nodes[site]
        reads = self._sources(expressions.names(node.precision.value))
        if (
            node.link
            or node.precision.inferred
            or not reads.isdisjoint([*CLOCK, *self.prepared.params])
        ):
            return False
        return expressions.evaluate(node.precision.value, self.values) == 1

    def is_constant(self, site: Site) -> bool:
        """Say whether this table is the same at every step, given its link's gain."""
        node = self.wiring.nodes[site]
        if site.kind in ("G", "gate", "habit") or node.learning or node.precision.inferred:
            return False
        entries = [node.precision.value, *(node.link.gains if node.link else ())]
        reads = frozenset().union(*map(expressions.names, entries))
        habits = self.wiring.levels[site.name].controls if site.kind == "E" else ()
        for part in [node, *(self.wiring.nodes[Site("habit", control)] for control in habits)]:
            reads |= part.table.reads if part.table else frozenset()
        follows_belief = site.kind == "C" and bool(node.parents)
        return not follows_belief and self._sources(reads).isdisjoint([*CLOCK, "lookahead"])

    def _sources(self, names: frozenset[str]) -> frozenset[str]:
        return self.model.sources(names, self.prepared.params)

    def prior_gammas(self, site: Site) -> Float[Array, "gain #agent"]:
        """Return tonic × gain, for each state of the linked factor."""
        node = self.wiring.nodes[site]
        assert node.link is not None
        tonic = self.number(node.precision.value)
        return jnp.stack(jnp.broadcast_arrays(*(tonic * self.number(g) for g in node.link.gains)))

    def prior_gamma(self, site: Site) -> PerAgent:
        """Return the precision or gate before any evidence about it."""
        node = self.wiring.nodes[site]
        if node.link is None:
            return self.number(node.precision.value)
        if node.link.source == "belief":
            return total(self.prior_gammas(site) * self.beliefs[node.link.factor])
        return pick(self.prior_gammas(site), self.true_states[node.link.factor])

    def gamma(self, site: Site) -> PerAgent:
        """Return the precision or gate in force."""
        if site not in self._gammas:
            self._gammas[site] = self._given_evidence(site, self.prior_gamma(site)[None])[0]
        return self._gammas[site]

    def gammas(self, site: Site) -> Float[Array, "gain #agent"]:
        """Return the precision that each gain would put in force."""
        return self._given_evidence(site, self.prior_gammas(site))

    def _given_evidence(self, site: Site, prior: Float[Array, "gain #agent"]) -> Array:
        if site not in self.evidence:
            return prior
        intercept, curvature = (
            self.evidence[site].intercept[None],
            self.evidence[site].curvature[None],
        )
        if site.kind == "G":
            # With no curvature to hold it, a link could lower β to below the charge.
            intercept = jnp.minimum(intercept, CHARGE_CAP / jnp.maximum(prior, 1e-12))
        return stored(posterior_precision(Evidence(intercept, curvature), prior))

    def gated(self, modality: str, term: Array) -> Array:
        """Multiply a term by the modality's gate."""
        site = Site("gate", modality)
        if self.is_plain(site):
            return term
        return term * jnp.expand_dims(self.gamma(site), range(term.ndim - 1))

    def __getitem__(self, site: Site) -> Derived:
        """Return the table in force."""
        if site not in self._in_force:
            link = self.wiring.nodes[site].link
            if link and link.source == "true_state" and site in self.prepared.by_gain:
                state = self.true_states[link.factor]
                table = jax.tree.map(lambda a: pick(a, state, a.ndim - 2), self.by_gain(site))
            else:
                table = self.derive(site, self.base(site))
            self._in_force[site] = table
        return self._in_force[site]

    def by_gain(self, site: Site, lookahead: int = 0) -> Derived:
        """Return the table under each gain of its link, with the gain as a batch axis."""
        if site in self.prepared.by_gain:
            return self.prepared.by_gain[site]
        return self.derive(site, self.base(site, lookahead)[..., None, :], self.gammas(site))

    def preferences(self, modality: str, lookahead: int) -> Derived:
        """Return softmax(γC C) for the outcome `lookahead` steps from now."""
        site = Site("C", modality)
        return (
            self[site] if self.is_constant(site) else self.derive(site, self.base(site, lookahead))
        )

    def base(self, site: Site, lookahead: int = 0) -> Array:
        """Return the untempered table: probabilities, but logarithms for C and E."""
        node = self.wiring.nodes[site]
        if site.kind == "C":
            return self._log_preferences(site, node, lookahead)
        if node.learning:
            table = stored(normalise(self.counts(site)))
            return self._log_of(site, table) if site.kind == "E" else table
        return (
            self._log_habit(site, node)
            if site.kind == "E"
            else jnp.asarray(self.written(site), float)
        )

    def written(self, site: Site) -> Any:
        """Return the table as the model gives it: a numpy array unless a traced value enters it."""
        table = self.wiring.nodes[site].table
        assert table is not None
        return table.build(self.values, jnp)

    def derive(self, site: Site, base: Array, gamma: Array | None = None) -> Derived:
        """Temper a base table, by the precision in force unless another is given."""
        if site.kind == "E" and self._has_no_habit(site):
            count = self.wiring.policies[site.name].count
            return Derived(jnp.full((1, 1), 1 / count), jnp.full((1, 1), -math.log(count)))
        gamma = self.gamma(site) if gamma is None else gamma
        if site.kind in ("C", "E"):
            table = temper(base, gamma)
        else:
            table = untempered(base) if self.is_plain(site) else temper_probabilities(base, gamma)
        sparse = None
        if site.kind in ("A", "B") and (found := pattern(self.wiring.nodes[site])):
            shape = (len(base), *found.background_rows.shape, *table.log.shape[-gamma.ndim :])
            sparse = compress(table.probabilities.reshape(shape), found)
        return Derived(
            table.probabilities,
            table.log,
            sparse=sparse,
            entropy=outcome_entropy(table) if site.kind == "A" else None,
            limits=thresholds(table.probabilities) if site.kind.startswith("true_") else None,
        )

    def prior_counts(self, site: Site) -> Array:
        """Return the counts that learning starts from."""
        node = self.wiring.nodes[site]
        if node.counts:
            return jnp.asarray(node.counts.build(self.values, jnp), float)
        assert node.learning is not None and node.learning.confidence is not None
        table = (
            softmax(self._log_habit(site, node))[0] if node.table is None else self.written(site)
        )
        return table * jnp.expand_dims(self.number(node.learning.confidence), range(table.ndim - 1))

    def counts(self, site: Site) -> Array:
        """Return the Dirichlet counts of a learned table."""
        prior = self.prior_counts(site)
        return prior + self.learned[site]["gained"] if site in self.learned else prior

    def _log_of(self, site: Site, table: Array) -> Array:
        return safe_log(table) if self.is_plain(site) else floored_log(table)

    def _log_preferences(self, site: Site, node: Node, lookahead: int) -> Array:
        assert node.table is not None
        then = self.model.clock(self.step + lookahead, self.values, jnp) | {"lookahead": lookahead}
        table = jnp.asarray(node.table.build(self.values | then, jnp), float)
        if node.table.kind == "log" and not node.parents:
            return table
        columns = softmax(table)[0] if node.table.kind == "log" else table
        return self._log_of(site, average(columns, [self.beliefs[f] for f in node.parents]))

    def _has_no_habit(self, site: Site) -> bool:
        level = self.wiring.levels[site.name]
        habits = [level.E, level.learn_E, *(control.habit for control in level.controls.values())]
        return all(habit is None for habit in habits)

    def _log_habit(self, site: Site, node: Node) -> Float[Array, "policy #agent"]:
        if node.table:
            return self._log_of(site, jnp.asarray(self.written(site), float))
        policies = self.wiring.policies[site.name]
        log = jnp.zeros((*policies.shape, 1))
        for control in policies.controls:
            habit = self._log_of(site, self.base(Site("habit", control)))
            for step in range(policies.steps):
                log += by_action(habit, policies.actions(step, control))
        return log.reshape(policies.count, -1)


def pattern(node: Node) -> Pattern | None:
    """Return where a table differs from its background, if it is large and does so rarely."""
    if node.table is None or node.learning:
        return None
    return _pattern(node.table, len(node.parents))


@functools.lru_cache(maxsize=256)
def _pattern(table: Table, parents: int) -> Pattern | None:
    # Cells are equal for all parameter values only if they are written alike.
    written = table.numbers.copy()
    for index, cells in enumerate(table.cells.values()):
        written[cells] = -1 - index
    written = written.reshape(len(written), math.prod(table.shape[1 : 1 + parents]), -1)
    return find_pattern(written == np.sort(written, axis=0)[(len(written) - 1) // 2])


def by_action(table: Array, actions: np.ndarray) -> Array:
    """Index the axis before the agent's by an array of actions, whose axes take its place."""
    if np.array_equal(actions.ravel(), np.arange(table.shape[-2])):
        return table.reshape(*table.shape[:-2], *actions.shape, table.shape[-1])
    return jnp.take(table, actions, axis=-2, mode="clip")
