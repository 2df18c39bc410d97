"""Tables as users write them, expanded to arrays and checked.

A table gives a value for each label of its child, under each combination of its conditions. It is
written as one of:

- nested lists in pymdp's axes, (child, *conditions), or one flat list for all conditions;
- `uniform`, `identity`, `channel(p)`, `flip(x, y)`, or one of the child's labels for certainty;
- a mapping from one condition's labels, or `otherwise`, to tables over the other conditions;
- where no condition is left, a mapping from some of the child's labels to entries.
"""

import ast
import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from aif_jax.errors import InputError, Location, unknown
from aif_jax.generative import expressions
from aif_jax.generative.description import checked_entry, module_for

MAX_ENTRIES = 2**22
SUM_TOLERANCE = 0.02
"""A column whose sum is this close to 1, such as .33 .33 .33, is taken as rounded."""

Kind = Literal["probabilities", "counts", "log"]


def _as_data(table: Any) -> Any:
    if hasattr(table, "tolist"):
        return table.tolist()
    if isinstance(table, Mapping):
        return {expressions.canonical(str(key)): _as_data(value) for key, value in table.items()}
    if isinstance(table, list | tuple):
        return [item if type(item) is float else _as_data(item) for item in table]
    return expressions.canonical(table)


Written = Annotated[
    Any,
    pydantic.BeforeValidator(_as_data),
    pydantic.WithJsonSchema({"type": ["array", "object", "string", "number"]}),
]


@dataclasses.dataclass(frozen=True)
class Axis:
    """A factor, modality or control, as one axis of a table."""

    name: str
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)


class Table:
    """An expanded table: its numbers, and the cells that each of its expressions fills."""

    def __init__(
        self, written: Any, axes: Sequence[Axis], path: Location, kind: Kind = "probabilities"
    ) -> None:
        self.axes, self.path, self.kind = tuple(axes), path, kind
        self.shape = tuple(map(len, axes))
        check_size(self.shape, path)
        self.numbers = np.zeros(self.shape)
        self.cells: dict[str, NDArray[np.bool_]] = {}
        self._parts: list[tuple[list[int | slice], Location]] = []
        self._fill(written, [slice(None)] * len(axes), path)

    @functools.cached_property
    def reads(self) -> frozenset[str]:
        """The names in its expressions."""
        return frozenset().union(*map(expressions.names, self.cells))

    def build(self, values: Mapping[str, Any], xp: Any = np) -> Any:
        """Return the array (*axes, agent), whose last axis has size 1 if agents share it."""
        xp = module_for(self.reads, values, xp)
        array = self._evaluate(values, xp)
        return array / array.sum(0, keepdims=True) if self.kind == "probabilities" else array

    def check(self, values: Mapping[str, Any]) -> None:
        """Refuse values with which this is not a table of its kind."""
        array = self._evaluate(values, np)
        least = -np.inf if self.kind == "log" else -1e-9
        if len(bad := np.argwhere(~(np.isfinite(array) & (array >= least)))):
            cell = tuple(bad[0])
            need = "finite" if self.kind == "log" else "finite and 0 or more"
            problem = f"entry {self._where(cell[:-1], 0)} is {array[cell]:g}; it must be {need}."
            raise InputError(problem + self._blame(values, cell[-1]), self._source(cell[1:-1]))
        sums = array.sum(0)
        if self.kind == "counts" and len(bad := np.argwhere(sums <= 0)):
            raise InputError(
                f"column {self._where(bad[0][:-1], 1)} has no counts.", self._source(bad[0][:-1])
            )
        if self.kind == "probabilities" and len(bad := np.argwhere(~_is_one(sums))):
            *column, agent = bad[0]
            subject = f"column {self._where(column, 1)} sums" if column else "the entries sum"
            problem = f"{subject} to {sums[*column, agent]:.4g}, not 1."
            if column and _is_one(array.sum(1)).all():
                problem += f" The rows do sum to 1: transpose it, so {self.axes[0].name} is first."
            raise InputError(problem + self._blame(values, agent), self._source(column))

    def _evaluate(self, values: Mapping[str, Any], xp: Any) -> Any:
        array = self.numbers[..., None]
        for text, cells in self.cells.items():
            value = expressions.evaluate(text, values, xp)
            array = xp.where(cells[..., None], xp.reshape(value, (1,) * cells.ndim + (-1,)), array)
        return array

    def _source(self, column: Sequence[int]) -> Location:
        """Return the key under which a column was written."""
        return next(
            path
            for region, path in self._parts
            if all(part in (slice(None), i) for part, i in zip(region[1:], column, strict=True))
        )

    def _where(self, index: Sequence[int], first_axis: int) -> str:
        shown = ", ".join([":"] * first_axis + [str(i) for i in index])
        pairs = zip(self.axes[first_axis:], index, strict=True)
        named = [f"{axis.name}={axis.labels[i]}" for axis, i in pairs if axis.labels[i] != str(i)]
        if named and not first_axis and self.axes[0] in self.axes[1:]:
            named[0] = f"next {named[0]}"
        return f"[{shown}]" + (f" ({', '.join(named)})" if named else "")

    def _blame(self, values: Mapping[str, Any], agent: int) -> str:
        each = {name: np.ravel(values[name]) for name in sorted(self.reads)}
        shown = [f"{name} = {value[agent % len(value)]:g}" for name, value in each.items()]
        return f" That is with {', '.join(shown)}." if shown else ""

    def _fill(self, written: Any, region: list[int | slice], path: Location) -> None:
        free = [axis for axis, part in enumerate(region) if isinstance(part, slice)]
        if isinstance(written, Mapping) and len(free) > 1:
            axis, by_label = self._split(written, free[1:], path)
            for index, (key, part) in enumerate(by_label):
                self._fill(part, [*region[:axis], index, *region[axis + 1 :]], (*path, key))
            return
        self._parts.append((region, path))
        try:
            block = _block(written, [self.axes[axis] for axis in free])
            self._write(block, tuple(region))
        except InputError as error:
            raise error.under(*path) from None

    def _split(
        self, written: Mapping[str, Any], free: Sequence[int], path: Location
    ) -> tuple[int, list[tuple[str, Any]]]:
        """Find the condition that a mapping's keys name, and the table for each of its labels."""
        spellings = {
            axis: [(label, f"{self.axes[axis].name}={label}") for label in self.axes[axis].labels]
            for axis in free
        }
        keys = set(written) - {"otherwise"}
        known = {axis: {key for pair in pairs for key in pair} for axis, pairs in spellings.items()}
        for key in sorted(keys.difference(*known.values())):
            raise unknown("label", key, sorted(set().union(*known.values())), (*path, key))
        fitting = [axis for axis in free if keys <= known[axis]]
        if len(fitting) != 1:
            example = spellings[free[0]][0][1]
            raise InputError(
                f"keys must be labels of one condition; write them as '{example}'.", path
            )
        parts = []
        for pair in spellings[fitting[0]]:
            key = next((key for key in (*pair, "otherwise") if key in written), None)
            if key is None:
                raise InputError(f"nothing is given for {pair[1]}. Add it, or 'otherwise'.", path)
            parts.append((key, written[key]))
        return fitting[0], parts

    def _write(self, block: NDArray[Any], region: tuple[int | slice, ...]) -> None:
        target = self.numbers[region]
        block = block.reshape(block.shape + (1,) * (target.ndim - block.ndim))
        if set(map(type, block.flat)) <= {float, int}:
            target[...] = block.astype(float)
            return
        for entry in map(checked_entry, dict.fromkeys(block.flat)):
            here = np.broadcast_to(block == entry, target.shape)
            if isinstance(entry, str):
                self.cells.setdefault(entry, np.zeros(self.shape, bool))[region][here] = True
            else:
                target[here] = entry


