"""The mistakes, and pairs of mistakes, that are worth testing against a wrong answer."""

from itertools import combinations

import numpy as np

from softmax_cli.marking import habits, odds
from softmax_cli.marking.causes import (
    Cause,
    Causes,
    can_both_be_made,
    known_causes,
    slips,
)
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import bound_of
from softmax_cli.marking.submission import Submission

# Past this many pairs, some would fit by chance, and trying them would be slow.
_MOST_PAIRS = 20_000
# Past this many weights, slips are looked for in one output only.
_MOST_SLIPS = 1000


def usual_habits(submission: Submission) -> habits.Habits:
    """The habits of rounding with which each suspected mistake is worked."""
    return habits.usual(
        submission.key.steps_to(submission.response.stage.name), submission.response.decimals
    )


def single_mistakes(submission: Submission, *, with_slips: bool) -> tuple[Causes, ...]:
    """Each mistake that could reach the answer. There are none if they would take too long."""
    key, name = submission.key, submission.response.stage.name
    causes = key.once(_known, name)
    if with_slips:
        causes = causes + _slips(submission)
    is_affordable = len(causes) * len(usual_habits(submission)) <= key.budget(name)
    return tuple((cause,) for cause in causes) if is_affordable else ()


def _known(key: AnswerKey, name: str) -> list[Cause]:
    return list(known_causes(key.graph, name))


def _slips(submission: Submission) -> list[Cause]:
    """A large layer has too many, so only those of the output that stands out are tried."""
    key, response = submission.key, submission.response
    rows, columns = key.graph.result.axes
    inputs = [stage for stage in key.graph.leading_to(response.stage.name) if stage.is_given]
    weights = rows.size * sum(stage.size for stage in inputs if rows not in stage.axes)
    if weights <= _MOST_SLIPS:
        return key.once(_slips_in, response.stage.name, None)
    if response.values.size == columns.size and weights <= _MOST_SLIPS * columns.size:
        return key.once(_slips_in, response.stage.name, _output_that_stands_out(submission))
    return []


def _slips_in(key: AnswerKey, name: str, output: int | None) -> list[Cause]:
    return list(slips(key.graph, name, output))


def _output_that_stands_out(submission: Submission) -> int:
    given, truth = submission.response.values, submission.truth()
    errors = np.log(given / truth) if (truth > 0).all() and (given >= 0).all() else given - truth
    errors = errors - np.median(errors[np.isfinite(errors)].tolist() or 0)
    return int(np.abs(np.nan_to_num(errors, posinf=0, neginf=0)).argmax())


def pairs_of_mistakes(
    submission: Submission, possible: list[Cause], telling: set[Cause]
) -> tuple[Causes, ...]:
    """Those that come anywhere near the answer with no rounding, which is quick to find."""
    key, response = submission.key, submission.response
    if len(possible) ** 2 > 2 * min(_MOST_PAIRS, key.budget(response.stage.name) // 20):
        return ()
    pairs = [
        (one, other)
        for one, other in combinations(possible, 2)
        if (one in telling or other in telling) and can_both_be_made(one, other)
    ]
    sets = tuple(submission.known + pair for pair in pairs)
    rows = (
        key.rows(response, habits.EITHER_SHIFT, submission.shown_work(), sets)
        if sets
        else np.zeros((0, 1, 1))
    )
    reach = odds.REACH * odds.last_digit(response) + bound_of(response.values)
    is_near = (response.distance(rows) <= reach).all(axis=-1).any(axis=-1)
    return tuple(pairs[n] for n in np.flatnonzero(is_near).tolist())
