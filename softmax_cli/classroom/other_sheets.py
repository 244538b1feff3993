"""Whether a paper's answers belong to other numbers than its student's."""

from functools import cache

import numpy as np

from softmax_cli.classroom.columns import Question
from softmax_cli.classroom.record import Record
from softmax_cli.core.evaluation import Evaluation
from softmax_cli.core.problem import Part
from softmax_cli.marking.key import AnswerKey, OwnKey
from softmax_cli.marking.marker import passes_alone
from softmax_cli.marking.marks import Mark, MarkedPaper, Withheld
from softmax_cli.marking.response import Response
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.networks import graph_of

# In place of an id: the numbers as the file has them.
WRITTEN = ""
# Of students who slip in two entries of one decimal, nine in ten hit one of 200 sheets by chance.
_FEWEST_ENTRIES = 3
# With three entries that still happens in one question, but hardly in two on the same sheet.
FEWEST_QUESTIONS = 2
FITS_ANOTHER_SHEET = Withheld(
    "in two or more questions, your first figures fit other numbers than those on your sheet"
)


def first_varied(marking: MarkedPaper, question: Question) -> Mark | None:
    """The first answer given that depends on the student's own numbers."""
    graph, varied = question.key.graph, set(question.assigned.vary)
    marks = (
        mark
        for part, mark in marking.marks.items()
        if mark.response and varied & graph.with_sources(part.stage)
    )
    return next(marks, None)


class SheetFinder:
    """For one question, which has this `place` in the record."""

    def __init__(self, question: Question, place: int, record: Record) -> None:
        self._question, self._place, self._record = question, place, record
        self._ids = [WRITTEN, *(sheet.id for sheet in record.sheets.values())]
        self._true_values = cache(self._evaluate)

    def sheets_fitted_by(self, marking: MarkedPaper) -> list[str]:
        mark = first_varied(marking, self._question)
        wrong = mark.response if mark and mark.verdict == "wrong" else None
        if not wrong or wrong.values.size < _FEWEST_ENTRIES:
            return []
        return self._sheets_that_pass(wrong)

    @calculating()
    def _sheets_that_pass(self, response: Response) -> list[str]:
        """A range is worked only for the few sheets whose true values are near enough."""
        truths = response.among(self._true_values(response.part.whole))
        tolerance = float(self._question.key.problem.tolerance or 0)
        is_near = response.is_within_bound(truths) | (response.distance(truths) <= tolerance)
        near = (self._ids[n] for n in np.flatnonzero(is_near.all(axis=-1).any(axis=0)).tolist())
        return [id for id in near if passes_alone(self._key_of(id), response.part, response.answer)]

    def _key_of(self, id: str) -> AnswerKey:
        key = self._question.key
        return key if id == WRITTEN else OwnKey(key, self._record.draw_of(id, self._place))

    def _evaluate(self, part: Part) -> Array:
        """With the max shift and, where that matters, without: the stage for every sheet."""
        key = self._question.key
        problem, stage = key.problem.in_floats(), key.graph[part.stage]
        draws = [{}, *(self._record.draw_of(id, self._place) for id in self._ids[1:])]
        inputs = [{name: floats(values) for name, values in draw.items()} for draw in draws]
        routes = [problem.with_the_shift()]
        if stage.marking.shift and not stage.marking.shift.is_taken_here:
            routes.append(problem.without_the_shift())
        graphs = [*map(graph_of, routes)]
        return np.array(
            [[Evaluation(graph, own)[stage.name] for own in inputs] for graph in graphs]
        )
