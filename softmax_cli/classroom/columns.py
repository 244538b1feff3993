"""Which columns of a sheet are marked. None that may hold an answer is passed over silently."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from softmax_cli.classroom.cells import entries_in
from softmax_cli.classroom.headings import Headings, column_of
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.core.problem import Answer, Part
from softmax_cli.errors import InputError
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.key import Key
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.arrays import read_plain
from softmax_cli.reading.parts import entry_of
from softmax_cli.reading.text.prose import meanings
from softmax_cli.text import folded, listed, quoted

# Words in a header that speak of a stage. The first that is found counts.
_WORDS = {
    "grad_logits": r"grad(?!e|ing|ua)|derivative|∂",
    "loss": r"loss|entropy|\bce\b|\bnll\b|likelihood|\bcost\b",
    "prediction": r"predict|argmax",
    "probabilities": r"prob(?!lem|at)|soft ?max|\bp[(\[]",
    "logits": r"logit",
    "exp": r"exponential|\bexps?\b",
    "dot_products": r"dot.?product",
}
_QUESTION = re.compile(
    r"(?i)^\W*(q|question|part|response|answer|task|exercise|problem)\W*(\d|[a-z]\b)"
    r"|^\(?[a-z]\)|\?|\b(answer|response)\b"
)
_RECORD = (
    r"(\w*name|id|e?-?mail|score|points?|marks?|grade|total|weight|feedback|comments?"
    r"|time\w*|date|attempt|phone|mobile)"
)
# An export's own columns, some of which repeat a question's words.
_RECORDS = re.compile(
    rf"(?i)^{_RECORD}\W*([-:/]|\Z)|^(\S+ ){{0,3}}{_RECORD}\W*\Z|\[{_RECORD}\]\Z|^q\. ?\d+ ?/"
)
_WORTH = re.compile(r"(?i)[(\[][\d. ]+(points?|pts?|marks?)[)\]]")
_ANSWER_KEY = re.compile(r"(?i)^(right|correct|model) answer")
# Enough of a column's different cells to tell what it holds.
_CELLS_LOOKED_AT = 50
# Only a stage that a person could type is looked for.
_MOST_ENTRIES = 100
_LONGEST_HEADER_SHOWN = 30


class Columns(NamedTuple):
    # For each part that is asked: its one column, or its column for each entry.
    marked: dict[Part, list[int]]
    # Those that may hold answers too, but that --column or `ask` leaves out.
    passed_over: list[int]


def answer_columns(key: Key, sheet: Sheet, headings: Headings) -> Columns:
    named, ask = headings.columns(sheet.header), key.problem.ask
    marked = named
    taken = {column for columns in named.values() for column in columns}
    with calculating():
        guesses = {
            column: guess
            for column in range(len(sheet.header))
            if column not in taken and (guess := _may_hold(key, sheet, column))
        }
    options = _options(key, sheet, marked, guesses)
    if missing := [
        part.name for part in ask if not {part, Part(part.stage, part.stage)} & marked.keys()
    ]:
        fix = (
            f"If these are right, add:\n  {options}"
            if guesses
            else f'Add --column "{missing[0]}=HEADER".'
        )
        raise InputError(
            f"the problem asks for {listed(missing)}, but no column is named so. {fix}"
        )
    if guesses and not ask and not headings.mapped:
        if bare := [n for n in guesses if not sheet.header[n].strip()]:
            raise InputError(
                f"column {bare[0] + 1} may hold answers, but has no header. Give it one."
            )
        headers = listed([quoted(sheet.header[column]) for column in guesses], limit=4)
        raise InputError(
            f"{headers} may hold answers, which would go unmarked. Name every answer's column, "
            f"leaving out any that is not one:\n  {options}"
        )
    if not marked:
        raise InputError(
            f"no column is named for a stage. Use {listed(key.graph.listed, 'or', limit=40)}, "
            'or map a header of your own: --column "probabilities=Question 1".'
        )
    return Columns(marked, sorted(guesses))


def _options(key: Key, sheet: Sheet, marked: dict[Part, list[int]], guesses: dict[int, str]) -> str:
    names = dict(guesses)
    for part, columns in marked.items():
        stage = key.graph[part.stage]
        entries = (entry_of(stage, stage.in_view(place)).name for place in np.ndindex(stage.shape))
        names |= zip(columns, entries if len(columns) > 1 else [part.name], strict=True)
    return " ".join(f'--column "{names[n]}={_beginning(sheet.header, n)}"' for n in sorted(names))


def _beginning(header: list[str], column: int) -> str:
    """Enough of a long header to name it, short of anything that a shell would act on."""
    heading = " ".join(header[column].split())
    safe = re.split(r'["$`\\!%]', heading)[0]
    for text in (safe[:_LONGEST_HEADER_SHOWN].strip(), safe.strip()):
        try:
            if text and column_of(text, header) == column:
                return text
        except InputError:
            continue
    return re.sub(r'(["$`\\])', r"\\\1", heading)


def _may_hold(key: Key, sheet: Sheet, column: int) -> str | None:
    """The name of the answer that a column may hold, by its cells and by its header."""
    heading = " ".join(_WORTH.sub("", sheet.header[column][:500]).replace("_", " ").split())
    if _ANSWER_KEY.match(heading):
        return None
    cells = [cell for cell, _ in Counter(sheet.filled(column)).most_common(_CELLS_LOOKED_AT)]
    numbers = [found for cell in cells if (found := _numbers_in(cell)) is not None]
    is_record = bool(_RECORDS.search(heading))
    right = [(name, typed) for typed in numbers for name in _right_for(key, typed)]
    telling = Counter(name for name, typed in right if _is_telling(typed, is_record))
    has_lists = any(typed.size > 1 for typed in numbers)
    if telling:
        return telling.most_common(1)[0][0]
    if is_record:
        return None
    if stage := _spoken_of(heading):
        return _with_its_entry(key, stage, heading) if not has_lists else stage
    if (key.graph.result.axes[1].names or _QUESTION.search(heading)) and _names_classes(key, cells):
        return "prediction"
    if has_lists or (numbers and _QUESTION.search(heading)):
        return right[0][0] if right else "STAGE"
    return None


def _numbers_in(cell: str) -> Array | None:
    text = " ".join(entries_in(cell))
    if not re.search(r"(?<![\w ])\W*\d|^\W*\d|[=:≈] *-?\d|\d\.\d", text):
        return None
    # Two whole numbers with a comma are likelier one number.
    text = re.sub(r"^(-?\d+),(\d+)\Z", r"\1.\2", text)
    for meant in (text, *meanings(text)):
        try:
            return read_plain(meant).ravel()
        except InputError:
            continue
    return None


def _is_telling(typed: Array, is_record: bool) -> bool:
    """A lone number as short as 2.2 may be right by chance, and so may 0.56 among scores."""
    return typed.size > 1 or typed[0].as_tuple().exponent not in (0, -1, -1 - is_record)


def _right_for(key: Key, typed: Array) -> Iterator[str]:
    """The parts for which these are the true values, but for a last digit."""
    for name in key.graph.listed:
        stage = key.graph[name]
        if stage.is_given or stage.picks_among or stage.size > _MOST_ENTRIES:
            continue
        if typed.size == stage.size:
            claim = Claim(Part(name, name), stage, Answer(stage.taken_in(typed)), None)
            for solution in (
                (key.solution, key.unshifted)
                if stage.shift and name in key.unshifted.graph
                else (key.solution,)
            ):
                if (claim.distance(floats(solution[name]).ravel()) <= claim.unit).all():
                    yield name
        elif typed.size == 1 and stage is key.graph.result:
            for place in np.ndindex(stage.shape):
                part = entry_of(stage, stage.in_view(place))
                if Claim(part, stage, Answer(typed), None).is_rounding_of(key.truth(name)[place]):
                    yield part.name


def _spoken_of(heading: str) -> str | None:
    spoken = (name for name, words in _WORDS.items() if re.search(words, heading, re.I))
    misspelt = get_close_matches(
        folded(heading), [name for name in _WORDS if len(name) > 5], 1, 0.83
    )
    return next(spoken, misspelt[0] if misspelt else None)


def _with_its_entry(key: Key, name: str, heading: str) -> str:
    """prob_0 is one entry."""
    classes, last = key.graph.result.axes[1], re.split(r"\W+", heading.strip(")] "))[-1].lower()
    if name not in key.graph or key.graph[name].shape != (1, classes.size):
        return name
    is_entry = last.isdecimal() or last in (label.lower() for label in classes.names or ())
    return f"{name}_{last}" if is_entry else name


def _names_classes(key: Key, cells: list[str]) -> bool:
    """Whether most of the cells do. With labels, a bare index does not count."""
    reader, count = AnswerReader(key.solution.graph), 0
    for cell in cells:
        try:
            reader.read(Part("prediction", "prediction"), cell)
            count += not (key.graph.result.axes[1].names and re.fullmatch(r"[\d.,]+", cell))
        except InputError:
            continue
    return 2 * count > len(cells)
