"""The record of the numbers that each student was given. docs/classroom.md has its format."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np

from softmax_cli.classroom.gradebook import Roster
from softmax_cli.classroom.homework import ClassProblem, Homework
from softmax_cli.classroom.own_numbers import (
    Draw,
    as_written,
    drawn_for,
    fingerprint,
    graph_to_draw_on,
    refuse_unfair,
)
from softmax_cli.classroom.spreadsheet import same_id
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import Array
from softmax_cli.networks import solve
from softmax_cli.reading import files
from softmax_cli.reading.json_text import parse_json
from softmax_cli.saving import RECORD_SUFFIX, write_whole, writing
from softmax_cli.text import listed, quoted

VERSION = 1
# For each varied input, its numbers as the sheet lays them out, as in "1 2; 3 4".
Inputs: TypeAlias = dict[str, str]


class RecordedQuestion(msgspec.Struct):
    written: Inputs
    # Of all its numbers and settings, which shows where it has moved to.
    digest: str


class _Versioned(msgspec.Struct):
    version: int


class _File(_Versioned):
    questions: list[RecordedQuestion]
    students: dict[str, list[Inputs]]


class IssuedSheet(NamedTuple):
    id: str
    # For each question.
    inputs: list[Inputs]


class Record:
    """For a homework's questions as they are `assigned` today."""

    def __init__(self, path: Path, assigned: Sequence[ClassProblem]) -> None:
        self.path, self.assigned = path, assigned
        self.questions = [*map(_recorded, assigned)]
        # By `same_id`.
        self.sheets: dict[str, IssuedSheet] = {}
        # The ids that are not saved yet.
        self.new: set[str] = set()

    def __contains__(self, id: str) -> bool:
        return same_id(id) in self.sheets

    def draw_of(self, id: str, question: int) -> Draw:
        if not self.assigned[question].vary:
            return {}
        return self._arrays(self.sheets[same_id(id)].inputs[question], question)

    def problem_of(self, id: str, question: int) -> Problem:
        return self.assigned[question].problem.with_numbers(self.draw_of(id, question))

    def as_first_issued(self, question: int) -> ClassProblem:
        """With the decimals that it had, which a formatter may since have taken off the file."""
        assigned = self.assigned[question]
        written = self._arrays(self.questions[question].written, question) if assigned.vary else {}
        return assigned._replace(problem=assigned.problem.with_numbers(written))

    def add(self, id: str, draws: Sequence[Draw]) -> None:
        inputs = [
            _inputs(assigned.problem, own)
            for assigned, own in zip(self.assigned, draws, strict=True)
        ]
        self.sheets.setdefault(same_id(id), IssuedSheet(id.strip(), inputs))
        self.new.add(id)

    def save(self) -> None:
        """With the students that another run has recorded meanwhile."""
        from filelock import FileLock

        path = Path(os.path.realpath(self.path))
        with writing(self.path), FileLock(path.with_name(f".{path.name}.lock")):
            if path.exists():
                self.sheets |= _sheets_in(_read(self.path))
            write_whole({path: self._text()})

    def _arrays(self, inputs: Inputs, question: int) -> Draw:
        problem = self.assigned[question].problem

        def array(key: str) -> Array:
            shape = as_written(problem, key, problem.arrays[key]).shape
            return as_written(problem, key, _parsed(inputs[key]).reshape(shape))

        return {key: array(key) for key in inputs}

    def _text(self) -> Iterator[str]:
        """A line for each student, so that a teacher can look one up."""
        questions = (json.dumps(msgspec.structs.asdict(each)) for each in self.questions)
        students = (f"{json.dumps(id)}: {json.dumps(own)}" for id, own in self.sheets.values())
        yield f'{{\n  "version": {VERSION},\n  "questions": [\n    '
        yield ",\n    ".join(questions)
        yield '\n  ],\n  "students": {\n    '
        yield ",\n    ".join(students)
        yield "\n  }\n}\n"


