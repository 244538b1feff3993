"""The verdict on one answer, given the answers before it."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.problem import Answer
from softmax_cli.core.stage import Shift
from softmax_cli.marking import habits
from softmax_cli.marking.causes import Cause, in_writing
from softmax_cli.marking.diagnosis import Finding, look_alike
from softmax_cli.marking.habits import PLAIN
from softmax_cli.marking.key import Submission
from softmax_cli.marking.marks import Excuse, Mark
from softmax_cli.marking.ranges import (
    Range,
    coarse_habit,
    expected_from_shown_work,
    is_a_programs,
    range_of,
)
from softmax_cli.marking.response import BOUND, Response
from softmax_cli.marking.simulation import MAX_SHIFT, NO_SHIFT, Amount
from softmax_cli.maths.arithmetic import Array, decimals, leaders, row_max, row_sum
from softmax_cli.ops.dense import TRANSPOSED

# A shift that merely fits, and is this near a usual one, is that one with a slip.
_DISTINCT = 0.05


def verdict_on_numbers(submission: Submission) -> Mark:
    response, truth = submission.response, submission.truth()
    if response.is_rounding_of(truth).all():
        return Mark("correct", submission)
    if excuse := _excuse(submission.as_if_right()):
        half_a_digit = np.minimum(response.unit, response.typed_unit) / 2
        if (response.distance(truth) <= half_a_digit).all():
            return Mark("correct", submission)
        return Mark("rounding", submission, excuse)
    return Mark("follow_through" if followed_from(submission) else "wrong", submission)


def _excuse(submission: Submission) -> Excuse | None:
    """Why an answer passes, though it is not the truth rounded."""
    response, problem, truth = submission.response, submission.key.problem, submission.truth()
    if range_of(submission).holds(response).all():
        if (
            submission.passing
            and response.is_rounding_of(expected_from_shown_work(submission)).all(axis=-1).any()
        ):
            return "own_figures"
        is_cut = (response.is_rounding_of(truth) | response.is_cut_from(truth)).all()
        return "cut_off" if is_cut else "range"
    for stage in submission.key.graph.leading_to(response.stage.name):
        if stage.marking.also_right:
            theirs = np.array(submission.key.truth(response.stage.name), order="C")
            response.among(theirs)[...] = response.values
            other_way = Cause({stage.name: stage.marking.also_right(theirs)})
            if range_of(submission._replace(known=(other_way,))).holds(response).all():
                return other_way
    if not response.is_within_bound(truth).all():
        return None
    if is_a_programs(submission):
        return "program"
    if problem.digits is not None or problem.tolerance is not None or response.has_an_exact_formula:
        return None
    habit = coarse_habit(submission)
    return None if not habit or look_alike(submission, submission.passing) else habit


def followed_from(submission: Submission) -> Submission | None:
    """With only the wrong figures, or the mistakes, from which the answer follows."""
    return next(filter(_follows, _wrong_beginnings(submission)), None)


def _wrong_beginnings(submission: Submission) -> Iterator[Submission]:
    """Their wrong figures, the latest of which may be wrong only on the page, or their mistakes."""
    for count in range(len(submission.wrong), 0, -1):
        yield submission._replace(wrong=submission.wrong[:count], known=())
    if submission.known:
        yield submission._replace(wrong=())


def _follows(submission: Submission) -> bool:
    plain = submission.rows(habits.PLAIN, submission.passing)
    is_plain = submission.response.is_rounding_of(plain).all()
    return bool(is_plain or range_of(submission).holds(submission.response).all())


def under_each_shift(submission: Submission, shift: Shift) -> list[Submission]:
    """The one under which the answer is right or, if it is wrong, the likeliest first."""
    response = submission.response

    def under(amount: Amount) -> Submission:
        return submission._replace(shifts={**submission.shifts, response: amount})

    def is_right(each: Submission) -> bool:
        return bool(response.is_rounding_of(each.truth()).all())

    usual = [under(amount) for amount in usual_shifts(submission, shift)]
    for each in usual:
        if is_right(each):
            return [each]
    others = [(under(amount), is_chosen) for amount, is_chosen in other_shifts(submission, shift)]
    for each in usual + [each for each, is_chosen in others if is_chosen]:
        if verdict_on_numbers(each).verdict != "wrong":
            return [each]
    for each, _ in others:
        if is_right(each):
            return [each]
    return sorted(usual, key=lambda each: unlikeliness(each, shift))


def with_faults_of_writing(mark: Mark) -> Mark:
    """A wrong unit or a transposed matrix is wrong, whatever its numbers."""
    answer, stage = mark.submission.response.answer, mark.submission.response.stage
    # A person's own loss may take natural logarithms, whatever the problem's base.
    if answer.unit not in ("", stage.marking.unit, "nats" if stage.user_formula else ""):
        done = f"the logarithm is to another base, which gives {answer.unit}"
        instead = f"This problem is in {stage.marking.unit}."
        fault = in_writing(stage, "wrong_log_base", done, instead)
    elif answer.is_transposed:
        (mistake,) = (each for each in stage.mistakes if each.id == TRANSPOSED)
        fault = Cause({stage.name: mistake}, is_in_writing=True)
    else:
        return mark
    if mark.verdict != "wrong":
        mark.findings = (Finding((fault,), is_sure=True),)
    mark.verdict, mark.excuse = "wrong", None
    return mark


def verdict_on_prediction(submission: Submission, before: list[Mark]) -> Mark:
    """A class that is not the likeliest may still be so by the person's own figures."""
    key, response = submission.key, submission.response
    samples, named = np.arange(response.stage.size)[response.at], response.values.astype(int)
    assert response.stage.argmax_of
    winners = leaders(key.solution[response.stage.argmax_of.name])
    wrong = ~winners[samples, named]
    mark = Mark("wrong" if wrong.any() else "correct", submission)
    before = [each for each in before if not each.submission.response.stage.argmax_of]
    if wrong.any() and before:
        own_scores = _own_scores(submission, before).reshape(winners.shape)
        if own_scores.any() and leaders(own_scores)[samples, named][wrong].all():
            followed = next((each for each in reversed(before) if not each.passes), None)
            if followed:
                mark = Mark("follow_through", submission)
            else:
                mark = Mark("rounding", submission, "range")
            mark.followed = followed
    last = winners.shape[-1] - 1 - winners[:, ::-1].argmax(axis=-1)
    first = winners.argmax(axis=-1)
    mark.range = mark.printed_range = Range(first[samples], last[samples], response.places)
    mark.wrong = wrong & (not mark.passes)
    return mark


