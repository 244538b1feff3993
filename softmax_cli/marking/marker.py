"""One person's answers, marked part by part."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import product

import numpy as np

from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Convention
from softmax_cli.errors import InputError
from softmax_cli.marking.causes import Causes
from softmax_cli.marking.diagnosis import diagnose
from softmax_cli.marking.evidence import agrees
from softmax_cli.marking.key import AnswerKey, Submission
from softmax_cli.marking.marks import NO_WORK, Mark, MarkedPaper, Withheld
from softmax_cli.marking.response import Response
from softmax_cli.marking.simulation import Amount
from softmax_cli.marking.verdict import (
    followed_from,
    under_each_shift,
    verdict_on_numbers,
    verdict_on_prediction,
    with_faults_of_writing,
)
from softmax_cli.maths.arithmetic import Array, calculating, decimals, floats
from softmax_cli.maths.figures import round_array

# Whole numbers are too easy a guess to count as a short answer.
_FEWEST_SHORT = 1


def mark(
    key: AnswerKey,
    answers: Mapping[Part, Answer | InputError],
    asked: Collection[Part] = (),
    no_follow_through: Withheld | None = None,
) -> MarkedPaper:
    """What the problem asks for must be answered. Where it does not say, `asked` must."""
    points = dict(key.problem.ask) or dict.fromkeys([*asked, *answers], Decimal(1))
    answers = {**_entries_asked(answers, points), **answers}
    with calculating():
        paper = _Paper(key, answers, no_follow_through)
        for part in key.graph.in_order({*answers, *points, *asked}):
            paper.mark(part)
        paper.cross_examine()
    shift = next(reversed(paper.shifts.values()), key.usual_shift)
    return MarkedPaper(key, paper.marks, points, shift)


@calculating()
def passes_alone(key: AnswerKey, part: Part, answer: Answer) -> bool:
    """Quicker than `mark`, since it looks for no cause."""
    submission = Submission(key, key.response(part, answer))
    if submission.response.stage.argmax_of:
        return verdict_on_prediction(submission, []).passes
    shift = submission.response.stage.marking.shift
    likeliest = under_each_shift(submission, shift)[0] if shift else submission
    return verdict_on_numbers(likeliest).passes


def is_right_under(convention: Convention, marking: MarkedPaper, part: Part) -> bool:
    """Whether, on the same paper, it would be no slip in a course that has this convention."""
    try:
        theirs = AnswerKey(convention.applied_to(replace(marking.key.problem, ask={})))
    except InputError:
        return False

    def as_they_read(response: Response) -> Answer:
        if response.part.index is not None:
            return response.answer
        laid_out = response.stage.laid_out(response.answer.values.reshape(response.stage.shape))
        return response.answer._replace(values=theirs.graph[response.part.stage].taken_in(laid_out))

    answers = {
        its: as_they_read(each.response) for its, each in marking.marks.items() if each.response
    }
    return mark(theirs, answers).marks[part].verdict != "wrong"


def _entries_asked(
    answers: Mapping[Part, Answer | InputError], asked: Collection[Part]
) -> dict[Part, Answer]:
    """A whole stage answers any row or entry of it, and a row any of its entries."""
    found = {}
    for part, (wider, answer) in product(asked, answers.items()):
        start, index = wider.index or (), part.index or ()
        is_inside = wider.stage == part.stage and index[: len(start)] == start and index != start
        if is_inside and isinstance(answer, Answer):
            values = answer.values[0] if wider.is_row else answer.values
            found[part] = answer._replace(values=np.atleast_2d(values[index[len(start) :]]))
    return found


class _Paper:
    """One person's paper, part of the way through being marked."""

    def __init__(
        self,
        key: AnswerKey,
        answers: Mapping[Part, Answer | InputError],
        no_follow_through: Withheld | None,
    ) -> None:
        self._key, self._answers, self._no_follow_through = key, answers, no_follow_through
        self._responses = {
            part: key.response(part, answer)
            for part in key.graph.in_order(answers)
            if isinstance(answer := answers[part], Answer)
        }
        self.marks: dict[Part, Mark] = {}
        self.shifts: dict[Response, Amount] = {}
        self._submissions: list[Submission] = []

    def mark(self, part: Part) -> None:
        if part not in self._responses:
            self.marks[part] = self._unanswered(part)
            return
        response = self._responses[part]
        before = self._before(response)
        submission = Submission(
            self._key,
            response,
            passing=tuple(
                mark.submission.response for mark in before if mark.passes and _is_rounded(mark)
            ),
            wrong=tuple(mark.submission.response for mark in before if not mark.passes),
            shifts=dict(self.shifts),
            known=self._found(response),
        )
        if response.stage.argmax_of:
            answered = [each for each in self.marks.values() if each.response]
            mark = verdict_on_prediction(submission, answered)
        else:
            shown = tuple(each.submission.response for each in before)
            mark = self._on_numbers(submission, shown)
            self.shifts = dict(mark.submission.shifts)
            self._submissions.append(submission._replace(shifts=mark.submission.shifts))
        self.marks[part] = self._credited(mark)

    def _on_numbers(self, submission: Submission, shown: tuple[Response, ...]) -> Mark:
        shift = submission.response.stage.marking.shift
        submissions = under_each_shift(submission, shift) if shift else [submission]
        mark = verdict_on_numbers(submissions[0])
        if mark.verdict == "follow_through":
            mark.followed = self._followed(submissions[0])
        elif mark.verdict == "wrong":
            right_to = self._fewer_decimals(submissions)
            if right_to and self._first_short:
                mark.verdict, mark.followed = "follow_through", self._first_short
            else:
                mark = self._diagnosed(submissions, shown) or mark
            mark.right_to = right_to
        mark.shown = shown
        return with_faults_of_writing(mark)

    @property
    def _first_short(self) -> Mark | None:
        """Too few digits cost once, and this is the answer that paid."""
        return next((mark for mark in self.marks.values() if mark.right_to), None)

    def _fewer_decimals(self, submissions: list[Submission]) -> int | None:
        """Those that it is right to: its own, and no fewer than the first short answer had."""
        response, first = submissions[0].response, self._first_short
        decimals = max(response.decimals_shown, (first and first.right_to) or _FEWEST_SHORT)
        is_exact = np.isinf(response.places).any()
        if decimals >= response.places.min() or response.is_held_to_more or is_exact:
            return None
        shorter = Response(response.part, response.stage, response.answer, decimals)
        verdicts = (verdict_on_numbers(each.with_figures(shorter)).verdict for each in submissions)
        return decimals if any(verdict != "wrong" for verdict in verdicts) else None

    def _diagnosed(self, submissions: list[Submission], shown: tuple[Response, ...]) -> Mark | None:
        """A wrong mark with its causes, under the first shift that has any."""
        for submission in submissions:
            if findings := diagnose(submission, shown, self._after(submission.response)):
                mark = Mark("wrong", submission)
                mark.findings = tuple(findings)
                return mark
        return None

    def _followed(self, submission: Submission) -> Mark:
        """The latest wrong figures that it goes on from, or the answer whose mistake it repeats."""
        beginning = followed_from(submission)
        assert beginning
        if beginning.wrong:
            return self.marks[beginning.wrong[-1].part]
        diagnosed = (mark for mark in reversed(self.marks.values()) if mark.findings)
        return next(mark for mark in diagnosed if {*mark.findings[0].causes} & {*submission.known})

    def _credited(self, mark: Mark) -> Mark:
        if mark.verdict != "follow_through":
            return mark
        mark.withheld = self._no_follow_through
        if not mark.withheld and not has_work_in_it(mark, self.marks.values()):
            mark.withheld = NO_WORK
        if mark.withheld:
            mark.verdict = "wrong"
        return mark

    def cross_examine(self) -> None:
        """A cause is stated as fact only if it agrees with every answer handed in."""
        for mark in self.marks.values():
            if mark.findings and mark.findings[0].is_sure:
                cause = mark.findings[0].causes
                known = self._found(None)
                others = [
                    submission._replace(known=known)
                    for submission in self._submissions
                    if submission.response is not mark.response
                    and self._reaches(cause, submission.response)
                ]
                if not all(agrees(submission, cause) for submission in others):
                    mark.findings = tuple(each._replace(is_sure=False) for each in mark.findings)

    def _unanswered(self, part: Part) -> Mark:
        key, fault = self._key, self._answers.get(part)
        stage = key.graph[part.stage]
        has_a_shift = stage.marking.shift and stage.name in key.as_set.graph
        truth = floats(key.as_set[stage.name]) if has_a_shift else key.truth(stage.name)
        truth = truth if part.index is None else np.atleast_2d(truth[part.index])
        right = Answer(round_array(decimals(truth), key.solution.digits))
        response = Response(part, stage, right, key.solution.digits)
        shifts = {response: key.usual_shift} if has_a_shift else {}
        mark = Mark("unreadable" if fault else "missing", Submission(key, response, shifts=shifts))
        mark.error = fault.without_option if isinstance(fault, InputError) else ""
        return mark

    def _before(self, response: Response) -> list[Mark]:
        sources = self._key.graph.sources(response.stage.name)
        return [
            mark for part, mark in self.marks.items() if mark.response and part.stage in sources
        ]

    def _after(self, response: Response) -> list[Response]:
        """Those whose values need no shift, since theirs is not known yet."""
        return [
            other
            for other in self._responses.values()
            if response.stage.name in self._key.graph.sources(other.stage.name)
            if not (other.stage.argmax_of or other.stage.marking.shift)
        ]

    def _found(self, for_response: Response | None) -> Causes:
        """The likeliest cause of each wrong stage, or those that reach this answer from another."""
        causes = {
            part.stage: mark.findings[0].causes
            for part, mark in reversed(self.marks.items())
            if mark.findings and not (for_response and part.stage == for_response.stage.name)
        }
        found = dict.fromkeys(mistake for cause in reversed(causes.values()) for mistake in cause)
        return tuple(
            each for each in found if not for_response or self._reaches((each,), for_response)
        )

    def _reaches(self, mistakes: Causes, response: Response) -> bool:
        reach = self._key.graph.with_sources(response.stage.name)
        return any(reach.intersection(each.made) for each in mistakes if not each.is_in_writing)


