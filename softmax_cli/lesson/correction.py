"""What went wrong, done properly. It uses only inputs, figures of the paper, and its own lines."""

import numpy as np

from softmax_cli.core.evaluation import Solution
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Section
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.sections import steps_alone
from softmax_cli.lesson.selection import Shown, own_working, with_their_sources
from softmax_cli.lesson.view import PAGE, SCREEN, View
from softmax_cli.marking.marks import Mark, MarkedPaper
from softmax_cli.marking.simulation import MAX_SHIFT, NO_SHIFT
from softmax_cli.maths.arithmetic import as_decimal
from softmax_cli.maths.figures import round_decimal
from softmax_cli.maths.variable import Index

MOST_DIGITS = 12
# Past e^±20, exponentials are too large or too small to work with on paper.
_LARGEST_UNSHIFTED = 20
# A page redoes this many wrong entries of an answer, besides the usual ones.
_MOST_WRONG_ENTRIES = 12


def correction(feedback: Feedback, top: int | None) -> list[Section]:
    """The step that went wrong. A page goes on to each answer that failed."""
    marking, is_page = feedback.marking, feedback.reader == "student"
    first = marking.first_wrong
    if first is None or feedback.hint or not (is_page or marking.marks[first].response):
        return []
    solution = _route(marking)
    digits = _digits_that_differ(marking.marks[first], solution.digits)
    view = View(solution, top, PAGE if is_page else SCREEN, digits)
    to_redo = {
        stage: _indexes(view, stage, marking.marks[first])
        for stage in _wrong_steps(feedback, view, first)
    }
    failed = [part for part, mark in marking.marks.items() if is_page and not mark.passes]
    for part in failed:
        stage = view.graph[part.stage]
        to_redo[stage] = [*to_redo.get(stage, []), *_indexes(view, stage, marking.marks[part])]

    # Figures with a shift of their own are right, but are not those that the lines go on from.
    right = [
        part
        for part, mark in marking.marks.items()
        if mark.passes
        and mark.submission.shifts.get(mark.submission.response) in (None, MAX_SHIFT, NO_SHIFT)
    ]

    def is_on_the_paper(stage: Stage, index: Index) -> bool:
        starts = (part.index or () for part in right if part.stage == stage.name)
        return stage not in to_redo and any(index[: len(start)] == start for start in starts)

    entries = [(stage, index) for stage, indexes in to_redo.items() for index in indexes]
    shown = with_their_sources(view, [], entries, is_known=is_on_the_paper)
    for stage in (view.graph[part.stage] for part in failed if part.index is None):
        shown[stage] = Shown(shown[stage].indexes, is_whole=True)
    return [
        step.section
        if to_redo.keys().isdisjoint(step.stages)
        else step.section._replace(title=f"{step.section.title}, done properly")
        for step in steps_alone(view, shown, with_why=to_redo)
    ]


def _route(marking: MarkedPaper) -> Solution:
    """The paper's own. Where it shows none: no max shift, unless the figures would be unwieldy."""
    key, marks = marking.key, marking.marks
    if "shifted" not in key.graph or any(part.stage not in key.unshifted.graph for part in marks):
        return key.solution
    if shifts := [shift for mark in marks.values() for shift in mark.submission.shifts.values()]:
        return key.unshifted if shifts[-1] == NO_SHIFT else key.solution
    scores = key.truth(key.graph.softmax_input.name)
    is_unwieldy = (np.abs(scores[np.isfinite(scores)]) > _LARGEST_UNSHIFTED).any()
    return key.as_set if is_unwieldy else key.unshifted


def _wrong_steps(feedback: Feedback, view: View, part: Part) -> list[Stage]:
    """None, where the slip may as well be in an earlier stage."""
    mark = feedback.marking.marks[part]
    names = [] if feedback.stage_to_send(part) else [part.stage]
    if mark.findings:
        steps = [feedback.made_in(part, cause) for cause in mark.findings[0].causes]
        # Nobody writes down a step that only the JSON has, and without the shift exp comes first.
        names = [part.stage if step.visibility == "json" else step.name for step in steps]
    return [view.graph[name if name in view.graph else "exp"] for name in names]


def _indexes(view: View, stage: Stage, mark: Mark) -> list[Index]:
    """The usual ones and the first that is wrong. With several samples, that is the one to redo."""
    response = mark.submission.response
    is_the_answer = response.stage.name == stage.name
    index = response.index_of(int(mark.wrong.argmax())) if is_the_answer else None
    if index is not None and response.part.is_entry:
        return [index]
    if view.style.is_complete and index is not None and response.part.index is None:
        wrong = map(response.index_of, np.flatnonzero(mark.wrong)[:_MOST_WRONG_ENTRIES].tolist())
        return [*own_working(view, stage, index)[stage].indexes, *wrong]
    return own_working(view, stage, index)[stage].indexes


def _digits_that_differ(mark: Mark, usual: int) -> int:
    """The fewest at which no wrong entry looks like its right value."""
    pairs = zip(mark.submission.response.values[mark.wrong], mark.expected[mark.wrong], strict=True)
    figures = [(as_decimal(given), as_decimal(right)) for given, right in pairs if given != right]
    for digits in range(usual, MOST_DIGITS):
        if all(round_decimal(a, digits) != round_decimal(b, digits) for a, b in figures):
            return digits
    return MOST_DIGITS