def record_path(file: Path) -> Path:
    return file.with_name(file.stem + RECORD_SUFFIX)


def read_record(homework: Homework, assigned: Sequence[ClassProblem]) -> Record | None:
    """None where there is none. `assigned` are all the questions of the homework's file."""
    if homework.file is None or not os.path.lexists(path := record_path(homework.file)):
        return None
    saved, record = _read(path), Record(path, assigned)
    _refuse_changes(record, saved.questions, is_numbered=homework.whole.is_numbered)
    record.questions, record.sheets = saved.questions, _sheets_in(saved)
    return record


def _sheets_in(saved: _File) -> dict[str, IssuedSheet]:
    return {same_id(id): IssuedSheet(id, own) for id, own in saved.students.items()}


def _read(path: Path) -> _File:
    with about(str(path)):
        text = files.read_text(str(path))
        try:
            version = msgspec.json.decode(text, type=_Versioned).version
            saved = msgspec.json.decode(text, type=_File) if version == VERSION else None
            is_intact = saved is None or _is_intact(saved)
        except (ValueError, ArithmeticError, RecursionError):
            is_intact = False
        if not is_intact:
            raise InputError("it is damaged. Put back a copy of it. It has been left as it is.")
        if saved is None:
            raise InputError(f"it has version {version}, and needs a later release of softmax-cli.")
        # msgspec would keep the last of an id that comes twice, which this refuses.
        parse_json(text)
    return saved


def _is_intact(saved: _File) -> bool:
    """Each student comes once, with numbers in the shape of every varied input."""

    def shapes(sheet: list[Inputs]) -> list[tuple[int, str, tuple[int, ...]]]:
        inputs = ((n, key, text) for n, each in enumerate(sheet) for key, text in each.items())
        return sorted((n, key, _parsed(text).shape) for n, key, text in inputs)

    written = shapes([each.written for each in saved.questions])
    are_distinct = len({*map(same_id, saved.students)}) == len(saved.students)
    return are_distinct and all(shapes(sheet) == written for sheet in saved.students.values())


def _refuse_changes(now: Record, before: list[RecordedQuestion], *, is_numbered: bool) -> None:
    """A question that is added or dropped at the end changes nothing, unless it is varied."""
    absent = [RecordedQuestion({}, "")] * abs(len(now.questions) - len(before))
    pairs = list(zip([*now.questions, *absent], [*before, *absent], strict=False))
    for number, (new, old) in enumerate(pairs, 1):
        own = now.assigned[number - 1].problem.own_letters if number <= len(now.assigned) else {}
        where = f" in question {number}" if is_numbered else ""
        if was := _former_number(new, old, pairs):
            change = f"the questions' order has changed: question {number} was question {was}"
        elif new.written.keys() != old.written.keys():
            names = json.dumps([own.get(key, key) for key in old.written])
            change = f'vary has changed{where}. It was "vary": {names}'
        elif edited := [key for key in old.written if not _are_equal(new, old, key)]:
            names = listed([own.get(key, key) for key in edited])
            values = ", ".join(f'"{own.get(key, key)}": "{old.written[key]}"' for key in edited)
            change = f"{names} has changed{where}. It was {values}"
        else:
            continue
        raise InputError(
            f"since the students' numbers were recorded, {change}.\n"
            f"Restore that. Delete {now.path} only if no sheet is out."
        )


def _former_number(
    new: RecordedQuestion,
    old: RecordedQuestion,
    pairs: list[tuple[RecordedQuestion, RecordedQuestion]],
) -> int | None:
    """Of a question that is, to the last number, one that no longer stands where it did."""
    left = (
        number
        for number, (there_now, there_before) in enumerate(pairs, 1)
        if old.digest != new.digest == there_before.digest != there_now.digest and new.digest
    )
    return next(left, None)


