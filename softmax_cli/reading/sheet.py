"""A sheet of answers: a CSV with a header, and one row for each student."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from softmax_cli.core.problem import Problem
from softmax_cli.core.steps import MATRICES, SINGLE_NUMBERS, STAGES, lacking
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.reading import table
from softmax_cli.reading.answers import STAGE_SPELLINGS, require_stage
from softmax_cli.reading.json_text import folded
from softmax_cli.text import listed, quoted

_STAGES = {folded(spelling): stage for spelling, stage in STAGE_SPELLINGS.items()}
_ONE_CLASS = re.compile(rf"({'|'.join(sorted(_STAGES, key=len, reverse=True))})[\[(]?(.+?)[\])]?")


class Sheet(NamedTuple):
    header: list[str]
    rows: list[table.Row]
    # For each stage that is asked: its one column, or its column for each class.
    answer_columns: dict[str, list[int]]
    decimal_commas: bool

    @property
    def carried_columns(self) -> list[int]:
        taken = {column for columns in self.answer_columns.values() for column in columns}
        return [column for column in range(len(self.header)) if column not in taken]


def read_sheet(text: str, problem: Problem, mapped: Mapping[str, str]) -> Sheet:
    """`mapped` gives the header for each answer, where a form has headers of its own."""
    lines = table.lines_of(text)
    delimiter, line = _find_header(lines, problem, mapped)
    is_spaced = delimiter + " " in lines[line - 1]
    header, *rows = (
        row for row in table.split_rows(lines, delimiter, is_spaced) if row.line >= line
    )
    for row in rows:
        if any("\n" in cell or "\r" in cell for cell in row.cells):
            _refuse_open_quote(lines, row.line, delimiter, is_spaced)
    columns = _answer_columns(header.cells, problem, mapped)
    if not rows:
        raise InputError("it has a header, but no students.")
    return Sheet(header.cells, rows, columns, delimiter != "," and len(header.cells) > 1)


def _find_header(lines: list[str], problem: Problem, mapped: Mapping[str, str]) -> tuple[str, int]:
    """The delimiter and the line that give the most answer columns, below any title."""
    wanted = set(map(folded, mapped.values()))
    best, found = (-1, -1), ("", 0)
    for delimiter in table.DELIMITERS:
        widest = 0
        for row in islice(table.split_rows(lines, delimiter), table.HEAD):
            width = sum(bool(cell.strip()) for cell in row.cells)
            # Only a wider row can be the header, so a student named Max is never one.
            if width > widest:
                known = (folded(c) in wanted if mapped else _meaning(c, problem) for c in row.cells)
                score, widest = (sum(map(bool, known)), width), width
                if score > best and (score[0] or not found[1] or row.line <= found[1]):
                    best, found = score, (delimiter, row.line)
    if not found[1]:
        raise InputError("it is empty.")
    return found


def _meaning(heading: str, problem: Problem) -> tuple[str, str | None] | None:
    """The stage that a heading names and, for probabilities_0 and the like, the class."""
    name = folded(heading)
    if name in _STAGES:
        return _STAGES[name], None
    found = _ONE_CLASS.fullmatch(name)
    if not found or _STAGES[found[1]] in (*SINGLE_NUMBERS, *MATRICES):
        return None
    is_label = len(found[1]) > 1 and found[2] in map(folded, problem.labels or ())
    return (_STAGES[found[1]], found[2]) if found[2].isdecimal() or is_label else None


def _answer_columns(
    header: list[str], problem: Problem, mapped: Mapping[str, str]
) -> dict[str, list[int]]:
    named = [(name, _column_of(heading, header)) for name, heading in mapped.items()]
    parts: dict[str, dict[str | None, int]] = defaultdict(dict)
    for name, column in named or [(heading, n) for n, heading in enumerate(header)]:
        if not (meaning := _meaning(name, problem)):
            _refuse_near_miss(name, is_mapped=bool(mapped))
            continue
        stage, part = meaning
        require_stage(problem, stage)
        if part in parts[stage] or (parts[stage] and None in (part, *parts[stage])):
            raise InputError(f"two columns hold {stage}. Keep one, or choose with --column.")
        parts[stage][part] = column
    if not parts:
        usable = [stage for stage in STAGES if not lacking(problem, stage)]
        raise InputError(
            f"no column is named for a stage. Use {listed(usable, 'or')}, "
            'or map a header of your own: --column "probabilities=Question 1".'
        )
    return {stage: _in_order(stage, parts[stage], problem) for stage in STAGES if stage in parts}


def _column_of(heading: str, header: list[str]) -> int:
    columns = [n for n, other in enumerate(header) if folded(other) == folded(heading)]
    if len(columns) > 1:
        raise InputError(f"two columns are headed {quoted(heading)}. Rename one.")
    if not columns:
        hint = did_you_mean(heading, header) or f" It has {listed([*map(quoted, header)])}."
        raise InputError(f"no column is headed {quoted(heading)}.{hint}")
    return columns[0]


def _refuse_near_miss(name: str, *, is_mapped: bool) -> None:
    """A misspelt answer column must not be carried through unmarked."""
    if is_mapped:
        hint = did_you_mean(name, STAGES) or f" Use {listed(STAGES, 'or')}."
        raise InputError(f"--column: {quoted(name)} is not a stage.{hint}")
    long_names = [other for other in _STAGES if len(other) > 5]
    for near in get_close_matches(folded(name)[:40], long_names, n=1, cutoff=0.83):
        raise InputError(
            f"the header {quoted(name)} is nearly {_STAGES[near]}. Rename it, or name each "
            "answer column with --column STAGE=HEADER."
        )


def _in_order(stage: str, parts: dict[str | None, int], problem: Problem) -> list[int]:
    if None in parts:
        return [parts[None]]
    count = len(problem.inputs) if stage == "grad_hidden" else problem.classes
    labels = [] if stage == "grad_hidden" else [folded(name) for name in problem.labels or ()]
    for names in (labels, *([str(n + first) for n in range(count)] for first in (0, 1))):
        if len(names) == len(parts) and set(names) == set(parts):
            return [parts[name] for name in names]
    raise InputError(
        f"the columns for {stage} are incomplete. Give {stage}_0 to {stage}_{count - 1}, "
        f"or {stage}_1 to {stage}_{count}."
    )


def _refuse_open_quote(lines: list[str], line: int, delimiter: str, is_spaced: bool) -> None:
    """A quote that is left open swallows the students after it."""
    rest = (lines[n] for n in range(line - 1, len(lines)))
    try:
        next(csv.reader(rest, delimiter=delimiter, skipinitialspace=is_spaced, strict=True))
    except csv.Error:
        raise InputError(f'line {line} opens a quote (") that it never closes. Mend it.') from None