def check_size(shape: Sequence[int], path: Location) -> None:
    """Refuse a table too large to hold for every agent."""
    if (size := math.prod(shape)) > MAX_ENTRIES:
        raise InputError(
            f"a table of shape {tuple(shape)} has {size:,} entries; the limit is {MAX_ENTRIES:,}. "
            "Give it fewer parents, or split a factor in two.",
            path,
        )


def _is_one(sums: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.abs(sums - 1) <= SUM_TOLERANCE + 1e-9


def _block(written: Any, axes: Sequence[Axis]) -> NDArray[Any]:
    """Return entries over the child and a prefix of the conditions."""
    child = axes[0]
    if written is None:
        raise InputError("is empty. Give a table.")
    if isinstance(written, str):
        return _named_form(written, axes)
    if isinstance(written, Mapping):
        for label in sorted(set(written) - set(child.labels)):
            raise unknown(f"label of {child.name}", label, child.labels, (label,))
        written = [written.get(label, 0.0) for label in child.labels]
    block, shape = np.array(written, dtype=object), tuple(map(len, axes))
    if block.shape not in (shape, shape[:1]) or not set(map(type, block.flat)).isdisjoint(
        {list, dict}
    ):
        names = ", ".join(axis.name for axis in axes)
        found = f"has shape {block.shape}" if block.shape != shape[:1] else "has ragged rows"
        raise InputError(f"the table {found}, but its axes ({names}) need shape {shape}.")
    return block


def _named_form(text: str, axes: Sequence[Axis]) -> NDArray[Any]:
    child, size = axes[0], len(axes[0])
    if text in child.labels:
        return np.eye(size)[child.labels.index(text)].astype(object)
    match expressions.parse(text):
        case ast.Name(id="uniform"):
            return np.full(size, 1 / size, dtype=object)
        case ast.Name(id="identity"):
            block = np.eye(size).astype(object)
        case ast.Call(func=ast.Name(id="channel"), args=[accuracy], keywords=[]):
            right = ast.unparse(accuracy)
            block = np.full((size, size), f"(1 - ({right})) / {max(size - 1, 1)}", dtype=object)
            np.fill_diagonal(block, right)
        case ast.Call(func=ast.Name(id="flip"), args=[leave, back], keywords=[]):
            x, y = ast.unparse(leave), ast.unparse(back)
            block = np.array([[f"1 - ({x})", y], [x, f"1 - ({y})"]], dtype=object)
        case _:
            forms = ("uniform", "identity", "channel(p)", "flip(x, y)", *child.labels)
            raise unknown("table", text, forms)
    if block.shape != tuple(map(len, axes[:2])):
        sizes = " and ".join(f"{axis.name} has {len(axis)}" for axis in axes[:2])
        raise InputError(
            f"{text} needs a child and a parent with {len(block)} labels, but {sizes}."
        )
    return block
