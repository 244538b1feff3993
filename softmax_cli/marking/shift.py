"""Any common shift of the scores is right. These are the ones that an answer may have."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.marking.case import Case
from softmax_cli.marking.claim import BOUND, Claim
from softmax_cli.marking.trial import MAX_SHIFT, NO_SHIFT, Shift
from softmax_cli.marking.ways import PLAIN
from softmax_cli.maths.arithmetic import Array, total

KINDS = ("shift", "exp", "sum")
# A shift that merely fits, and is this near a usual one, is that one with a slip.
_DISTINCT = 0.05


def usual_shifts(case: Case) -> list[Shift]:
    """A sum must go with the exponentials, and an entry with the others of its stage."""
    stage = case.claim.stage
    settling = ("exp", "sum") if stage.is_a("sum") else (stage.kind,)
    settled = [shift for claim, shift in case.shifts.items() if claim.stage.kind in settling]
    return settled[-1:] or list(dict.fromkeys([*case.shifts.values(), MAX_SHIFT, NO_SHIFT]))


def other_shifts(case: Case) -> Iterator[tuple[Shift, bool]]:
    """For a whole stage that shows its own: each with whether it is one that people choose."""
    key, claim = case.key, case.claim
    if claim.part.place is not None or claim.stage.is_a("sum"):
        return
    scores = key.truth(key.plan["shifted"].needs[0])
    values = claim.values.reshape(scores.shape)
    # Some shift rounds any exponentials to 0.1 0 0, so they must still give the probabilities.
    if (
        claim.stage.is_a("exp")
        and not (abs(values / total(values) - key.truth("probabilities")) <= BOUND).all()
    ):
        return
    unmasked = np.where(np.isfinite(scores), scores, np.nan)
    fitted = _fitted(claim, scores)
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


def unlikeliness(case: Case) -> tuple[bool, float]:
    """Of a shift under which the answer is wrong."""
    claim, (worked,) = case.claim, case.rows(PLAIN)
    # After the max shift the largest is 0, and its exponential 1, whatever else went wrong.
    is_whole = claim.part.place is None and not claim.stage.is_a("sum")
    looks_shifted = claim.stage.is_a("shift") or claim.values.max() == 1
    is_at_odds = is_whole and looks_shifted != (case.shifts[claim] == MAX_SHIFT)
    return bool(is_at_odds), float(np.median(claim.distance(worked)))


def _fitted(claim: Claim, scores: Array) -> Array:
    """The middle of the shifts that every entry allows."""
    ends = [(claim.figures + side * claim.unit / 2).reshape(scores.shape) for side in (1, -1)]
    if claim.stage.is_a("exp"):
        ends = [np.log(np.maximum(end, 0)) for end in ends]
    least = np.fmax.reduce(scores - ends[0], axis=-1)
    most = np.fmin.reduce(scores - ends[1], axis=-1)
    return np.asarray((least + most) / 2)
