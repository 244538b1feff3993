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


_HOLDS_NUMBERS = re.compile(r"\W*[0-9]")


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
    columns = _answer_columns(header.cells, problem, mapped)
    if not rows:
        raise InputError("it has a header, but no students.")
    sheet = Sheet(header.cells, rows, columns, delimiter != "," and len(header.cells) > 1)
    for row in rows:
        if _swallows_rows(sheet, row, lines, delimiter, is_spaced):
            raise InputError(
                f'line {row.line} opens a quote (") that takes in the rows after it. Mend it.'
            )
    return sheet


def _find_header(lines: list[str], problem: Problem, mapped: Mapping[str, str]) -> tuple[str, int]:
    """The delimiter and the line that give the most answer columns, below any title."""
    wanted = set(map(folded, mapped.values()))
    best, found = (-1, -1), ("", 0)
    for delimiter in table.DELIMITERS:
        widest = 0
        for row in islice(table.split_rows(lines, delimiter), table.HEAD):
            width = sum(bool(cell.strip()) for cell in row.cells)
            # A row of answers is not the header, even that of a student named Max.
            if width > widest or (width > 1 and not any(map(_HOLDS_NUMBERS.match, row.cells))):
                known = (folded(c) in wanted if mapped else _meaning(c, problem) for c in row.cells)
                score, widest = (sum(map(bool, known)), width), max(width, widest)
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
            if mapped:
                hint = did_you_mean(name, STAGES) or f" Use {listed(STAGES, 'or')}."
                raise InputError(f"--column: {quoted(name)} is not a stage.{hint}")
            continue
        stage, part = meaning
        require_stage(problem, stage)
        if part in parts[stage] or (parts[stage] and None in (part, *parts[stage])):
            raise InputError(f"two columns hold {stage}. Keep one, or choose with --column.")
        parts[stage][part] = column
    for heading in header:
        if not mapped and not _meaning(heading, problem):
            _refuse_near_miss(heading, [stage for stage in STAGES if stage not in parts])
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


def _refuse_near_miss(heading: str, untaken: list[str]) -> None:
    """An answer column with a misspelt or longer name must not be carried through unmarked."""
    name = re.sub(r"(?i)\bprobs?\b", "probabilities", heading[:200])
    # Short names such as sum are in too many other words.
    stages = {folded(stage): stage for stage in untaken if len(stage) > 5}
    near = [other for other in stages if other in folded(name)]
    near += get_close_matches(folded(name), stages, n=1, cutoff=0.83)
    if near:
        raise InputError(
            f"the header {quoted(heading)} is nearly {stages[near[0]]}. Rename it, or name each "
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


def _swallows_rows(
    sheet: Sheet, row: table.Row, lines: list[str], delimiter: str, is_spaced: bool
) -> bool:
    """Whether a stray quote has made one cell of what were several students."""
    long_cells = [n for n, cell in enumerate(row.cells) if "\n" in cell or "\r" in cell]
    if not long_cells:
        return False
    reader = csv.reader(
        islice(lines, row.line - 1, None),
        delimiter=delimiter,
        skipinitialspace=is_spaced,
        strict=True,
    )
    try:
        next(reader)
    except csv.Error:
        return True
    if not set(long_cells) & set(sheet.carried_columns):
        return False
    # Two stray quotes close each other. The lines between them still look like rows.
    inside = table.split_rows(lines[row.line : row.line + reader.line_num - 1], delimiter)
    first_answer = next(iter(sheet.answer_columns.values()))[0]
    return any(
        len(other.cells) == len(sheet.header) and _HOLDS_NUMBERS.match(other.cells[first_answer])
        for other in inside
        if '"' not in other.cells[0]
    )
