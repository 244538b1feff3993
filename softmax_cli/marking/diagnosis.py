"""Which known mistakes clearly beat an unexplained slip as the cause of a wrong answer."""

from collections import defaultdict
from collections.abc import Sequence
from math import factorial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.stage import Mistake, Stage
from softmax_cli.marking import evidence, habits
from softmax_cli.marking.causes import Cause, Causes, in_writing
from softmax_cli.marking.evidence import (
    Evidence,
    evidence_for,
    is_guess,
    likelihood_ratios,
    pairs_of_mistakes,
    single_mistakes,
)
from softmax_cli.marking.key import AnswerKey, Submission
from softmax_cli.marking.ranges import COARSE_DIGITS, coarse_habit
from softmax_cli.marking.response import Response
from softmax_cli.marking.simulation import ShownWork
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.variable import Axis
from softmax_cli.text import counted, plural

# A student cannot follow up more causes than this.
_MOST_LISTED = 2
# A short answer that is further than this from the truth is wrong, and not merely short.
_SHORT_BY = 0.05
# A step this small does not show at 2 decimals.
_ROUNDED_AWAY = 0.01
# Whoever loses the order of many classes muddles about this many of them.
_MUDDLED = 4
# For each cause, its odds against a slip of no known kind.
Odds: TypeAlias = dict[Causes, float]
# Of stages with the same values, the one to name is the one that people are likeliest to mean.
_LIKELIEST_FIRST = ("question", "quiz", "tables", "json", "on request")


class Finding(NamedTuple):
    """A mistake, or two that fit only together."""

    causes: Causes
    is_sure: bool


def diagnose(
    submission: Submission, shown: Sequence[Response], later: Sequence[Response]
) -> list[Finding]:
    """Likeliest first. `shown` are the answers that it is worked from, and `later` from it.

    The searches run from the quickest to the slowest, and stop once a cause is sure.
    """
    suspects = single_mistakes(submission, with_slips=True)
    if not suspects:
        return []
    singles = evidence_for(submission, shown, suspects)
    if not singles.is_copied and (too_short := _too_short(submission, singles.right)):
        return [too_short]

    found = singles.odds_given_the_answer(singles.ratios) | _in_another_order(submission, singles)
    findings = _ranked(found)
    if _may_be_rounded_away(submission.response, singles.right):
        return [finding._replace(is_sure=False) for finding in findings]
    if findings and findings[0].is_sure:
        return findings

    is_explained = findings and not all(map(is_guess, singles.exact))
    if not is_explained and (mix_up := _another_stage(submission, singles)):
        found |= mix_up
        findings = _ranked(found)
        if findings and findings[0].causes in mix_up:
            return findings

    found |= _rounded_too_early(submission)
    ratios = singles.ratios | _two_at_once(submission, shown, singles)
    found |= singles.odds_given_the_answer(_with_later_evidence(ratios, submission, later))
    return _ranked(found)


def look_alike(submission: Submission, shown: Sequence[Response]) -> Cause | None:
    """A mistake that gives exactly these figures, though rounding may have given them too."""
    suspects = single_mistakes(submission, with_slips=False)
    if not suspects:
        return None
    test = evidence_for(submission._replace(passing=()), shown, suspects)
    return next((causes[0] for causes in test.exact if not is_guess(causes)), None)


def _too_short(submission: Submission, right: Array) -> Finding | None:
    """An answer that is right but for its length. If zeros fill it out, that is not sure."""
    response, unrounded = submission.response, right[habits.UNROUNDED]

    def is_right_to(unit: Array) -> bool:
        reach = np.minimum(unit / 2, _SHORT_BY * np.maximum(np.abs(response.values), 1))
        is_near = (response.distance(unrounded) <= reach) | response.is_rounding_of(unrounded)
        return bool((unit > response.unit).any() and is_near.all(axis=-1).any())

    if is_right_to(response.typed_unit):
        return _over_rounded(submission, "Keep 2 decimals at the least; 3 are safer.", is_sure=True)
    # 0.560 0.320 0.120 were rounded to two decimals, whatever they show.
    places = next((n for n in range(4) if (response.values.round(n) == response.values).all()), 0)
    unit = np.maximum(response.typed_unit, 10.0**-places)
    if places and response.values.size > 1 and is_right_to(unit):
        advice = "Trailing zeros count: write only the digits that you worked out."
        return _over_rounded(submission, advice, is_sure=False)
    return None


def _over_rounded(submission: Submission, advice: str, *, is_sure: bool) -> Finding:
    if (digits := submission.key.problem.digits) is not None:
        advice = f"The question asks for {counted(digits, 'decimal')}."
    cause = in_writing(submission.response.stage, "over_rounded", "too few digits are kept", advice)
    return Finding((cause,), is_sure)


def _may_be_rounded_away(response: Response, right: Array) -> bool:
    """Whether rounding alone may have taken away a step of descent."""
    return response.is_held_to_more and bool((response.distance(right) <= _ROUNDED_AWAY).all())


def _in_another_order(submission: Submission, singles: Evidence) -> Odds:
    columns = submission.key.graph.result.axes[1]
    done = f"the {plural(columns.noun)} are in another order"
    instead = "Keep the order of the problem."
    cause = in_writing(submission.response.stage, "classes_reordered", done, instead)
    likelihood = _reordered(submission.response, columns, singles.right)
    ratio = likelihood / singles.likelihood_of_no_mistake()
    return {(cause,): evidence.MISTAKE * ratio}


