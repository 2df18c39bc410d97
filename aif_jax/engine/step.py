"""One step of any model: observe, infer, plan, learn and advance."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from aif_jax.engine import learning
from aif_jax.engine.draws import Draws
from aif_jax.engine.memory import next_prior, remember
from aif_jax.engine.messages import Witness
from aif_jax.engine.perception import infer
from aif_jax.engine.planning import act, plan
from aif_jax.engine.process import Indices, TableProcess, World
from aif_jax.engine.program import Variable
from aif_jax.engine.readout import Readout
from aif_jax.engine.state import Memory, State
from aif_jax.engine.tables import Prepared, Tables, prepare
from aif_jax.engine.variables import counts_name, trace_variables
from aif_jax.errors import InputError
from aif_jax.generative.model import Model
from aif_jax.generative.quantities import PREVIOUS, needs_true_states
from aif_jax.generative.size import floats_per_agent
from aif_jax.generative.wiring import Site, Wiring
from aif_jax.kernels.perception import Belief
from aif_jax.kernels.precision import Charge, Evidence

Noise = Float[Array, "draw agent"]
Recorded = Mapping[str, Int[Array, " #agent"]]
"""Values that take the place of draws, by `observation_<modality>`, `action_<control>` and
`state_<factor>`. A state is the one that the call leads to: the first, or the next step's."""


@dataclasses.dataclass(frozen=True)
class Engine:
    """A model as pure functions of a batch of agents. It is a `Program`."""

    model: Model
    structure: tuple[tuple[str, float], ...] = ()
    """Values of structural parameters."""
    process: World = dataclasses.field(default_factory=TableProcess)

    @functools.cached_property
    def wiring(self) -> Wiring:
        return self.model.wiring(dict(self.structure))

    @functools.cached_property
    def slots(self) -> dict[str, int]:
        """Each draw of a step, by name, with its row in the noise."""
        controls = [c for policies in self.wiring.policies.values() for c in policies.controls]
        names = self.process.draw_names(self.wiring) + [f"action_{c}" for c in controls]
        return {name: slot for slot, name in enumerate(names)}

    @property
    def draws(self) -> int:
        return len(self.slots)

    @property
    def floats_per_agent(self) -> int:
        return floats_per_agent(self.wiring)

    @property
    def variables(self) -> dict[str, Variable]:
        return trace_variables(self.wiring, self.process.state_names(self.model, self.wiring))

    @property
    def attrs(self) -> dict[str, Any]:
        methods = {
            level: "exact" if all(group.exact for group in groups) else "mean_field"
            for level, groups in self.wiring.groups.items()
        }
        mixed = ", ".join(f"{level}: {method}" for level, method in methods.items())
        return {
            "inference": mixed if len(set(methods.values())) > 1 else next(iter(methods.values()))
        }

    def prepare(self, params: Mapping[str, Float[Array, " #agent"]]) -> Prepared:
        """Derive the tables that are fixed over a run."""
        return prepare(self.model_in_force, self.wiring, params)

    @functools.cached_property
    def model_in_force(self) -> Model:
        """The model with the structural values as its defaults, for entries that read them."""
        return self.model.with_defaults(**dict(self.structure))

    def start(self, prepared: Prepared, noise: Noise, recorded: Recorded | None = None) -> State:
        """Draw the true states, and set every belief to D."""
        tables = Tables(self.model_in_force, self.wiring, prepared)
        world = self.process.begin(tables, Draws(self.slots, noise, recorded or {}))
        for link in self.model.links:
            if link.source == "true_state" and link.factor not in world:
                raise InputError(
                    f"{link.sets} of {link.of[0]} follows the true state of '{link.factor}', so "
                    "that state must be given."
                )
        state = State(
            world=world,
            priors={f: tables[Site("D", f)].probabilities for f in self.wiring.states},
            evidence={
                site: Evidence(jnp.zeros(1), jnp.zeros(1))
                for site, node in self.wiring.nodes.items()
                if node.precision.inferred
            },
            learned=learning.nothing_learned(tables),
            memory={},
            previous={},
        )
        state = _for_each_agent(state, noise)
        if not self._remembers:
            return state
        stepped = jax.eval_shape(
            lambda: self.step(prepared, state, jnp.int32(0), noise, recorded)[0]
        )
        blank = jax.tree.map(
            lambda a: jnp.zeros(a.shape, a.dtype), (stepped.memory, stepped.previous)
        )
        return dataclasses.replace(state, memory=blank[0], previous=blank[1])

    @property
    def _remembers(self) -> bool:
        nodes = self.wiring.nodes.values()
        return bool(self._previous) or any(
            n.link or n.learning or n.precision.inferred for n in nodes
        )

    @property
    def _previous(self) -> list[str]:
        return sorted(name for name in self.model.reads if name.startswith(PREVIOUS))

    def step(
        self,
        prepared: Prepared,
        state: State,
        step: Int[Array, ""],
        noise: Noise,
        recorded: Recorded | None = None,
    ) -> tuple[State, Readout]:
        """Take every agent through one step."""
        tables = Tables(self.model_in_force, self.wiring, prepared, state, step)
        draws = Draws(self.slots, noise, recorded or {})
        outcomes = self.process.outcomes(tables, draws)

        is_own_process = type(self.process) is TableProcess and not recorded
        witnesses, charges, capped = _perceive(tables, outcomes, state.memory, is_own_process)

        plans, actions, choices = {}, {}, {}
        for name, witness in witnesses.items():
            plans[name] = plan(tables, name, witness.percept.beliefs, dict(actions))
            drawn, marginals = act(tables, name, plans[name], draws)
            actions, choices = actions | drawn, choices | marginals

        ended = _trial_ends(tables)
        tables.learned = learning.update_counts(tables, witnesses, plans, ended)
        percepts = {name: witness.percept for name, witness in witnesses.items()}
        readout = Readout(
            tables,
            state,
            outcomes,
            percepts,
            plans,
            actions,
            choices,
            charges,
            capped,
            draws.log_probabilities,
        )
        readable = [
            n for n in self._previous if not needs_true_states(n) or n.split(".")[2] in state.world
        ]
        following = State(
            world=self.process.move(tables, draws, actions, ended),
            priors={
                f: _or_fresh(tables, f, next_prior(tables, f, plans, actions), ended)
                for f in self.wiring.states
            },
            evidence=tables.evidence,
            learned=tables.learned,
            memory=_forget_trial(tables, remember(tables, plans, actions), ended),
            previous={name: readout[name.removeprefix(PREVIOUS)] * 1.0 for name in readable},
        )
        return _for_each_agent(following, noise), readout

    def results(self, prepared: Prepared, state: State) -> dict[str, Array]:
        """Return the counts of each learned table."""
        tables = Tables(self.model_in_force, self.wiring, prepared, state)
        return {counts_name(site): tables.counts(site) for site in state.learned}


