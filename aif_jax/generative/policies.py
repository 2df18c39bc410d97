"""The policies that a level scores, laid out along array axes."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aif_jax.errors import InputError, Location, unknown
from aif_jax.generative.tables import Axis

MAX_POLICIES = 2**22
MAX_HORIZON = 32


class Policies:
    """Every sequence of actions, or a list of them.

    The full set has one axis for each step and control, in pymdp's order. A belief has size 1 on
    the axes that cannot affect it, so policies share their prefixes by broadcasting.
    """

    def __init__(self, controls: Sequence[Axis], steps: int, listed: Any, path: Location) -> None:
        self.controls = {control.name: control for control in controls if len(control) > 1}
        self.steps = steps
        self.choices = tuple(map(len, self.controls.values()))
        self.listed = None if listed is None else _read_list(listed, controls, steps, path)
        self.shape = self.choices * steps if self.listed is None else (len(self.listed),)
        self.count = math.prod(self.shape)
        if self.count > MAX_POLICIES:
            raise InputError(
                f"{math.prod(self.choices):,} actions over {steps} steps make {self.count:.3g} "
                f"policies, or {self.count * 4 / 2**30:.3g} GiB an agent for G alone; the limit is "
                f"{MAX_POLICIES:,}. Shorten the horizon, or list the policies to score.",
                (*path, "horizon"),
            )

    def actions(self, step: int, control: str) -> NDArray[np.int_]:
        """Return the action that each policy takes, in a shape that broadcasts to `shape`."""
        position = list(self.controls).index(control)
        if self.listed is not None:
            return self.listed[:, step, position]
        axis = step * len(self.controls) + position
        others = [other for other in range(len(self.shape)) if other != axis]
        return np.expand_dims(np.arange(self.shape[axis]), others)

    @functools.cached_property
    def first_choice(self) -> NDArray[np.int_]:
        """For each policy in order, the flat index of its first actions among `choices`."""
        flat = np.zeros(self.shape, int)
        for name, control in self.controls.items():
            flat = flat * len(control) + self.actions(0, name)
        return flat.ravel()


def _read_list(
    listed: Any, controls: Sequence[Axis], steps: int, level: Location
) -> NDArray[np.int_]:
    """Return (policy, step, control) for the controls that have a choice."""
    path = (*level, "policies")
    if not isinstance(listed, list) or not listed:
        raise InputError("expected a list of policies.", path)
    table = np.zeros((len(listed), steps, len(controls)), int)
    for index, policy in enumerate(listed):
        if not isinstance(policy, list) or len(policy) != steps:
            raise InputError(
                f"expected a list of {steps} steps, as the horizon is.", (*path, index)
            )
        for step, written in enumerate(policy):
            here = (*path, index, step)
            actions = written if isinstance(written, list) else [written]
            if len(actions) != len(controls):
                raise InputError(f"give one action for each of the {len(controls)} controls.", here)
            table[index, step] = [
                _action_index(action, control, here)
                for action, control in zip(actions, controls, strict=True)
            ]
    return table[..., [len(control) > 1 for control in controls]]


def _action_index(action: Any, control: Axis, path: Location) -> int:
    if str(action) in control.labels:
        return control.labels.index(str(action))
    if type(action) is int and 0 <= action < len(control):
        return action
    raise unknown(f"action of {control.name}", action, control.labels, path)
