"""The verdict on one answer, given the answers before it."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Shift
from softmax_cli.marking import habits as ways
from softmax_cli.marking.allowances import coarse_way, is_a_programs
from softmax_cli.marking.causes import Cause, in_writing
from softmax_cli.marking.diagnosis import Finding
from softmax_cli.marking.marks import Excuse, Mark
from softmax_cli.marking.ranges import Range, centres_of, range_of
from softmax_cli.marking.response import Claim
from softmax_cli.marking.reworking import Amount
from softmax_cli.marking.shift import other_shifts, unlikeliness, usual_shifts
from softmax_cli.marking.submission import Case
from softmax_cli.maths.arithmetic import Array, decimals, leaders
from softmax_cli.ops.dense_backward import TRANSPOSED


def verdict_on_numbers(case: Case) -> Mark:
    claim, truth = case.claim, case.truth()
    if claim.is_rounding_of(truth).all():
        return Mark("correct", case)
    if excuse := _excuse(case.as_if_right()):
        half_a_digit = np.minimum(claim.unit, claim.typed_unit) / 2
        if (claim.distance(truth) <= half_a_digit).all():
            return Mark("correct", case)
        return Mark("rounding", case, excuse)
    return Mark("follow_through" if followed_from(case) else "wrong", case)


def _excuse(case: Case) -> Excuse | None:
    """Why an answer passes, though it is not the truth rounded."""
    claim, problem, truth = case.claim, case.key.problem, case.truth()
    if range_of(case).holds(claim).all():
        if case.passing and claim.is_rounding_of(centres_of(case)).all(axis=-1).any():
            return "own_figures"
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


def followed_from(case: Case) -> Case | None:
    """The case with only the wrong figures, or the mistakes, from which the answer follows."""
    return next((beginning for beginning in _wrong_beginnings(case) if _follows(beginning)), None)


def _wrong_beginnings(case: Case) -> Iterator[Case]:
    """Their wrong figures, the latest of which may be wrong only on the page, or their mistakes."""
    for count in range(len(case.wrong), 0, -1):
        yield case._replace(wrong=case.wrong[:count], known=())
    if case.known:
        yield case._replace(wrong=())


def _follows(case: Case) -> bool:
    is_plain = case.claim.is_rounding_of(case.rows(ways.PLAIN, case.passing)).all()
    return bool(is_plain or range_of(case).holds(case.claim).all())


def under_each_shift(case: Case, shift: Shift) -> list[Case]:
    """The one under which the answer is right or, if it is wrong, the likeliest first."""
    claim = case.claim

    def under(amount: Amount) -> Case:
        return case._replace(shifts={**case.shifts, claim: amount})

    def is_exact(each: Case) -> bool:
        return bool(claim.is_rounding_of(each.truth()).all())

    usual = [under(amount) for amount in usual_shifts(case, shift)]
    for each in usual:
        if is_exact(each):
            return [each]
    others = [(under(amount), is_chosen) for amount, is_chosen in other_shifts(case, shift)]
    for each in usual + [each for each, is_chosen in others if is_chosen]:
        if verdict_on_numbers(each).verdict != "wrong":
            return [each]
    for each, _ in others:
        if is_exact(each):
            return [each]
    return sorted(usual, key=lambda each: unlikeliness(each, shift))


def with_faults_of_writing(mark: Mark) -> Mark:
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
    if mark.verdict != "wrong":
        mark.findings = (Finding((fault,), is_sure=True),)
    mark.verdict, mark.excuse = "wrong", None
    return mark


def verdict_on_prediction(case: Case, before: list[Mark]) -> Mark:
    """A class that is not the likeliest may still be so by the person's own figures."""
    key, claim = case.key, case.claim
    samples, named = np.arange(claim.stage.size)[claim.at], claim.values.astype(int)
    assert claim.stage.picks_among
    winners = leaders(key.solution[claim.stage.picks_among.name])
    wrong = ~winners[samples, named]
    mark = Mark("wrong" if wrong.any() else "correct", case)
    before = [each for each in before if not each.case.claim.stage.picks_among]
    if wrong.any() and before:
        own_scores = _own_scores(case, before).reshape(winners.shape)
        if own_scores.any() and leaders(own_scores)[samples, named][wrong].all():
            followed = next((each for each in reversed(before) if not each.passes), None)
            mark = Mark("follow_through", case) if followed else Mark("rounding", case, "range")
            mark.followed = followed
    last = winners.shape[-1] - 1 - winners[:, ::-1].argmax(axis=-1)
    mark.range = mark.printed_range = Range(
        winners.argmax(axis=-1)[samples], last[samples], claim.places
    )
    mark.wrong = wrong & (not mark.passes)
    return mark


def _own_scores(case: Case, before: list[Mark]) -> Array:
    """What puts the classes in order, as it follows from the person's latest figures."""
    key, claims = case.key, [mark.case.claim for mark in before]
    result = key.graph.result
    later = [each.stage for each in claims if result.name in key.graph.sources(each.stage.name)]
    stage = next((each for each in later if each.axes == result.axes), result)
    whole = Claim(
        Part(stage.name, stage.name), stage, Answer(decimals(key.truth(stage.name))), None
    )
    return case._replace(claim=whole, wrong=()).rows(ways.PLAIN, claims)
