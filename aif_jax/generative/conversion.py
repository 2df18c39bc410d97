"""A model from a pymdp 1.0 `Agent`. Only its attributes are read, so pymdp is never imported."""

import itertools
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aif_jax.errors import InputError
from aif_jax.generative.arrays import LEVEL, array_description, array_model
from aif_jax.generative.model import Model
from aif_jax.generative.parts import DEFAULT_ITERATIONS, Inference

GREEDY = 1e6
"""The action precision that stands for pymdp's deterministic choice."""

# Settings that change G or learning in ways that no model here has: the value, and the advice.
_REFUSED = {
    "use_inductive": (True, "Plan with a longer horizon, or with sophisticated inference."),
    "use_states_info_gain": (False, "G here always holds both risk and ambiguity."),
    "learning_mode": ("offline", "Convert an online agent, then give its learning `when: trial`."),
    "learn_C": (True, "Preferences are not learned, in pymdp either."),
    "learn_D": (True, "pymdp does not act on it. Convert without it, then add `learn_D`."),
    "learn_E": (True, "pymdp does not act on it. Convert without it, then add `learn_E`."),
}


def from_pymdp(
    agent: Any,
    environment: Any = None,
    *,
    index: int | None = None,
    inference: Inference | None = None,
) -> Model:
    """Convert a pymdp agent: its tables, policies, habit, precisions and learning.

    The parameters are those of `from_arrays`, with `alpha`, and `learning_rate` if it learns.

    Args:
        agent: A `pymdp.agent.Agent`.
        environment: A `PymdpEnv` to be the process. If None, the agent's own A, B and D are.
        index: Which agent of a batch. It is needed only if they differ.
        inference: In place of the agent's own mean field, such as "exact".
    """
    _check_settings(agent)
    own = _Member(agent, index)
    data = array_description(
        own.tables("A"), own.tables("B"), None, own.tables("D"),
        agent.A_dependencies, agent.B_dependencies,
    )  # fmt: skip
    level, parameters = data["levels"][LEVEL], data["parameters"]
    for m, preferred in enumerate(own.tables("C") if agent.use_utility else ()):
        level["modalities"][m]["C"] = {"log": _by_lookahead(preferred)}
    level["inference"] = inference or ("exact" if agent.inference_algo == "exact" else "mean_field")
    level["iterations"] = DEFAULT_ITERATIONS if level["inference"] == "exact" else agent.num_iter
    parameters["gamma_G"]["default"] = float(own.take("gamma", agent.gamma))
    if max(agent.num_controls) > 1:
        level |= _policies(agent, own.take("E", agent.E)) | {"action_precision": "alpha"}
        is_greedy = agent.action_selection == "deterministic"
        alpha = GREEDY if is_greedy else float(own.take("alpha", agent.alpha))
        parameters["alpha"] = {"default": alpha, "min": 0, "symbol": "α"}
    if agent.learn_A or agent.learn_B:
        parameters["learning_rate"] = {"default": 1, "min": 0}
    _add_learning(agent, own, "A", level["modalities"])
    _add_learning(agent, own, "B", level["factors"])
    if environment is not None:
        data["process"] = _process(environment, level["factors"])
    return array_model(data | {"name": "pymdp"})


class _Member:
    """One agent of a batch."""

    def __init__(self, agent: Any, index: int | None) -> None:
        if index is not None and index not in range(agent.batch_size):
            problem = f"expected a whole number from 0 to {agent.batch_size - 1}, not {index!r}."
            raise InputError(problem, ("index",))
        self.agent, self.index = agent, index

    def take(self, name: str, batched: Any) -> NDArray[np.float64]:
        array = _dense(batched)
        if self.index is None and not all(np.array_equal(array[0], a, True) for a in array[1:]):
            raise InputError(f"the agents of this batch differ in {name}. Choose one.", ("index",))
        return array[int(self.index or 0) % len(array)]

    def tables(self, name: str) -> list[NDArray[np.float64]]:
        return [self.take(f"{name}[{i}]", t) for i, t in enumerate(getattr(self.agent, name))]


def _dense(array: Any) -> NDArray[np.float64]:
    return np.asarray(array.todense() if hasattr(array, "todense") else array, np.float64)


