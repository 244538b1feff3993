"""Any common shift of the scores is right. These are the ones that an answer may have."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.stage import Shift
from softmax_cli.marking.habits import PLAIN
from softmax_cli.marking.response import BOUND
from softmax_cli.marking.simulation import MAX_SHIFT, NO_SHIFT, Amount
from softmax_cli.marking.submission import Submission
from softmax_cli.maths.arithmetic import row_max, row_sum

# A shift that merely fits, and is this near a usual one, is that one with a slip.
_DISTINCT = 0.05


def usual_shifts(submission: Submission, shift: Shift) -> list[Amount]:
    """An entry must go with the others of its stage, and a sum with what it adds up."""
    stage = submission.response.stage
    settling = [stage.name] if shift.to_shifted else [stage.name, *stage.needs]
    settled = [
        amount for response, amount in submission.shifts.items() if response.stage.name in settling
    ]
    if settled:
        return [settled[-1]]
    return list(
        dict.fromkeys(
            [*submission.shifts.values(), submission.key.usual_shift, MAX_SHIFT, NO_SHIFT]
        )
    )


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
    chosen = (
        np.nanmin(unmasked, -1),
        np.nanmean(unmasked, -1),
        scores[:, 0],
        scores[:, -1],
        fitted.round(),
    )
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
