"""A long table, in CSV or TSV, as `Data`. Each row is used, counted in a note, or refused."""

import csv
import dataclasses
import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aif_jax.analysis.fitting.layout import Codes, Data, Field, folded
from aif_jax.analysis.fitting.study import Study, find
from aif_jax.engine.state import UNRECORDED
from aif_jax.errors import InputError, unknown
from aif_jax.generative.files import FileError

MAX_BYTES = 2**28
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null")

Table = str | Path | pd.DataFrame
"""A file, a shipped example's name, or a data frame."""
Integers = NDArray[np.int64]


@dataclasses.dataclass
class _Cells:
    """The text of the columns that the config names, and the line that each row is on."""

    source: str
    columns: dict[str, list[str]]
    lines: list[int] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)

    def error(self, row: Any, column: str, problem: str) -> InputError:
        return FileError(problem, place=f"{self.source}, row {self.lines[row]}, column '{column}'")

    def distinct(self, column: str) -> tuple[Integers, list[tuple[int, str]]]:
        """Return each row's place among the column's distinct texts, and where each is first."""
        places, texts = pd.factorize(np.array(self.columns[column], object))
        return places, list(zip(np.unique(places, return_index=True)[1], texts, strict=True))


def read(table: Table, study: Study) -> Data:
    config, layout = study.config, study.main.layout
    wanted = [config.participant, config.trial, *config.columns]
    if len(set(map(folded, wanted))) < len(wanted):
        raise InputError(f"two of these name the same column: {', '.join(wanted)}.", ("columns",))
    cells = _cells(*_text(table), wanted)
    who, names = _participants(cells, config.participant)
    position = _positions(cells, config.trial, who, names, config.gaps)
    trials = np.zeros(len(names), np.int64)
    np.maximum.at(trials, who, position + 1)
    layout.check_size(len(names), trials.max().item())
    codes = {}
    for field in layout.fields:
        codes[field.name] = np.full((trials.max(), len(names)), UNRECORDED, np.int32)
        codes[field.name][position, who] = _codes(cells, field)
    return Data(tuple(names), trials, codes, tuple(cells.notes))


def _text(table: Table) -> tuple[str, str]:
    if isinstance(table, pd.DataFrame):
        has_names = any(name is not None for name in table.index.names)
        return "the data frame (its header is row 1)", table.to_csv(index=has_names)
    path = find(table, ".csv", "data file")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(f"it is larger than {MAX_BYTES >> 20} MiB.", place=str(path))
        return str(path), path.read_text("utf-8-sig")
    except OSError as error:
        raise FileError(f"cannot read it: {error.strerror}.", place=str(path)) from None
    except UnicodeDecodeError:
        raise FileError("this is not UTF-8 text. Save it as CSV UTF-8.", place=str(path)) from None


