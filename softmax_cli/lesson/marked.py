"""A marking as a document: each answer beside the right one, then what went wrong."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Inexact
from softmax_cli.core.steps import MATRICES, SINGLE_NUMBERS
from softmax_cli.document.blocks import Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.document.figures import Notation, as_typed
from softmax_cli.document.focus import DEFAULT_TOP
from softmax_cli.lesson.explanation import worked_stages
from softmax_cli.lesson.feedback import findings, remarks, stage_to_send
from softmax_cli.lesson.view import View, weight_index
from softmax_cli.marking.marker import Mark, Marking
from softmax_cli.text import counted

_VERDICTS = {
    "correct": "correct",
    "rounding": "right, but for rounding",
    "follow_through": "follows from your earlier figures",
    "wrong": "wrong",
}
_MOST_DIGITS = 12

Place: TypeAlias = tuple[int, ...]


def marked(marking: Marking, *, hint: bool = False, top: int | None = None) -> Document:
    """With `hint`, no right value is shown."""
    view = View(marking.solution, top)
    sections = [
        Section(f"{stage}: {_VERDICTS[mark.verdict]}", list(_stage(marking, view, stage, hint)))
        for stage, mark in marking.marks.items()
    ]
    first = marking.first_wrong
    if first is None:
        return [*sections, Section("", [Words("✓ Passed.", "good")])]
    blocks: list[Block] = [Words(f"✗ Not passed. The first wrong stage is {first}.", "bad")]
    for stage, mark in marking.marks.items():
        if stage == first or mark.mistakes:
            blocks += _diagnosis(marking, stage, "" if stage == first else f"Also, in {stage}: ")
    sections.append(Section("", blocks))
    if not hint:
        mistakes = marking.marks[first].mistakes
        step = mistakes[0].stage if mistakes else first
        if mistakes or not stage_to_send(marking, first):
            worked = worked_stages(view, [step])
            sections += [s._replace(title=f"{s.title}, done properly") for s in worked]
    return sections


def _diagnosis(marking: Marking, stage: str, opening: str) -> list[Block]:
    first, *others = findings(marking, stage)
    return [Words(opening + first), *(Words(f"Or: {other}") for other in others)]


def _stage(marking: Marking, view: View, stage: str, hint: bool) -> Iterator[Block]:
    mark = marking.marks[stage]
    # The likeliest classes, in order, would give the prediction away.
    places = _places(stage, mark, view, None if hint else view.classes.shown)
    rows, headings = _rows(view, stage, mark, places), [_heading(stage), "given", "expected", ""]
    columns = [0, 1, *([] if hint else [2]), *([3] if mark.wrong.any() else [])]
    yield Table([headings[n] for n in columns], [[row[n] for n in columns] for row in rows])
    if len(places) < mark.wrong.size:
        unseen = int(mark.wrong.sum()) - sum(bool(mark.wrong[place]) for place in places)
        more = counted(mark.wrong.size - len(places), "other")
        yield aside(f"Not shown: {more}, {f'{unseen:,}' if unseen else 'none'} of them wrong.")
    if said := " ".join(remarks(marking, stage, hint=hint)):
        yield aside(said)


def _heading(stage: str) -> str:
    if stage in SINGLE_NUMBERS:
        return "stage"
    return "weight" if stage in MATRICES else "unit" if stage == "grad_hidden" else "class"


def _places(stage: str, mark: Mark, view: View, classes: list[int] | None) -> list[Place]:
    """Every entry of a small stage. Of a large one, the likeliest classes and some wrong ones."""
    shown: list[Place]
    if _heading(stage) == "class" and classes:
        shown = [(j,) for j in classes]
    else:
        few = mark.wrong.size <= limits.FEW_CLASSES + 5
        count = mark.wrong.size if few else 0 if mark.wrong.any() else DEFAULT_TOP
        shown = list(islice(np.ndindex(mark.wrong.shape), count))
    if not any(mark.wrong[place] for place in shown):
        shown += [tuple(place) for place in np.argwhere(mark.wrong)[:DEFAULT_TOP]]
    layer = view.problem.layer
    if stage in MATRICES and layer and layer.layout == "CxH":
        shown.sort(key=lambda place: place[::-1])
    return shown


def _rows(view: View, stage: str, mark: Mark, places: list[Place]) -> list[list[Cell]]:
    """For each entry: its name, what was given, what was expected, and a sign if it is wrong."""
    assert mark.answer is not None
    problem, given = view.problem, mark.answer.values
    sign = Words("✗", "bad") if mark.verdict == "wrong" else aside("differs")
    if stage == "prediction":
        winners = " or ".join(map(problem.name_of, view.solution.winners[:DEFAULT_TOP]))
        return [[stage, problem.name_of(given[0]), winners, sign]]
    notation = _notation([given[place] for place in places])
    return [
        [
            _name(view, stage, place),
            as_typed(given[place]),
            notation.result(view.solution[stage][place]),
            sign if mark.wrong[place] else "",
        ]
        for place in places
    ]


def _name(view: View, stage: str, place: Place) -> str:
    layer = view.problem.layer
    if stage in MATRICES and layer:
        return f"W2[{weight_index(layer, *place)}]"
    if stage in SINGLE_NUMBERS:
        return stage
    return f"h[{place[0]}]" if stage == "grad_hidden" else view.problem.name_of(place[0])


def _notation(numbers: list[Decimal]) -> Notation:
    """As many digits as were typed. For 2.06e-9 those are its significant ones."""
    typed = [
        len(digits) if number.adjusted() < -4 else -exponent
        for number in numbers
        for _, digits, exponent in [number.as_tuple()]
        if isinstance(exponent, int) and not isinstance(number, Inexact)
    ]
    return Notation(min(max([3, *typed]), _MOST_DIGITS))
