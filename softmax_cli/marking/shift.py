"""Any common shift of the logits is right. This finds which one an answer was worked with."""

from typing import NamedTuple

import numpy as np

from softmax_cli.core.arithmetic import Array, largest, total
from softmax_cli.marking import chances
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.ways import Shift

KINDS = ("shift", "exp", "sum")
# How common a shift is that has a name, such as the smallest logit, and one that merely fits.
_NAMED, _FITTED = 0.01, 1e-6


class Shifted(NamedTuple):
    how: Shift = "max"
    # What was taken off each sample's logits, if it is some other amount.
    amount: Array | None = None

    def applied(self, kind: str, scores: Array) -> Array:
        """What a stage of this kind comes to."""
        taken_off = {"max": largest(scores), "none": 0, "other": self.amount}[self.how]
        powers = np.asarray(scores - taken_off)
        if kind == "shift":
            return powers
        return total(np.exp(powers)) if kind == "sum" else np.exp(powers)


def likeliest_shift(claim: Claim, scores: Array, so_far: Shifted) -> Shifted:
    kind = claim.stage.kind

    def chance(shifted: Shifted, *, may_slip: bool = False) -> float:
        worked = claim.among(shifted.applied(kind, scores))
        return float(chances.nearly(claim, worked) + may_slip * chances.as_a_slip(claim, worked))

    # After the max shift the largest is 0, and its exponential 1, whatever else went wrong.
    looks_shifted = kind == "sum" or claim.part.place or claim.values.max() == (kind == "exp")
    odds = [
        (chance(Shifted("max"), may_slip=True) * (1 if looks_shifted else _NAMED), Shifted("max")),
        (
            chance(Shifted("none"), may_slip=True) * (_NAMED if kind == "shift" else 1),
            Shifted("none"),
        ),
        (chance(so_far), so_far),
    ]
    if _shows_its_own_shift(claim, scores):
        fitted, unmasked = _fitted(claim, scores), np.isfinite(scores)
        smallest = scores.min(axis=-1, keepdims=True, where=unmasked, initial=np.inf)
        named = [smallest, total(np.where(unmasked, scores, 0)) / total(unmasked), fitted.round()]
        named += [scores[:, :1], scores[:, -1:]]
        for share, amount in [*((_NAMED, amount) for amount in named), (_FITTED, fitted)]:
            odds.append((share * chance(Shifted("other", amount)), Shifted("other", amount)))
    return max(odds, key=lambda pair: pair[0])[1]


def _shows_its_own_shift(claim: Claim, scores: Array) -> bool:
    if claim.part.place is not None or claim.stage.is_a("sum"):
        return False
    if claim.stage.is_a("shift"):
        return True
    # Some shift rounds any exponentials to 0.1 0 0, so they must still give the probabilities.
    return bool(claim.is_in_proportion_to(claim.among(Shifted().applied("exp", scores))).all())


def _fitted(claim: Claim, scores: Array) -> Array:
    """The middle of the shifts that every entry allows."""
    ends = [(claim.values + side * claim.unit / 2).reshape(scores.shape) for side in (1, -1)]
    if claim.stage.is_a("exp"):
        ends = [np.log(np.maximum(end, 0)) for end in ends]
    least = np.fmax.reduce(scores - ends[0], axis=-1, keepdims=True)
    most = np.fmin.reduce(scores - ends[1], axis=-1, keepdims=True)
    return np.asarray((least + most) / 2)