def _is_rounded(mark: Mark) -> bool:
    response = mark.submission.response
    return bool((response.distance(mark.expected) > 0).any())


def has_work_in_it(mark: Mark, earlier: Iterable[Mark]) -> bool:
    """Zeros and copied inputs have none, and figures that are all alike leave none to do."""
    response, followed = mark.submission.response, mark.followed
    assert followed
    stage = followed.submission.response.stage
    its_stage = [
        each.response for each in earlier if each.response and each.response.stage is stage
    ]
    if followed.withheld or _are_all_alike(its_stage):
        return False
    if response.stage.argmax_of:
        return True
    inputs = (each for each in mark.submission.key.inputs.values() if each.ndim)
    is_copied = any(_is_copied_from(response, each) for each in inputs)
    return bool(response.values.any()) and not is_copied


def _are_all_alike(responses: list[Response]) -> bool:
    """Each sample is worked on its own, so 1 1; 2 2 is no better than 1 1; 1 1."""
    whole = next((response for response in responses if response.part.index is None), None)
    if whole:
        has_rows = whole.stage.has_rows and len(whole.stage.axes) > 1
        rows = whole.values.reshape(whole.stage.shape[0] if has_rows else 1, -1)
    else:
        rows = np.concatenate([response.values for response in responses]).reshape(1, -1)
    unmasked = [row[np.isfinite(row)].tolist() for row in rows]
    return any(len(row) > 1 for row in unmasked) and all(len(set(row)) <= 1 for row in unmasked)


def _is_copied_from(response: Response, given: Array) -> bool:
    """The whole of an input, or a row or a column of it."""
    if response.part.index is not None:
        is_alike = given.shape == response.stage.shape
        return is_alike and bool((response.among(given) == response.values).all())
    rows, size = np.atleast_2d(given), response.values.size
    copies = (
        each.reshape(-1, size) for each in (rows, rows.T) if size in (each.size, each.shape[1])
    )
    return size > 1 and any((each == response.values).all(axis=-1).any() for each in copies)
