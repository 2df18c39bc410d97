"""How a table's columns, by trial, lie in the engine's record, by step."""

import dataclasses
import re
import zlib
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from aif_jax.analysis.fitting.config import Column
from aif_jax.engine.state import MISSING, UNRECORDED
from aif_jax.errors import InputError, unknown
from aif_jax.generative.description import Entry
from aif_jax.generative.wiring import Wiring

Codes = NDArray[np.int32]
MAX_STEPS = 20_000
MAX_CELLS = 2 * 10**7
"""The most participants × steps of the longest."""


def folded(text: str) -> str:
    """Return what text has in common with its other spellings: 'No-Go' is no_go, and 1.0 is 1."""
    text = re.sub(r"^'(?=[=+@-])", "", text.strip()).casefold()
    if re.fullmatch(r"[+-]?\d{1,18}(?:[.,]\d*)?(?:e[+-]?\d\d?)?", text):
        number = Decimal(text.replace(",", "."))
        if number == int(number):
            return str(int(number))
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "_", text)


@dataclasses.dataclass(frozen=True)
class Field:
    """A column, resolved against a model."""

    name: str
    column: Column = dataclasses.field(hash=False)
    key: str
    """Its name in the record, such as action_respond."""
    labels: tuple[str, ...]

    @property
    def is_report(self) -> bool:
        return self.column.kind in ("report", "rating")

    @property
    def is_response(self) -> bool:
        return self.is_report or self.column.kind == "action"

    @property
    def blank(self) -> int:
        """The code of an empty cell."""
        is_unseen = self.column.kind == "observation" and self.column.blank != "unknown"
        return MISSING if is_unseen else UNRECORDED

    @property
    def spellings(self) -> list[str]:
        """How the user's files write each label."""
        own = {label: text for text, label in reversed(self.column.labels.items())}
        return [own.get(label, label) for label in self.labels]


@dataclasses.dataclass(frozen=True, eq=False)
class Data:
    """An experiment's results, as indices into each column's labels."""

    participants: tuple[str, ...]
    trials: NDArray[np.int64]
    """How many each participant has."""
    codes: Mapping[str, Codes]
    """(trial, participant), by column. Negative where nothing is recorded."""
    notes: tuple[str, ...] = ()
    """What was skipped or blank in the file."""

    @property
    def streams(self) -> NDArray[np.uint32]:
        """Random streams by name, so that a participant's fit does not depend on the others."""
        return np.array([zlib.crc32(n.casefold().encode()) for n in self.participants], np.uint32)


@dataclasses.dataclass(frozen=True)
class Layout:
    fields: tuple[Field, ...]
    trial_length: int

    @property
    def reports(self) -> tuple[tuple[str, tuple[Entry, ...]], ...]:
        return tuple((f.key, tuple(f.column.weights.values())) for f in self.fields if f.is_report)

    def steps(self, trials: int) -> int:
        has_result = any(field.column.step == self.trial_length for field in self.fields)
        return trials * self.trial_length + has_result

    def rows(self, field: Field, trials: int) -> slice:
        """Return the steps that hold a column's values."""
        step = field.column.step
        return slice(step, step + trials * self.trial_length, self.trial_length)

    def record(self, codes: Mapping[str, Codes], trials: int, agents: int) -> dict[str, Codes]:
        """Return the record (step, agent) of these columns. Others are left to be drawn."""
        record = {
            f.key: np.full((self.steps(trials), agents), UNRECORDED, np.int32) for f in self.fields
        }
        for field in self.fields:
            if field.name in codes:
                record[field.key][self.rows(field, trials)] = codes[field.name]
            if field.column.step == self.trial_length:
                record[field.key][0] = MISSING  # no result comes before the first trial
        return record

    def check_size(self, participants: int, trials: int) -> None:
        if (steps := trials * self.trial_length) > MAX_STEPS:
            raise InputError(
                f"a session of {steps:,} steps is more than the limit of {MAX_STEPS:,}."
            )
        if participants * steps > MAX_CELLS:
            raise InputError(
                f"{participants:,} participants × {trials:,} trials is more than the "
                f"limit of {MAX_CELLS:,} steps in all. Fit them in parts."
            )


def resolved(columns: Mapping[str, Column], wiring: Wiring, trial_length: int) -> Layout:
    """Check the config's columns against a model."""
    fields: dict[tuple[str, int], Field] = {}
    for name, column in columns.items():
        try:
            field = _field(name, column, wiring, trial_length)
            if other := fields.get(place := (field.key, column.step % trial_length)):
                raise InputError(f"records the same thing as the column '{other.name}'.")
        except InputError as error:
            raise error.under("columns", name) from None
        fields[place] = field
    if not any(field.is_response for field in fields.values()):
        raise InputError("there is nothing to fit. Add an action or a report.", ("columns",))
    return Layout(tuple(fields.values()), trial_length)


def _field(name: str, column: Column, wiring: Wiring, trial_length: int) -> Field:
    parts = {
        "observation": ("modality", wiring.outcomes),
        "action": ("control", wiring.actions),
        "state": ("factor", wiring.true_states),
    }
    if column.kind in parts:
        (part, axes), subject = parts[column.kind], getattr(column, column.kind)
        if subject not in axes:
            raise unknown(part, subject, axes, (column.kind,))
        key, labels = f"{column.kind}_{subject}", tuple(axes[subject].labels)
        if len(labels) < 2 and column.kind == "action":
            raise InputError("has one action only, so there is nothing to fit.", ("action",))
    else:
        key, labels = f"report_{name}", tuple(column.weights)
    last = trial_length - (column.kind != "observation")
    if column.step > last:
        problem = f"a trial of this model has {trial_length} step(s). Use 0 to {last}."
        raise InputError(problem, ("step",))
    for text, label in column.labels.items():
        if label is not None and label not in labels:
            raise unknown("label", label, labels, ("labels", text))
    return Field(name, column, key, labels)