def _check_settings(agent: Any) -> None:
    if not hasattr(getattr(agent, "policies", None), "policy_arr"):
        raise InputError(
            f"expected a `pymdp.agent.Agent` of pymdp 1.0, not {type(agent).__name__}. For a "
            "legacy agent, pass its A, B, C and D to `from_arrays`.",
            ("agent",),
        )
    for name, (value, advice) in _REFUSED.items():
        if getattr(agent, name) == value:
            raise InputError(f"{value!r} has no counterpart here. {advice}", ("agent", name))
    if agent.inference_algo in ("mmp", "vmp"):
        _warn(
            f"the model filters, in place of {agent.inference_algo!r}. Use `smooth` to look back."
        )
    choices = sum(count > 1 for count in agent.num_controls)
    is_sharpened = agent.action_selection == "deterministic" or np.any(agent.alpha != 1)
    if agent.sampling_mode == "marginal" and (
        choices > 1 or (agent.policy_len > 1 and is_sharpened)
    ):
        _warn("the model chooses a whole policy, as pymdp does with sampling_mode='full'.")


def _warn(difference: str) -> None:
    warnings.warn(f"from_pymdp: {difference}", stacklevel=4)


def _by_lookahead(preferred: NDArray[np.float64]) -> Any:
    """Write preferences (step of the plan, outcome) as entries. The last step's hold after it."""
    if preferred.ndim == 1:
        return preferred
    return [
        "".join(f"{c:.9g} if lookahead <= {t + 1} else " for t, c in enumerate(values[:-1]))
        + f"{values[-1]:.9g}"
        for values in preferred.T
    ]


def _policies(agent: Any, habit: NDArray[np.float64]) -> dict[str, Any]:
    """List the policies only if they are not all sequences, which share their prefixes' work."""
    listed = np.asarray(agent.policies.policy_arr)
    found: dict[str, Any] = {"horizon": listed.shape[1]}
    every = itertools.product(*map(range, list(agent.num_controls) * listed.shape[1]))
    first = list(itertools.islice(every, len(listed) + 1))
    if not np.array_equal(listed.reshape(len(listed), -1), first):
        found["policies"] = listed
    if np.ptp(habit) != 0:
        # pymdp takes the logarithm of E, so its scale is free.
        found["E"] = habit / habit.sum()
    return found


def _add_learning(agent: Any, own: _Member, kind: str, parts: dict[int, Any]) -> None:
    learns = getattr(agent, f"learn_{kind}")
    if getattr(agent, f"p{kind}") is None or not (learns or agent.use_param_info_gain):
        return
    for position, counts in enumerate(own.tables(f"p{kind}")):
        part = parts[position]
        if not np.allclose(counts, part[kind] * counts.sum(0), rtol=1e-3):
            _warn(
                f"{kind}[{position}] is not p{kind}[{position}] normalised. The agent starts from "
                f"the counts, and {kind} serves only the process."
            )
        part[f"learn_{kind}"] = {
            "counts": counts,
            "rate": "learning_rate" if learns else 0,
            "novelty": bool(agent.use_param_info_gain),
        }


def _process(environment: Any, believed: dict[int, Any]) -> dict[str, Any]:
    """Give the world the agent's factors if their sizes match, and else states of its own."""
    if any(getattr(environment, name, None) is None for name in "ABD"):
        problem = (
            "expected a `PymdpEnv` that holds A, B and D. Write others as a `FunctionProcess`."
        )
        raise InputError(problem, ("environment",))
    A, B, D = ([_dense(table) for table in getattr(environment, name)] for name in "ABD")
    is_alike = [len(start) for start in D] == [factor["states"] for factor in believed.values()]
    names = [str(f) if is_alike else f"true_{f}" for f in range(len(D))]
    for factor in believed.values():
        factor["real"] = is_alike
    factors = {
        names[f]: {"parents": [names[p] for p in parents], "controls": [f], "B": B[f], "D": D[f]}
        | ({} if is_alike else {"states": len(D[f])})
        | ({} if B[f].shape[-1] > 1 else {"controls": [], "B": B[f][..., 0]})
        for f, parents in enumerate(environment.B_dependencies)
    }
    modalities = {
        str(m): {"parents": [names[p] for p in parents], "A": A[m]}
        for m, parents in enumerate(environment.A_dependencies)
    }
    return {"factors": factors, "modalities": modalities}
