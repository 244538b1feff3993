"""One person's answers, marked part by part."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import islice, product

import numpy as np

from softmax_cli.core.mistake import Convention
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Shift
from softmax_cli.errors import InputError
from softmax_cli.marking import ways
from softmax_cli.marking.allowances import coarse_way, is_a_programs
from softmax_cli.marking.case import Case
from softmax_cli.marking.causes import Cause, Causes, in_writing
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.diagnosis import Finding, diagnose
from softmax_cli.marking.evidence import agrees
from softmax_cli.marking.follow_through import has_work_in_it
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.marks import Excuse, Mark, MarkedPaper
from softmax_cli.marking.own_start import is_varied, shows_own_numbers
from softmax_cli.marking.ranges import Range, range_of
from softmax_cli.marking.shift import other_shifts, unlikeliness, usual_shifts
from softmax_cli.marking.trial import MAX_SHIFT, Amount
from softmax_cli.maths.arithmetic import calculating, decimals, leaders
from softmax_cli.maths.rounding import round_array
from softmax_cli.ops.dense_backward import TRANSPOSED


def mark(
    key: AnswerKey, answers: Mapping[Part, Answer | InputError], asked: Collection[Part] = ()
) -> MarkedPaper:
    """What the problem asks for must be answered. Where it does not say, `asked` must."""
    points = dict(key.problem.ask) or dict.fromkeys([*asked, *answers], Decimal(1))
    answers = {**_entries_asked(answers, points), **answers}
    with calculating():
        paper = _Paper(key, answers)
        for part in key.graph.in_order({*answers, *points, *asked}):
            paper.mark(part)
        paper.cross_examine()
        has_own_start = paper.has_own_start()
    shift = next(reversed(paper.shifts.values()), MAX_SHIFT)
    return MarkedPaper(key, paper.marks, points, shift, has_own_start)


def is_right_under(convention: Convention, marking: MarkedPaper, part: Part) -> bool:
    """Whether, on the same paper, it would be no slip in a course that has this convention."""
    try:
        theirs = AnswerKey(convention.applied_to(replace(marking.key.problem, ask={}, vary=())))
    except InputError:
        return False

    def as_they_read(claim: Claim) -> Answer:
        if claim.part.place is not None:
            return claim.answer
        as_typed = claim.stage.laid_out(claim.answer.values.reshape(claim.stage.shape))
        return claim.answer._replace(values=theirs.graph[claim.part.stage].taken_in(as_typed))

    answers = {its: as_they_read(each.claim) for its, each in marking.marks.items() if each.claim}
    return mark(theirs, answers).marks[part].verdict != "wrong"


def _entries_asked(
    answers: Mapping[Part, Answer | InputError], asked: Collection[Part]
) -> dict[Part, Answer]:
    """A whole stage answers any row or entry of it, and a row any of its entries."""
    found = {}
    for part, (wider, answer) in product(asked, answers.items()):
        start, place = wider.place or (), part.place or ()
        is_inside = wider.stage == part.stage and place[: len(start)] == start and place != start
        if is_inside and isinstance(answer, Answer):
            values = answer.values[0] if wider.is_row else answer.values
            found[part] = answer._replace(values=np.atleast_2d(values[place[len(start) :]]))
    return found


class _Paper:
    """One person's paper, part of the way through being marked."""

    def __init__(self, key: AnswerKey, answers: Mapping[Part, Answer | InputError]) -> None:
        self._key, self._answers = key, answers
        self._claims = {
            part: key.claim(part, answer)
            for part in key.graph.in_order(answers)
            if isinstance(answer := answers[part], Answer)
        }
        self.marks: dict[Part, Mark] = {}
        self.shifts: dict[Claim, Amount] = {}
        self._cases: list[Case] = []
        self._has_own_start = None if key.problem.vary else True

    def mark(self, part: Part) -> None:
        if part not in self._claims:
            self.marks[part] = self._unanswered(part)
            return
        claim = self._claims[part]
        before = self._before(claim)
        case = Case(
            self._key,
            claim,
            passing=tuple(mark.case.claim for mark in before if mark.passes and _is_rounded(mark)),
            wrong=tuple(mark.case.claim for mark in before if not mark.passes),
            shifts=dict(self.shifts),
            known=self._found(claim),
        )
        if claim.stage.picks_among:
            answered = [mark for mark in self.marks.values() if mark.claim]
            self.marks[part] = self._credited(_prediction(case, answered))
            return
        cases = (
            _under_each_shift(case, claim.stage.marking.shift)
            if claim.stage.marking.shift
            else [case]
        )
        case, shown = cases[0], tuple(each.case.claim for each in before)
        mark = _numbers(case)
        if mark.verdict == "follow_through":
            mark.followed = self._followed(case)
        for each in cases if mark.verdict == "wrong" else ():
            if findings := diagnose(each, shown, self._after(claim)):
                case, mark = each, Mark("wrong", each)
                mark.findings = tuple(findings)
                break
        mark.shown, self.shifts = shown, dict(case.shifts)
        self.marks[part] = self._credited(_as_written(mark))
        self._cases.append(case)

    def _followed(self, case: Case) -> Mark:
        """The latest wrong figures that it goes on from, or the answer whose mistake it repeats."""
        beginning = next(filter(_follows, _wrong_beginnings(case)))
        if beginning.wrong:
            return self.marks[beginning.wrong[-1].part]
        diagnosed = (mark for mark in reversed(self.marks.values()) if mark.findings)
        return next(mark for mark in diagnosed if {*mark.findings[0].causes} & {*case.known})

    def _credited(self, mark: Mark) -> Mark:
        if mark.verdict != "follow_through":
            return mark
        assert mark.followed
        if not has_work_in_it(mark, self.marks.values()):
            mark.verdict, mark.withheld = "wrong", "no work"
        elif is_varied(mark.followed) and not self.has_own_start():
            mark.verdict, mark.withheld = "wrong", "other numbers"
        return mark

    def has_own_start(self) -> bool:
        """Decided once, from the answers so far, since a later one may be right by chance."""
        if self._has_own_start is None:
            self._has_own_start = any(map(shows_own_numbers, self.marks.values()))
        return self._has_own_start

    def cross_examine(self) -> None:
        """A cause is stated as fact only if it agrees with every answer handed in."""
        for mark in self.marks.values():
            if mark.findings and mark.findings[0].is_sure:
                cause = mark.findings[0].causes
                others = (
                    c
                    for c in self._cases
                    if c.claim is not mark.claim and self._reaches(cause, c.claim)
                )
                if not all(
                    agrees(case._replace(known=self._found(None)), cause) for case in others
                ):
                    mark.findings = tuple(each._replace(is_sure=False) for each in mark.findings)

    def _unanswered(self, part: Part) -> Mark:
        key, fault = self._key, self._answers.get(part)
        truth = key.truth(part.stage)
        truth = truth if part.place is None else np.atleast_2d(truth[part.place])
        right = Answer(round_array(decimals(truth), key.solution.digits))
        claim = Claim(part, key.graph[part.stage], right, key.solution.digits)
        mark = Mark("unreadable" if fault else "missing", Case(key, claim))
        mark.error = fault.without_option if isinstance(fault, InputError) else ""
        return mark

    def _before(self, claim: Claim) -> list[Mark]:
        sources = self._key.graph.sources(claim.stage.name)
        return [mark for part, mark in self.marks.items() if mark.claim and part.stage in sources]

    def _after(self, claim: Claim) -> list[Claim]:
        """Those whose values need no shift, since theirs is not known yet."""
        return [
            other
            for other in self._claims.values()
            if claim.stage.name in self._key.graph.sources(other.stage.name)
            if not (other.stage.picks_among or other.stage.marking.shift)
        ]

    def _found(self, for_claim: Claim | None) -> Causes:
        """The likeliest cause of each wrong stage, or those that reach this claim from another."""
        causes = {
            part.stage: mark.findings[0].causes
            for part, mark in reversed(self.marks.items())
            if mark.findings and not (for_claim and part.stage == for_claim.stage.name)
        }
        found = dict.fromkeys(mistake for cause in reversed(causes.values()) for mistake in cause)
        return tuple(each for each in found if not for_claim or self._reaches((each,), for_claim))

    def _reaches(self, mistakes: Causes, claim: Claim) -> bool:
        reach = {claim.stage.name, *self._key.graph.sources(claim.stage.name)}
        return any(reach.intersection(each.made) for each in mistakes if not each.is_in_writing)