def _header(source: str, text: str, wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """Return the line that names the most wanted columns, its separator and its names."""
    lines = itertools.islice(io.StringIO(text[: 2**17]), _HEADER_WITHIN)
    options = [
        (number, separator, [name.strip() for name in row])
        for number, line in enumerate(lines, start=1)
        for separator in _SEPARATORS
        for row in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    if not options or "\0" in text:
        problem = "this is not UTF-8 text. Save it as CSV UTF-8." if text else "the file is empty."
        raise FileError(problem, place=source)
    keys = set(map(folded, wanted))
    number, separator, names = max(options, key=lambda o: len(keys & set(map(folded, o[2]))))
    found = [folded(name) for name in names]
    if keys.isdisjoint(found):
        raise FileError(
            f"no row is a header with the columns {', '.join(wanted)}, set apart by commas, "
            "semicolons or tabs.",
            place=source,
        )
    for name in wanted:
        if (count := found.count(folded(name))) != 1:
            problem = f"{count} columns are called '{name}'. Rename all but one."
            if not count:
                problem = f"there is no column '{name}', which the config names. "
                problem += f"The header has: {', '.join(names)[:300]}."
            raise FileError(problem, place=f"{source}, row {number}")
    return number, separator, names


def _rows(source: str, text: str, after: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = itertools.islice(io.StringIO(text), after, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = after + 1
    try:
        for row in reader:
            yield line, row
            line = after + reader.line_num + 1
    except csv.Error as error:
        problem = f"{error}. Check its quotation marks."
        raise FileError(problem, place=f"{source}, row {line}") from None


def _cells(source: str, text: str, wanted: Sequence[str]) -> _Cells:
    header_line, separator, names = _header(source, text, wanted)
    places = [[*map(folded, names)].index(folded(name)) for name in wanted]
    cells = _Cells(source, {name: [] for name in wanted})
    keep = [
        (column.append, place) for column, place in zip(cells.columns.values(), places, strict=True)
    ]
    empty, repeats, short, width = [], [], [], max(places) + 1
    for line, row in _rows(source, text, header_line, separator):
        if not "".join(row).strip():
            empty.append(line)
            continue
        if len(row) > len(names) and "".join(row[len(names) :]).strip():
            problem = f"it has {len(row)} cells, but the header has {len(names)}."
            raise FileError(problem, place=f"{source}, row {line}")
        if len(row) < width:
            short.append(line)
            row += [""] * (width - len(row))
        if row[places[1]].strip() == names[places[1]]:
            repeats.append(line)
            continue
        cells.lines.append(line)
        for append, place in keep:
            append(row[place])
    if not cells.lines:
        raise FileError("there are no rows under the header.", place=source)
    happened = {
        "Skipped {} above the header": list(range(1, header_line)),
        "Skipped {} with nothing in them": empty,
        "Skipped {} that repeat the header": repeats,
        "Took the last cells as blank in {} that end early": short,
    }
    cells.notes += [f"{what.format(_listed(rows))}." for what, rows in happened.items() if rows]
    if unused := [name for place, name in enumerate(names) if name and place not in places]:
        cells.notes.append(f"Columns not used: {', '.join(unused)[:300]}.")
    return cells


def _listed(lines: Sequence[int]) -> str:
    shown = ", ".join(map(str, lines[:5])) + ", ..." * (len(lines) > 5)
    return f"{len(lines):,} row(s) ({shown})"


def _participants(cells: _Cells, column: str) -> tuple[Integers, list[str]]:
    places, texts = cells.distinct(column)
    names: dict[str, tuple[int, str]] = {}
    numbers = []
    for row, text in texts:
        name = " ".join(text.split())
        if name.casefold() in ("", "n/a", "#n/a", "nan"):
            raise cells.error(row, column, "it is blank. Name the participant on every row.")
        number, first = names.setdefault(name.casefold(), (len(names), name))
        if first != name:
            problem = (
                f"'{name}' and '{first}' differ only in letter case. Make them alike or apart."
            )
            raise cells.error(row, column, problem)
        numbers.append(number)
    return np.array(numbers)[places], [name for _, name in names.values()]


def _positions(cells: _Cells, column: str, who: Integers, names: list[str], gaps: str) -> Integers:
    """Return each row's place in its participant's session, which the trial numbers give."""
    places, texts = cells.distinct(column)
    for row, text in texts:
        if not folded(text).removeprefix("-").isdecimal() or len(folded(text)) > 15:
            raise cells.error(row, column, f"'{text[:40]}' is not a whole number.")
    numbers = np.array([int(folded(text)) for _, text in texts])[places]
    order = np.lexsort((numbers, who))
    continues = np.diff(who[order], prepend=-1) == 0
    before = np.where(continues, np.roll(numbers[order], 1), numbers.min() - 1)
    skipped = numbers[order] - before - 1
    for k in np.flatnonzero(skipped < 0)[:1]:
        raise cells.error(
            order[k],
            column,
            f"{names[who[order[k]]]} has trial {before[k]} on row {cells.lines[order[k - 1]]} too. "
            "Number the trials through the whole session, or name each session as a participant.",
        )
    if gaps == "close":
        return np.argsort(order) - np.searchsorted(who[order], who)
    for k in np.flatnonzero(skipped)[:1]:
        if gaps == "refuse":
            raise cells.error(
                order[k],
                column,
                f"{names[who[order[k]]]} has no row for trial {before[k] + 1}. In the config, say "
                "`gaps: unknown` if such trials took place, or `gaps: close` if they did not.",
            )
        cells.notes.append(f"{skipped.sum():,} trial(s) have no row, and are taken as unknown.")
    return numbers - numbers.min()


def _codes(cells: _Cells, field: Field) -> Codes:
    """The config's `labels` come first, then the model's, and an exact match before a loose one."""
    index = {label: code for code, label in enumerate(field.labels)}
    own = {t: field.blank if to is None else index[to] for t, to in field.column.labels.items()}
    meanings = [own, _loosely(own), index, _loosely(index), dict.fromkeys(_BLANKS, field.blank)]
    places, texts = cells.distinct(field.name)
    found = []
    for row, text in texts:
        spelt = zip(meanings, [text.strip(), folded(text)] * 2 + [folded(text)], strict=True)
        if (code := next((meant[key] for meant, key in spelt if key in meant), None)) is None:
            problem = unknown("label", text.strip()[:40], [*filter(None, own), *index]).problem
            raise cells.error(row, field.name, f"{problem} The config's `labels` can map it.")
        found.append(code)
    codes = np.array(found, np.int32)[places]
    _note_blanks(cells, field, codes, is_declared="" in own)
    return codes


def _loosely(codes: dict[str, int]) -> dict[str, int]:
    """Return the codes by folded text, but for texts that folding would confuse."""
    pairs = [(folded(text), code) for text, code in codes.items()]
    return {key: code for key, code in pairs if len({c for k, c in pairs if k == key}) == 1}


def _note_blanks(cells: _Cells, field: Field, codes: Codes, is_declared: bool) -> None:
    if not len(blank := np.flatnonzero(codes < 0)):
        return
    if len(blank) == len(codes):
        raise cells.error(0, field.name, "the whole column is blank. Take it out of the config.")
    # Experiment software leaves the cell empty when no key is pressed, which is itself an action.
    absent = [label for code, label in enumerate(field.labels) if code not in codes]
    if field.column.kind == "action" and len(absent) == 1 and not is_declared:
        raise cells.error(
            blank[0],
            field.name,
            f"{len(blank):,} cell(s) are blank and none says '{absent[0]}'. In the config, say "
            f'what a blank means: labels: {{"": {absent[0]}}}, or labels: {{"": null}} if missing.',
        )
    meaning = "missing" if field.blank == UNRECORDED else "nothing seen"
    meaning = "not asked" if field.is_report else meaning
    cells.notes.append(f"'{field.name}' is blank in {len(blank):,} row(s), taken as {meaning}.")
