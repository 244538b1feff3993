"""Which columns of a sheet are marked. None that may hold an answer is passed over silently."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from softmax_cli.classroom.cells import PlaceInCell, entries_in
from softmax_cli.classroom.headings import UNSAFE_IN_A_SHELL, Headings, column_of, split_number
from softmax_cli.classroom.homework import ClassProblem, Homework
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part, entry_of
from softmax_cli.errors import InputError
from softmax_cli.marking.key import AnswerKey
from softmax_cli.reading.arrays import read_plain
from softmax_cli.reading.parts import read_part
from softmax_cli.reading.prose import meanings
from softmax_cli.text import listed, quoted

# Digits with a point or a comma, that are no part of a word, a date or a time.
_DECIMAL = re.compile(r"(?<![\w.])(?<!\d[:/])\d*[.,]\d++(?![.:/]\d)")
# Moodle exports the right answer beside each response.
_KEY = re.compile(r"(?i)\s*(right|correct|model) answer")
_LONGEST_HEADER_SHOWN = 30


class Question(NamedTuple):
    # As in "2.", or nothing for a single problem.
    prefix: str
    assigned: ClassProblem
    # For the numbers as they are written.
    key: AnswerKey
    # For each part that is marked: its one column, or its column for each entry.
    columns: dict[Part, list[int]]
    # For those whose column is another answer's too.
    shares: dict[Part, PlaceInCell]


def headings_of(
    assigned: Sequence[ClassProblem], keys: Sequence[AnswerKey], options: Mapping[str, str]
) -> list[Headings]:
    """`options` are those of --column, and each replaces the file's header for its answer."""
    mapped = [
        {_proper(name, key.graph): h for name, h in each.columns.items()}
        for each, key in zip(assigned, keys, strict=True)
    ]
    for option, heading in options.items():
        number, name = split_number(option)
        index = (1 if number is None and len(keys) == 1 else number or 0) - 1
        if index not in range(len(keys)):
            raise InputError(
                f"--column {quoted(option)}: put the number of its question in front, from 1 to "
                f'{len(keys)}, as in "1.loss={heading}".'
            )
        mapped[index][_proper(name, keys[index].graph)] = heading
    return [Headings(key.graph, mapped[n], n + 1, len(keys) > 1) for n, key in enumerate(keys)]


def _proper(name: str, graph: Graph) -> str:
    """p and probabilities are one answer. A name that is none is reported with the sheet's."""
    with suppress(InputError):
        return read_part(name.strip(), graph).name
    return name


def questions_in(
    sheet: Sheet,
    homework: Homework,
    assigned: Sequence[ClassProblem],
    keys: Sequence[AnswerKey],
    headings: Sequence[Headings],
) -> list[Question]:
    columns = homework.each(lambda each: each.columns(sheet.header), headings)
    taken = {n for question in columns for each in question.values() for n in each}

    def with_lettered(n: int) -> dict[Part, list[int]]:
        found = columns[n] | headings[n].lettered_columns(sheet.header, columns[n], taken)
        return {part: found[part] for part in keys[n].graph.in_order(found)}

    columns = homework.each(with_lettered, range(len(columns)))
    shares = _shares(sheet, columns, headings)
    return [*map(Question, homework.prefixes, assigned, keys, columns, shares)]


def _shares(
    sheet: Sheet, columns: Sequence[dict[Part, list[int]]], headings: Sequence[Headings]
) -> list[dict[Part, PlaceInCell]]:
    """Answers that have one column take its numbered parts, in the order of their letters."""
    holders: dict[int, list[tuple[int, Part]]] = defaultdict(list)
    for question, own in enumerate(columns):
        for part in dict.fromkeys([*headings[question].letters, *own]):
            for column in own.get(part, ()):
                holders[column].append((question, part))
    shares: list[dict[Part, PlaceInCell]] = [{} for _ in columns]
    for column, held in holders.items():
        sizes = tuple(part.size_in(headings[n].graph[part.stage]) for n, part in held)
        for place, (question, part) in enumerate(held if len(held) > 1 else ()):
            if len(columns[question][part]) > 1:
                raise InputError(
                    f"{quoted(sheet.header[column])} is given to two answers. Keep one."
                )
            shares[question][part] = PlaceInCell(place, sizes)
    return shares


def taken_by(questions: Sequence[Question]) -> list[int]:
    return [n for question in questions for each in question.columns.values() for n in each]


def carried(sheet: Sheet, questions: Sequence[Question]) -> list[int]:
    """The columns that hold no answer."""
    return sorted(set(range(len(sheet.header))) - set(taken_by(questions)))


