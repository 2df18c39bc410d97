"""A one-level model from arrays in pymdp's axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aif_jax.errors import InputError, Location
from aif_jax.generative.files import validated
from aif_jax.generative.model import Model
from aif_jax.generative.parts import DEFAULT_ITERATIONS, Inference
from aif_jax.generative.tables import check_size

LEVEL = "agent"


def from_arrays(
    A: Sequence[ArrayLike],
    B: Sequence[ArrayLike],
    C: Sequence[ArrayLike] | None = None,
    D: Sequence[ArrayLike] | None = None,
    A_dependencies: Sequence[Sequence[int]] | None = None,
    B_dependencies: Sequence[Sequence[int]] | None = None,
    horizon: int = 1,
    inference: Inference = "auto",
    iterations: int = DEFAULT_ITERATIONS,
) -> Model:
    """Build a model with one control per factor, whose process is its own untempered A, B and D.

    Its parameters are `gamma_A`, `gamma_B`, `gamma_C` and `gamma_G`, all 1 unless set. Factors,
    modalities, controls and their labels are named by position, from 0.

    Args:
        A: For each modality, the likelihood (outcome, *parents).
        B: For each factor, the transitions (next state, *parents, action).
        C: For each modality, log preferences over its outcomes. Flat if None.
        D: For each factor, the belief at the start. Uniform if None.
        A_dependencies: Each modality's parents. All factors if None.
        B_dependencies: Each factor's parents. Itself if None.
        horizon: Steps planned ahead; 0 acts from habit, which is uniform.
        inference: "exact", "mean_field", or "auto": exact up to 1,024 coupled joint states.
        iterations: Rounds of mean-field updates.
    """
    data = array_description(A, B, C, D, A_dependencies, B_dependencies)
    whole = {"horizon": horizon, "iterations": iterations}
    whole = {
        key: int(value) if isinstance(value, np.integer) else value for key, value in whole.items()
    }
    data["levels"][LEVEL] |= {"inference": inference, **whole}
    return array_model(data)


def array_description(
    A: Sequence[ArrayLike],
    B: Sequence[ArrayLike],
    C: Sequence[ArrayLike] | None,
    D: Sequence[ArrayLike] | None,
    A_dependencies: Sequence[Sequence[int]] | None,
    B_dependencies: Sequence[Sequence[int]] | None,
) -> dict[str, Any]:
    """Return the arrays as the data of a model file."""
    likelihoods, transitions = _arrays("A", A), _arrays("B", B)
    count = len(transitions)
    preferences = None if C is None else _arrays("C", C, len(likelihoods), "modality")
    starts = None if D is None else _arrays("D", D, count, "factor")
    seen = _parents("A_dependencies", A_dependencies, [range(count)] * len(likelihoods), count)
    moved = _parents("B_dependencies", B_dependencies, [[f] for f in range(count)], count)
    factors, controls = {}, {}
    for f, (table, parents) in enumerate(zip(transitions, moved, strict=True)):
        _check_rank(f"B[{f}]", table, len(parents) + 2, "(next state, *parents, action)")
        controls[f] = {"actions": table.shape[-1]}
        factors[f] = {"states": len(table), "parents": parents, "controls": [f], "B": table}
        factors[f] |= {"gamma_B": "gamma_B", "D": "uniform" if starts is None else starts[f]}
    modalities = {}
    for m, (table, parents) in enumerate(zip(likelihoods, seen, strict=True)):
        _check_rank(f"A[{m}]", table, len(parents) + 1, "(outcome, *parents)")
        modalities[m] = {"outcomes": len(table), "parents": parents, "A": table}
        modalities[m] |= {"gamma_A": "gamma_A", "gamma_C": "gamma_C"}
        modalities[m]["C"] = None if preferences is None else {"log": preferences[m]}
    level = {
        "factors": factors,
        "modalities": modalities,
        "controls": controls,
        "gamma_G": "gamma_G",
    }
    return {
        "name": "arrays",
        "parameters": {f"gamma_{k}": {"default": 1, "min": 0, "symbol": f"γ{k}"} for k in "ABCG"},
        "levels": {LEVEL: level},
    }


def array_model(data: dict[str, Any]) -> Model:
    """Validate an `array_description`, naming faults as the arguments were named."""
    level = data["levels"][LEVEL]
    for parts in ("factors", "modalities", "controls"):
        level[parts] = {str(index): part for index, part in level[parts].items()}
    try:
        return validated(Model, data)
    except InputError as error:
        raise InputError(error.problem, _argument(error.path)) from None


def _argument(path: Location) -> Location:
    match path:
        case ("levels", _, "factors" | "modalities", index, "A" | "B" | "C" | "D" as table, *_):
            return (f"{table}[{index}]",)
        case ("levels", _, *rest):
            return tuple(rest)
    return path


def _arrays(
    name: str, arrays: Sequence[ArrayLike], count: int | None = None, part: str = ""
) -> list[NDArray[np.float64]]:
    is_list = isinstance(arrays, list | tuple) or getattr(arrays, "dtype", None) == np.dtype(object)
    if not is_list or len(arrays) == 0:
        raise InputError(f"expected a list of arrays. For a single one, pass [{name}].", (name,))
    if count is not None and len(arrays) != count:
        raise InputError(f"has {len(arrays)} arrays, but needs {count}: one per {part}.", (name,))
    converted = []
    for index, array in enumerate(arrays):
        path = (f"{name}[{index}]",)
        check_size(getattr(array, "shape", ()), path)
        try:
            converted.append(np.asarray(array, dtype=np.float64))
        except (TypeError, ValueError):
            raise InputError("expected a rectangular array of numbers.", path) from None
    return converted


def _parents(
    name: str, given: Sequence[Sequence[int]] | None, default: Sequence[Sequence[int]], factors: int
) -> list[list[int]]:
    if given is not None and len(given) != len(default):
        raise InputError(
            f"has {len(given)} lists, but needs {len(default)}: one per array.", (name,)
        )
    lists = default if given is None else given
    for index, parents in enumerate(lists):
        valid = np.ndim(parents) == 1 and all(parent in range(factors) for parent in parents)
        if not valid or len(set(map(int, parents))) < len(parents):
            problem = f"{parents} must be a list of distinct factors, from 0 to {factors - 1}."
            raise InputError(problem, (f"{name}[{index}]",))
    return [list(map(int, parents)) for parents in lists]


def _check_rank(name: str, table: NDArray[np.float64], rank: int, axes: str) -> None:
    if table.ndim != rank:
        raise InputError(
            f"has shape {table.shape}, but needs {rank} axes: {axes}, and no batch axis. "
            f"Check it against {name[0]}_dependencies.",
            (name,),
        )
