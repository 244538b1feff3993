"""A marked paper: each answer's verdict, and the points."""

from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.evaluation import Solution
from softmax_cli.core.problem import Part
from softmax_cli.marking.causes import Cause
from softmax_cli.marking.diagnosis import Finding, look_alike
from softmax_cli.marking.habits import Habit
from softmax_cli.marking.key import AnswerKey, Submission
from softmax_cli.marking.ranges import Range, as_printed, range_of
from softmax_cli.marking.response import Response
from softmax_cli.marking.simulation import MAX_SHIFT, NO_SHIFT, Amount
from softmax_cli.maths.arithmetic import Array, calculating

Verdict: TypeAlias = Literal[
    "correct", "rounding", "follow_through", "wrong", "missing", "unreadable"
]
# Why an answer passes as rounding. Outside its range: a coarse way, or another right one.
Excuse: TypeAlias = Literal["range", "own_figures", "cut_off", "program"] | Habit | Cause


class Withheld(NamedTuple):
    """Why an answer that follows from wrong figures is wrong all the same."""

    because: str


NO_WORK = Withheld("zeros, copied numbers and figures that are all alike leave nothing to work")


class Mark:
    """What only some outputs show, such as the range of a correct answer, is worked on demand."""

    def __init__(
        self, verdict: Verdict, submission: Submission, excuse: Excuse | None = None
    ) -> None:
        """For a missing or unreadable answer, its submission holds the true values."""
        self.verdict, self.submission, self.excuse = verdict, submission.as_if_right(), excuse
        self.findings: tuple[Finding, ...] = ()
        # The latest wrong answer that it is rightly worked from.
        self.followed: Mark | None = None
        self.withheld: Withheld | None = None
        # For an answer that is right but for its length: the decimals that it is right to.
        self.right_to: int | None = None
        # Why it is unreadable.
        self.error = ""
        # The answers before it that it is worked from.
        self.shown: tuple[Response, ...] = ()

    @property
    def response(self) -> Response | None:
        return None if self.verdict in ("missing", "unreadable") else self.submission.response

    @property
    def part(self) -> Part:
        return self.submission.response.part

    @property
    def passes(self) -> bool:
        return self.verdict in ("correct", "rounding")

    @property
    def origin(self) -> "Mark":
        """The wrong answer in which its slip first shows."""
        return self.followed.origin if self.followed and self.verdict == "follow_through" else self

    @cached_property
    def expected(self) -> Array:
        with calculating():
            return self.submission.truth()

    @cached_property
    def range(self) -> Range:
        with calculating():
            return range_of(self.submission)

    @cached_property
    def printed_range(self) -> Range:
        with calculating():
            return as_printed(self.submission, self.range)

    @cached_property
    def wrong(self) -> Array:
        """For each entry, whether it is at fault. A wrong unit or layout puts all at fault."""
        if self.passes or not self.response:
            return np.zeros(self.submission.response.values.size, bool)
        outside = ~self.range.holds(self.response)
        if outside.any() and not self.response.answer.is_transposed:
            return outside
        return np.ones_like(outside)

    @cached_property
    def look_alike(self) -> Cause | None:
        with calculating():
            is_a_class = self.submission.response.stage.argmax_of
            is_in_doubt = self.verdict == "rounding" and not is_a_class
            return look_alike(self.submission, self.shown) if is_in_doubt else None


class MarkedPaper(NamedTuple):
    key: AnswerKey
    marks: dict[Part, Mark]
    # What each answer is worth. Any other is work that was not asked for.
    points: dict[Part, Decimal]
    shift: Amount = MAX_SHIFT

    @property
    def solution(self) -> Solution:
        """The right working, without the max shift if the person did without."""
        return self.key.unshifted if self.shift == NO_SHIFT else self.key.solution

    @property
    def passed(self) -> bool:
        return all(self.marks[part].passes for part in self.points)

    @property
    def first_wrong(self) -> Part | None:
        """Of a paper that fails: its earliest wrong answer or, with none, the earliest missing."""
        if self.passed:
            return None
        failing = [part for part, mark in self.marks.items() if not mark.passes]
        wrong = [part for part in failing if self.marks[part].response]
        if any(part in self.points for part in wrong):
            return wrong[0]
        return next(part for part in failing if part in self.points)

    def earned(self, part: Part) -> Decimal:
        mark = self.marks[part]
        if mark.verdict == "follow_through" and not self.pays_for_the_slip(part):
            return self.points[part] * self.key.problem.carry_forward
        return self.points[part] if mark.passes else Decimal(0)

    def pays_for_the_slip(self, part: Part) -> bool:
        """Whether it follows through, and is the first answer with points that its slip spoils."""
        mark = self.marks[part]
        if mark.verdict != "follow_through":
            return False
        slip = mark.origin.submission.response.stage.name

        def is_spoiled(other: Part) -> bool:
            its = self.marks[other]
            is_reached = slip == other.stage or slip in self.key.graph.sources(other.stage)
            has_failed = bool(its.response) and not its.passes
            return has_failed and (is_reached or its.origin is mark.origin)

        with_points = (other for other in self.marks if self.points.get(other))
        return next(filter(is_spoiled, with_points), None) == part

    @property
    def score(self) -> Decimal:
        return sum(map(self.earned, self.points), Decimal(0))

    @property
    def max_score(self) -> Decimal:
        return sum(self.points.values(), Decimal(0))