def _reordered(response: Response, columns: Axis, right: Array) -> float:
    """The likelihood that someone who muddles the classes gives these figures."""
    stage = response.stage
    if stage.axes[-1:] != (columns,) or response.part.index or columns.size == 1:
        return 0.0
    # The first row shows the order, which the others must share.
    rows, given = right.reshape(len(right), -1, stage.shape[-1]), response.values[: stage.shape[-1]]
    order = rows[0, 0].argsort()[given.argsort().argsort()]
    in_their_order = rows[..., order].reshape(right.shape)
    differs = evidence.tells_apart(response, in_their_order, right)
    fits = evidence.likelihood(response, in_their_order) * differs
    return float(fits.mean()) / (factorial(min(stage.shape[-1], _MUDDLED)) - 1)


def _another_stage(submission: Submission, singles: Evidence) -> Odds:
    mix_up = other_stage(submission, singles.right)
    if not mix_up:
        return {}
    cause, likelihood = mix_up
    odds = evidence.WRONG_STAGE * likelihood / singles.likelihood_of_no_mistake()
    return {(cause,): odds / singles.for_guessing}


def _rounded_too_early(submission: Submission) -> Odds:
    if not coarse_habit(submission, (*COARSE_DIGITS, 1)):
        return {}
    done, instead = "an earlier figure is rounded too far", "Keep more digits until the last step."
    cause = in_writing(submission.response.stage, "rounded_too_early", done, instead)
    return {(cause,): evidence.MAY_BE}


def _two_at_once(
    submission: Submission, shown: Sequence[Response], singles: Evidence
) -> dict[Causes, float]:
    """The likelihood ratio of each pair that fits."""
    possible = [causes[0] for causes in singles.possible if not is_guess(causes)]
    pairs = pairs_of_mistakes(submission, possible, {causes[0] for causes in singles.telling})
    ratios = likelihood_ratios(submission, shown, pairs)
    return {pair: evidence.BOTH * ratio for pair, ratio in ratios.items()}


def _with_later_evidence(
    ratios: dict[Causes, float], submission: Submission, later: Sequence[Response]
) -> dict[Causes, float]:
    """The best that any of their figures gives, so that sending more never loses a diagnosis."""
    best = dict(ratios)
    for response in later:
        for size, weight in ((1, 1.0), (2, evidence.BOTH)):
            fitting = tuple(causes for causes in ratios if len(causes) == size)
            found = likelihood_ratios(submission._replace(response=response), (), fitting)
            for causes, ratio in found.items():
                best[causes] = max(best[causes], ratio * weight)
    return best


def _ranked(found: Odds) -> list[Finding]:
    """The forms of a mistake add up, and the likeliest of them speaks for all."""
    groups: dict[frozenset[tuple[str, Any]], list[Causes]] = defaultdict(list)
    for each in sorted(found, key=found.__getitem__, reverse=True):
        groups[frozenset((cause.id, cause.first.done) for cause in each)].append(each)
    totals = {group[0]: sum(map(found.__getitem__, group)) for group in groups.values()}
    # To two figures, so that near ties keep their order on every machine.
    order = sorted(totals, key=lambda each: -float(f"{totals[each]:.2g}"))
    if not order or totals[order[0]] < evidence.MAY_BE:
        return []
    listed = [each for each in order if totals[each] >= evidence.ALSO_RAN * totals[order[0]]]
    # Two mistakes at once are hard to take in, so only the best pair is told.
    best_pair = next((each for each in listed if len(each) > 1), None)
    listed = [each for each in listed if len(each) == 1 or each is best_pair]
    ids = {cause.id for each in listed for cause in each}
    is_sure = len(ids) == 1 and len(listed[0]) == 1 and totals[order[0]] >= evidence.SURE
    return [Finding(each, is_sure) for each in listed[:_MOST_LISTED]]


def other_stage(submission: Submission, right: Array) -> tuple[Cause, float] | None:
    """The one that fits best, with the likelihood that whoever mixes up stages types this.

    `right` has the rows of the stage that was asked for.
    """
    response = submission.response
    others = _stages_of_its_shape(submission.key, response.stage)
    likelihoods = {}
    for stage in others:
        (simulated,) = submission.key.passes([stage.name], habits.EITHER_SHIFT, ShownWork(), ((),))
        rows = response.among(simulated[0])
        fits = evidence.likelihood(response, rows) * evidence.tells_apart(response, rows, right[0])
        likelihoods[stage] = float(fits.max()) / len(others)
    best = max(likelihoods, key=likelihoods.__getitem__, default=None)
    if best is None or not likelihoods[best] or not response.values.any():
        return None
    mistake = Mistake("wrong_stage", best[best.subscripts])
    cause = Cause({response.stage.name: mistake}, is_in_writing=True, taken_for=best)
    return cause, likelihoods[best]


def _stages_of_its_shape(key: AnswerKey, asked: Stage) -> list[Stage]:
    stages = [
        stage
        for stage in key.graph
        if stage.is_listed and stage is not asked and not stage.argmax_of
        if stage.shape == asked.shape and key.budget(stage.name) >= len(habits.EITHER_SHIFT)
    ]
    return sorted(stages, key=lambda stage: _LIKELIEST_FIRST.index(stage.visibility))