def _perceive(
    tables: Tables, outcomes: Indices, memory: Memory, is_own_process: bool
) -> tuple[dict[str, Witness], dict[Site, Charge], Array]:
    """Infer from the lowest level up, each level with the messages from those below."""
    witnesses, charges, capped = {}, {}, jnp.zeros(1)
    messages: dict[str, Belief] = {}
    for level in tables.wiring.levels:
        percept = infer(tables, level, outcomes, messages, is_own_process)
        tables.beliefs |= percept.beliefs
        witness = witnesses[level] = Witness(tables, level, percept, outcomes, memory)
        charges |= (own := witness.charges())
        for link in tables.model.links:
            if sent := witness.message(link, own):
                messages[link.factor] = messages.get(link.factor, 0.0) + sent[0]
                capped += sent[1]
        tables.evidence |= {s: witness.revise(s, c) for s, c in own.items() if s in tables.evidence}
    tables.after_inference()
    return witnesses, charges, capped


def _trial_ends(tables: Tables) -> Bool[Array, " #agent"] | None:
    if tables.model.trial_length is None:
        return None
    return tables.model.clock(tables.step + 1, tables.values, jnp)["trial_step"].reshape(-1) == 0


def _or_fresh(tables: Tables, factor: str, prior: Belief, ended: Array | None) -> Belief:
    """Go back to D where a trial has ended."""
    if ended is None or factor in tables.wiring.persistent:
        return prior
    return jnp.where(ended[None], tables.for_next_step().base(Site("D", factor)), prior)


def _forget_trial(tables: Tables, memory: Memory, ended: Array | None) -> Memory:
    """Blank the predictions that a new trial makes void."""
    if ended is None:
        return memory

    def blank(kept: Array) -> Array:
        return jnp.where(jnp.expand_dims(ended, range(kept.ndim - 1)), 0.0, kept)

    def holds(site: Site) -> bool:
        return site.kind == "C" or (site.kind == "B" and site.name in tables.wiring.persistent)

    return {
        site: kept if holds(site) else jax.tree.map(blank, kept) for site, kept in memory.items()
    }


def _for_each_agent(state: State, noise: Noise) -> State:
    """Give shared values an entry for each agent, so that the state keeps one shape."""
    return jax.tree.map(lambda a: jnp.broadcast_to(a, (*a.shape[:-1], noise.shape[-1])), state)
