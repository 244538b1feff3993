"""A marking as a document: each answer beside the right one, then what went wrong."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby

import numpy as np

from softmax_cli import limits
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.lesson.correction import MOST_DIGITS, correction
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.formulas import entry_symbol
from softmax_cli.lesson.inputs import heading, inputs
from softmax_cli.lesson.view import DEFAULT_TOP, PAGE, SCREEN, QuestionView, View
from softmax_cli.marking.marks import Mark
from softmax_cli.marking.response import Response
from softmax_cli.maths.arithmetic import Inexact
from softmax_cli.maths.figures import Figure, Notation, at_places, typed_figure
from softmax_cli.text import counted, in_points, listed, points

_VERDICTS = {
    "correct": "correct",
    "rounding": "right, but for rounding",
    "follow_through": "follows from your earlier figures",
    "wrong": "wrong",
}
# A 5×5 matrix is shown whole.
_FEW_ENTRIES = limits.FEW_CLASSES + 5
# In digits. Nobody would type a longer figure, as the range of a formula has.
_LONGEST_RANGE = 8


def marked(feedback: Feedback, top: int | None = None) -> Document:
    """A screen ends with the verdict and its cause. A page opens with the verdict."""
    marking, is_page = feedback.marking, feedback.reader == "student"
    view = View(marking.solution, top, PAGE if is_page else SCREEN)
    answered = [part for part, mark in marking.marks.items() if mark.response]
    verdict = [_headline(feedback), *_unanswered(feedback)]
    if is_page:
        # Its reader may no longer have the question.
        return [
            *heading(view.problem),
            Section("", verdict),
            inputs(QuestionView(marking.key.solution)),
            *(_answer(feedback, view, part, _causes(feedback, part)) for part in answered),
            *correction(feedback, top),
        ]
    sections: list[Section] = []
    for passes, parts in groupby(answered, lambda part: marking.marks[part].passes):
        if passes:
            sections.append(Section("", [_in_one_line(feedback, part) for part in parts]))
        else:
            sections += [_answer(feedback, view, part) for part in parts]
    withheld = [part for part in answered if marking.marks[part].withheld]
    for part in answered:
        if part == marking.first_wrong or marking.marks[part].findings or part in withheld[:1]:
            also = "" if part == marking.first_wrong else f"Also, in {feedback.name_of(part)}: "
            verdict += _causes(feedback, part, also)
    return [*sections, *correction(feedback, top), Section("", verdict)]


def _in_one_line(feedback: Feedback, part: Part) -> Words:
    remarks = " ".join(feedback.remarks(part, in_short=True))
    return Words(f"{_title(feedback, part)}. {remarks}" if remarks else _title(feedback, part))


def _title(feedback: Feedback, part: Part) -> str:
    marking = feedback.marking
    title = f"{feedback.name_of(part)}: {_VERDICTS[marking.marks[part].verdict]}"
    if feedback.reader == "user" or part not in marking.points:
        return title
    return f"{title} ({points(marking.earned(part))} of {in_points(marking.points[part])})"


def _headline(feedback: Feedback) -> Words:
    """Where there are points it is the score, since 24 of 25 is no failure."""
    marking, first = feedback.marking, feedback.marking.first_wrong
    has_points = feedback.reader == "student" or bool(marking.key.problem.ask)
    score = f"Score: {points(marking.score)} of {points(marking.max_score)}."
    if first is None:
        return Words(f"✓ {score} Passed." if has_points else "✓ Passed.", "good")
    if marking.marks[first].response:
        outcome, said = "✗ Not passed.", f" The first wrong stage is {feedback.name_of(first)}."
    else:
        right = [feedback.name_of(part) for part, mark in marking.marks.items() if mark.passes]
        outcome, said = "✗ Not passed yet.", f" Right so far: {listed(right)}." if right else ""
    return Words(score + said, "strong") if has_points else Words(outcome + said, "bad")


def _unanswered(feedback: Feedback) -> Iterator[Words]:
    marks = feedback.marking.marks
    if missing := [part for part in feedback.marking.points if marks[part].verdict == "missing"]:
        yield Words(f"Still to answer: {listed([*map(feedback.name_of, missing)])}.")
    yield from (Words(f"Could not be read: {mark.error}") for mark in marks.values() if mark.error)


def _causes(feedback: Feedback, part: Part, opening: str = "") -> list[Words]:
    if feedback.marking.marks[part].verdict != "wrong":
        return []
    likeliest, *others = feedback.findings(part)
    return [Words(opening + likeliest), *(Words(f"Or: {other}") for other in others)]


def _answer(feedback: Feedback, view: View, part: Part, causes: Sequence[Words] = ()) -> Section:
    blocks = _beside_the_truth(feedback, view, feedback.marking.marks[part])
    return Section(_title(feedback, part), [*blocks, *causes])


def _beside_the_truth(feedback: Feedback, view: View, mark: Mark) -> Iterator[Block]:
    response = mark.response
    assert response is not None
    # The likeliest classes, in order, would give the prediction away.
    entries = _entries(view, response, mark, by_rank=not feedback.hint)
    sign = Words("✗", "bad") if mark.verdict == "wrong" else aside("differs")
    given, expected = _figures(view, mark, response, entries)
    columns: dict[str, Sequence[Cell]] = {
        _heading(response.stage): [entry_name(response, entry) for entry in entries],
        "given": given,
        "expected": [] if feedback.hint else expected,
        "would pass": [] if feedback.hint else _ranges(feedback, mark, entries),
        "": [sign if mark.wrong[entry] else "" for entry in entries],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    yield Table(list(columns), list(zip(*columns.values(), strict=True)))
    if len(entries) < mark.wrong.size:
        unseen = int(mark.wrong.sum() - mark.wrong[entries].sum())
        more = counted(mark.wrong.size - len(entries), "other")
        yield aside(f"Not shown: {more}, {f'{unseen:,}' if unseen else 'none'} of them wrong.")
    if said := " ".join(feedback.remarks(response.part)):
        yield aside(said)


def _ranges(feedback: Feedback, mark: Mark, entries: list[int]) -> list[Cell]:
    """A page that is handed back has them all. A screen has only those that were missed."""
    response, is_page = mark.submission.response, feedback.reader == "student"
    is_inside = mark.range.holds(response)
    if response.stage.argmax_of or mark.followed or (mark.passes and not is_inside.all()):
        return []

    def text(entry: int) -> str:
        lows, highs, places = mark.printed_range
        low, high = (at_places(ends[entry], places[entry]) for ends in (lows, highs))
        is_too_long = len(Decimal(high).as_tuple().digits) > _LONGEST_RANGE
        if is_too_long or (is_inside[entry] and not is_page):
            return ""
        return low if low == high else f"{low} to {high}"

    return [*map(text, entries)]


def _heading(stage: Stage) -> str:
    axes = stage.in_view(stage.axes)
    return axes[0].noun if len(axes) == 1 else "entry" if axes else "stage"


def entry_name(response: Response, entry: int) -> str:
    stage, index = response.stage, response.index_of(entry)
    axes, indexes = stage.in_view(stage.axes), stage.in_view(index)
    if len(axes) > 1:
        return entry_symbol(stage, index).plain
    return axes[0].name_of(indexes[0]) if axes else stage.name


def _entries(view: View, response: Response, mark: Mark, *, by_rank: bool) -> list[int]:
    """Every entry of a small stage. Of a large one, the likeliest classes and some wrong ones."""
    stage, count = response.stage, mark.wrong.size
    if response.part.index:
        return [*range(count)] if count <= _FEW_ENTRIES else [int(mark.wrong.argmax())]
    if by_rank and stage.in_view(stage.axes) == (view.columns,):
        shown = list(view.along(view.columns).shown)
    else:
        in_view = stage.laid_out(np.arange(count).reshape(stage.shape)).ravel().tolist()
        some = 0 if mark.wrong.any() else DEFAULT_TOP
        shown = in_view if count <= _FEW_ENTRIES else in_view[:some]
    if not mark.wrong[shown].any():
        shown += np.flatnonzero(mark.wrong)[:DEFAULT_TOP].tolist()
    return shown


def _figures(
    view: View, mark: Mark, response: Response, entries: list[int]
) -> tuple[list[Cell], list[Cell]]:
    """What was given, and what was expected."""
    typed, stage = response.answer.values.ravel()[entries].tolist(), response.stage
    if stage.argmax_of:
        name, samples = view.columns.name_of, np.arange(stage.size)[response.at][entries]
        winners = (view.solution.winners(sample)[:DEFAULT_TOP] for sample in samples)
        return [*map(name, typed)], [" or ".join(map(name, each)) for each in winners]
    notation = _notation(typed, view.problem.digits)
    exact = response.among(view.solution[stage.name]) if stage.name in view.graph else mark.expected

    def expected(entry: int) -> Figure:
        # With a shift of the person's own, there is only a float.
        is_same = np.isclose(float(exact[entry]), mark.expected[entry], 1e-9, 0)
        return notation.result(exact[entry] if is_same else mark.expected[entry])

    return [*map(typed_figure, typed)], [*map(expected, entries)]


def _notation(numbers: list[Decimal], asked: int | None) -> Notation:
    """As many digits as were typed. For 2.06e-9 those are its significant ones."""
    typed = [
        len(digits) if number.adjusted() < -4 else -exponent
        for number in numbers
        for _, digits, exponent in [number.as_tuple()]
        if isinstance(exponent, int) and not isinstance(number, Inexact)
    ]
    return Notation(min(max([3, asked or 0, *typed]), MOST_DIGITS))