def _is_rounded(mark: Mark) -> bool:
    claim = mark.case.claim
    return bool((claim.distance(mark.expected) > 0).any())


def _numbers(case: Case) -> Mark:
    claim, right = case.claim, case.as_if_right()
    if claim.is_rounding_of(case.truth()).all():
        return Mark("correct", case)
    if excuse := _excuse(right):
        is_correct = (
            claim.distance(case.truth()) <= np.minimum(claim.unit, claim.typed_unit) / 2
        ).all()
        return Mark("correct", case) if is_correct else Mark("rounding", case, excuse)
    follows = any(map(_follows, _wrong_beginnings(case)))
    return Mark("follow_through" if follows else "wrong", case)


def _excuse(case: Case) -> Excuse | None:
    claim, problem, truth = case.claim, case.key.problem, case.truth()
    if range_of(case).holds(claim).all():
        is_cut = (claim.is_rounding_of(truth) | claim.is_cut_from(truth)).all()
        return "cut_off" if is_cut else "range"
    for stage in case.key.graph.leading_to(claim.stage.name):
        if stage.marking.also_right:
            theirs = np.array(case.key.truth(claim.stage.name), order="C")
            claim.among(theirs)[...] = claim.values
            other_way = Cause({stage.name: stage.marking.also_right(theirs)})
            if range_of(case._replace(known=(other_way,))).holds(claim).all():
                return other_way
    if not claim.is_within_bound(truth).all():
        return None
    if is_a_programs(case):
        return "program"
    return coarse_way(case) if problem.digits is None and problem.tolerance is None else None