def passed_over(sheet: Sheet, questions: Sequence[Question], ids: int | None) -> list[int]:
    """The other columns that hold decimal numbers, or whose headers name a result."""
    graphs = (question.key.graph for question in questions)
    results = {name for graph in graphs for name in graph.results}
    # A letter, such as attention's Q, is too common a word.
    names = re.compile(rf"(?i)\b({'|'.join(name for name in results if len(name) > 2)})\b")

    def may_hold_answers(column: int) -> bool:
        is_filled = any(row.at(column).strip() for row in sheet.rows)
        is_named = is_filled and names.search(sheet.header[column])
        return bool(is_named or _count_of_decimals(sheet, column))

    return [n for n in carried(sheet, questions) if n != ids and may_hold_answers(n)]


def refuse_unmarked(
    sheet: Sheet, questions: Sequence[Question], doubtful: list[int], *, is_mapped: bool
) -> None:
    """With `ask` or --column, the teacher has said what is to be marked."""
    missing = [
        (question, part)
        for question in questions
        for part in question.key.problem.ask
        if not {part, part.whole} & question.columns.keys()
    ]
    first, graph = questions[0], questions[0].key.graph
    if missing:
        names = [question.prefix + part.name for question, part in missing]
        found = _by_their_sizes(sheet, doubtful, missing)
        blanks = [f'--column "{name}=HEADER"' for name in names if name not in found.values()]
        options = " ".join([_options(sheet, found), *blanks]).strip()
        fix = (
            "Fill in each HEADER, check the rest, and add" if blanks else "If these are right, add"
        )
        raise InputError(
            f"the problem asks for {listed(names)}, but no column is named so. {fix}:\n  {options}"
        )
    if doubtful and not (first.key.problem.ask or is_mapped):
        if bare := [n for n in doubtful if not sheet.header[n].strip()]:
            raise InputError(
                f"column {bare[0] + 1} may hold answers, but has no header. Give it one."
            )
        answered = {part.stage for part in first.columns}
        results = [graph.result.as_part, *graph.parts("question")]
        left = [(first, part) for part in dict.fromkeys(results) if part.stage not in answered]
        options = _options(sheet, _named_columns(first) | _by_their_sizes(sheet, doubtful, left))
        raise InputError(
            f"{listed([quoted(sheet.header[n]) for n in doubtful], limit=4)} may hold answers, "
            "which would go unmarked. Name every answer's column. Check these, and leave out any "
            f"that is not one:\n  {options or '--column STAGE=HEADER'}"
        )
    if not first.columns:
        raise InputError(
            f"no column is named for a stage. Use {listed(graph.results, 'or', limit=7)}, "
            f'or map a header of your own: --column "{graph.result.name}=Question 1".'
        )


def _count_of_decimals(sheet: Sheet, column: int) -> int:
    """How many numbers are in its first cell that has a decimal, and could be read as an answer."""
    cells = dict.fromkeys(row.at(column) for row in sheet.rows)
    for text in filter(_DECIMAL.search, ("; ".join(entries_in(cell)) for cell in cells)):
        # Two whole numbers with a comma are likelier one number.
        for meant in (re.sub(r"^(-?\d+),(\d+)\Z", r"\1.\2", text), *meanings(text)):
            with suppress(InputError):
                return read_plain(meant).size
    return 0


def _by_their_sizes(
    sheet: Sheet, columns: list[int], parts: list[tuple[Question, Part]]
) -> dict[int, str]:
    """For a suggestion: each part takes a column whose cells have as many numbers.

    That is the first, unless a header has the question's number or the stage's name.
    """
    counts = {n: _count_of_decimals(sheet, n) for n in columns if not _KEY.match(sheet.header[n])}
    names: dict[int, str] = {}
    for question, part in parts:
        stage = question.key.graph[part.stage]
        size = part.size_in(stage)
        fitting = [n for n in counts if n not in names and max(counts[n], 1) == size]
        if fitting and not stage.argmax_of:
            signs = [rf"\A\D*{question.prefix[:-1]}(?!\d)"] if question.prefix else []
            signs.append(rf"(?i)\b{stage.name}\b")
            best = max(fitting, key=lambda n: [bool(re.search(s, sheet.header[n])) for s in signs])
            names[best] = question.prefix + part.name
    return names


def _named_columns(question: Question) -> dict[int, str]:
    names: dict[int, str] = {}
    for part, columns in question.columns.items():
        stage = question.key.graph[part.stage]
        entries = (entry_of(stage, stage.in_view(index)).name for index in np.ndindex(stage.shape))
        names |= zip(columns, entries if len(columns) > 1 else [part.name], strict=True)
    return names


def _options(sheet: Sheet, names: Mapping[int, str]) -> str:
    return " ".join(f'--column "{names[n]}={beginning_of(sheet.header, n)}"' for n in sorted(names))


def beginning_of(header: list[str], column: int) -> str:
    """Enough of a long header to name it, with nothing that a shell would act on."""
    whole = " ".join(UNSAFE_IN_A_SHELL.sub("", header[column]).split())
    with suppress(InputError):
        if column_of(short := whole[:_LONGEST_HEADER_SHOWN].strip(), header) == column:
            return short
    return whole