def _own_scores(submission: Submission, before: list[Mark]) -> Array:
    """What puts the classes in order, as it follows from the person's latest figures."""
    key, responses = submission.key, [mark.submission.response for mark in before]
    result = key.graph.result
    later = [each.stage for each in responses if result.name in key.graph.sources(each.stage.name)]
    stage = next((each for each in later if each.axes == result.axes), result)
    truth = Answer(decimals(key.truth(stage.name)))
    whole = Response(stage.as_part, stage, truth, None)
    return submission._replace(response=whole, wrong=()).rows(habits.PLAIN, responses)


def usual_shifts(submission: Submission, shift: Shift) -> list[Amount]:
    """An entry must go with the others of its stage, and a sum with what it adds up."""
    stage = submission.response.stage
    settling = [stage.name] if shift.to_shifted else [stage.name, *stage.needs]
    settled = [
        amount for response, amount in submission.shifts.items() if response.stage.name in settling
    ]
    if settled:
        return [settled[-1]]
    shifts = [*submission.shifts.values(), submission.key.usual_shift, MAX_SHIFT, NO_SHIFT]
    return list(dict.fromkeys(shifts))


def other_shifts(submission: Submission, shift: Shift) -> Iterator[tuple[Amount, bool]]:
    """For a whole stage that shows its own: each with whether it is one that people choose."""
    key, response = submission.key, submission.response
    if response.part.index is not None or shift.to_shifted is None:
        return
    scores = key.truth(shift.scores.name)
    shifted = shift.to_shifted(response.values.reshape(scores.shape))
    # Some shift rounds any exponentials to 0.1 0 0, so they must still give the right p.
    exps = np.exp(shifted - row_max(shifted))
    if not (abs(exps / row_sum(exps) - key.truth(key.graph.result.name)) <= BOUND).all():
        return
    # The middle of the shifts that every entry allows.
    highest = shift.to_shifted((response.figures + response.unit / 2).reshape(scores.shape))
    lowest = shift.to_shifted((response.figures - response.unit / 2).reshape(scores.shape))
    least = np.fmax.reduce(scores - highest, axis=-1)
    most = np.fmin.reduce(scores - lowest, axis=-1)
    fitted = (least + most) / 2
    unmasked = np.where(np.isfinite(scores), scores, np.nan)
    least, mean = np.nanmin(unmasked, -1), np.nanmean(unmasked, -1)
    chosen = least, mean, scores[:, 0], scores[:, -1], fitted.round()
    yield from ((tuple(amounts.tolist()), True) for amounts in chosen if np.isfinite(amounts).all())
    if all((abs(fitted - usual) > _DISTINCT).any() for usual in (0, scores.max(axis=-1))):
        yield tuple(fitted.tolist()), False


def unlikeliness(submission: Submission, shift: Shift) -> tuple[bool, bool, float]:
    """Of the student's shift, for an answer that is wrong under it."""
    response, (simulated,) = submission.response, submission.rows(PLAIN)
    is_at_odds = False
    if shift.to_shifted and response.part.index is None:
        # After the max shift the largest shifted logit is 0, whatever else went wrong.
        looks_shifted = shift.is_taken_here or shift.to_shifted(response.values.max()) == 0
        is_at_odds = looks_shifted != (submission.shifts[response] == MAX_SHIFT)
    # Only a problem that does without the shift says how its answers are meant.
    is_off_route = submission.key.usual_shift == NO_SHIFT != submission.shifts[response]
    return bool(is_at_odds), is_off_route, float(np.median(response.distance(simulated)))