def _are_equal(new: RecordedQuestion, old: RecordedQuestion, key: str) -> bool:
    """In value, so that 0.40 is 0.4."""
    return np.array_equal(_parsed(new.written[key]), _parsed(old.written[key]))


def _recorded(assigned: ClassProblem) -> RecordedQuestion:
    varied = {key: assigned.problem.arrays[key] for key in assigned.vary}
    digest = hashlib.sha256(fingerprint(assigned).encode()).hexdigest()[:16]
    return RecordedQuestion(_inputs(assigned.problem, varied), digest)


def _inputs(problem: Problem, arrays: Draw) -> Inputs:
    def text(values: Array) -> str:
        rows = [values.ravel()] if 1 in values.shape else values
        return "; ".join(" ".join(map(str, row)) for row in rows)

    return {key: text(as_written(problem, key, values)) for key, values in arrays.items()}


def _parsed(text: str) -> Array:
    rows = [[*map(Decimal, row.split())] for row in text.split(";")]
    if len({*map(len, rows)}) > 1 or any(number.is_nan() for row in rows for number in row):
        raise ValueError(text)
    return np.array(rows)


def issue(
    homework: Homework, assigned: Sequence[ClassProblem], ids: Sequence[str], *, must_be_fair: bool
) -> Record | None:
    """The record with these students on it, not yet saved. `assigned` are all of the file's."""
    record = read_record(homework, assigned)
    if not any(each.vary for each in assigned):
        return None
    if homework.file is None:
        raise InputError(
            "vary: the students' numbers are recorded beside the problem's file, and this one has "
            "none. Save it, and name the file."
        )
    record = record or Record(record_path(homework.file), assigned)
    new = [id for id in ids if id not in record]

    def draws(question: int) -> list[Draw]:
        first_issued = record.as_first_issued(question)
        graph = graph_to_draw_on(first_issued.problem)
        drawn = [drawn_for(first_issued, graph, id) for id in new]
        if must_be_fair:
            refuse_unfair(first_issued, graph, drawn)
        # A formula may have no value at some student's numbers, as ln(z) has none below 0.
        for id, draw in zip(new, drawn, strict=True) if first_issued.problem.let else ():
            with about(f"the numbers for {id}"):
                solve(first_issued.problem.with_numbers(draw))
        return drawn

    for id, *own in zip(new, *homework.whole.each(draws, range(len(assigned))), strict=True):
        record.add(id, own)
    return record


def drawn(homework: Homework, assigned: Sequence[ClassProblem], id: str) -> list[Problem]:
    """The questions that are picked, with numbers that are on no record."""

    def problem(each: ClassProblem) -> Problem:
        return each.problem.with_numbers(drawn_for(each, graph_to_draw_on(each.problem), id))

    return homework.each(problem, [assigned[n] for n in homework.picked])


def record_to_grade_by(homework: Homework, assigned: Sequence[ClassProblem]) -> Record | None:
    """None where nothing is varied."""
    record = read_record(homework, assigned)
    if not any(each.vary for each in assigned):
        return None
    if record is None:
        name = record_path(homework.file) if homework.file else "NAME.numbers.json, beside its file"
        raise InputError(
            f"there is no record of the numbers that the students were given: {name}.\n"
            "Copy it from where the sheets were made. If there is none, practice --roster makes "
            "it again, from the file and the ids as they were when the sheets went out."
        )
    return record


def refuse_for_another_column(record: Record, roster: Roster) -> None:
    """Where no id has a sheet, and those in another of the roster's columns do."""
    if any(roster.sheet_id_of(id) in record for id in roster.rows):
        return
    sheets = {
        heading.strip(): sum(row.at(column) in record for row in roster.rows.values())
        for column, heading in enumerate(roster.sheet.header)
    }
    if sheets[header := max(sheets, key=sheets.__getitem__)]:
        raise InputError(
            f"the sheets were made for the roster's {quoted(header)}, and not for its ids. "
            f'Nothing is written. Add --sheets-by "{header}".'
        )