def _wrong_beginnings(case: Case) -> Iterator[Case]:
    """Their wrong figures, the latest of which may be wrong only on the page, or their mistakes."""
    for count in range(len(case.wrong), 0, -1):
        yield case._replace(wrong=case.wrong[:count], known=())
    if case.known:
        yield case._replace(wrong=())


def _follows(case: Case) -> bool:
    is_plain = case.claim.is_rounding_of(case.rows(ways.PLAIN, case.passing)).all()
    return bool(is_plain or range_of(case).holds(case.claim).all())


def _under_each_shift(case: Case, shift: Shift) -> list[Case]:
    """The one under which the answer is right or, if it is wrong, the likeliest first."""
    claim = case.claim

    def under(amount: Amount) -> Case:
        return case._replace(shifts={**case.shifts, claim: amount})

    def is_exact(each: Case) -> bool:
        return bool(claim.is_rounding_of(each.truth()).all())

    def fitting() -> Iterator[Case]:
        yield from filter(is_exact, usual)
        others = [(under(amount), is_chosen) for amount, is_chosen in other_shifts(case, shift)]
        chosen = [*usual, *(each for each, is_chosen in others if is_chosen)]
        yield from (each for each in chosen if _numbers(each).verdict != "wrong")
        yield from (each for each, _ in others if is_exact(each))

    usual = [*map(under, usual_shifts(case, shift))]
    return [*islice(fitting(), 1)] or sorted(usual, key=lambda each: unlikeliness(each, shift))


def _as_written(mark: Mark) -> Mark:
    """A wrong unit or a transposed matrix is wrong, whatever its numbers."""
    answer, stage = mark.case.claim.answer, mark.case.claim.stage
    if answer.unit not in ("", stage.marking.unit):
        done = f"the logarithm is to another base, which gives {answer.unit}"
        fault = in_writing(
            stage, "wrong_log_base", done, f"This problem is in {stage.marking.unit}."
        )
    elif answer.is_transposed:
        (mistake,) = (each for each in stage.mistakes if each.id == TRANSPOSED)
        fault = Cause({stage.name: mistake}, is_in_writing=True)
    else:
        return mark
    mark.findings = mark.findings if mark.verdict == "wrong" else (Finding((fault,), True),)
    mark.verdict, mark.excuse = "wrong", None
    return mark


def _prediction(case: Case, before: list[Mark]) -> Mark:
    """A class that is not the likeliest may still be so by the person's own figures."""
    key, claim = case.key, case.claim
    samples, named = np.arange(claim.stage.size)[claim.at], claim.values.astype(int)
    assert claim.stage.picks_among
    winners = leaders(key.solution[claim.stage.picks_among.name])
    wrong = ~winners[samples, named]
    mark = Mark("wrong" if wrong.any() else "correct", case)
    before = [each for each in before if not each.case.claim.stage.picks_among]
    if wrong.any() and before:
        # Their own latest figures for every class put the classes in order.
        claims, result = [each.case.claim for each in before], key.graph.result
        later = [each.stage for each in claims if result.name in key.graph.sources(each.stage.name)]
        stage = next((each for each in later if each.axes == result.axes), result)
        scores = Claim(
            Part(stage.name, stage.name), stage, Answer(decimals(key.truth(stage.name))), None
        )
        own = case._replace(claim=scores, wrong=()).rows(ways.PLAIN, claims).reshape(winners.shape)
        if leaders(own)[samples, named][wrong].all() and own.any():
            followed = next((each for each in reversed(before) if not each.passes), None)
            mark = Mark("follow_through", case) if followed else Mark("rounding", case, "range")
            mark.followed = followed
    last = winners.shape[-1] - 1 - winners[:, ::-1].argmax(axis=-1)
    mark.range = mark.printed_range = Range(
        winners.argmax(axis=-1)[samples], last[samples], claim.places
    )
    mark.wrong = wrong & (not mark.passes)
    return mark
