"""The odds that a known mistake, and not a slip of no known kind, gave the figures typed."""

import numpy as np

from softmax_cli.marking.response import Claim
from softmax_cli.maths.arithmetic import Array

# Priors, against a slip: each known mistake, each guess, and all the mistakes that are not known.
MISTAKE, GUESS, UNKNOWN = 0.07, 0.01, 0.15
# The same for handing in another stage, shared among all of the right shape.
WRONG_STAGE = 0.2
# There are so many pairs of mistakes that each must count for less than its two priors.
BOTH = 0.15
# The odds at which a mistake is named, and at which it is stated as fact.
MAY_BE, SURE = 4, 25
# A rival that is this much less likely than the best is not worth a student's time.
ALSO_RAN = 0.05
# A mistake is worked in few ways, so it may miss: the likelihood within so many last digits.
_NEAR = ((0.5, 1.0), (1.5, 0.1), (3.5, 0.01))
REACH = _NEAR[-1][0]
# A slip is as likely to be out by 1 to 10 last digits as by 10 to 100, and so on, either way.
_SLIP_SIZES = 18
# Digits past this share of a value may come from a program that made its mistake in float32.
_NOISE = 1e-6


def last_digit(claim: Claim) -> Array:
    """The least difference that tells one explanation from another."""
    size = np.abs(np.nan_to_num(claim.values, posinf=0, neginf=0))
    unit = np.minimum(claim.unit, claim.typed_unit) + 2 * claim.leeway
    return np.asarray(np.maximum(unit, _NOISE * np.maximum(size, 1e-14)))


def tells_apart(claim: Claim, worked: Array, other: Array) -> Array:
    """For each row, whether the two differ by enough to show in these figures."""
    is_same = (np.abs(worked - other) <= last_digit(claim) / 2) | (worked == other)
    return np.asarray(~is_same.all(axis=-1))


def likelihood(claim: Claim, worked: Array) -> Array:
    """For each row, that a person who worked much like it got the figures typed."""
    misses = claim.distance(worked) / last_digit(claim)
    return _together(np.select([misses <= reach for reach, _ in _NEAR], [p for _, p in _NEAR]), 2)


def of_a_slip(claim: Claim, right: Array, free: int) -> float:
    """The likelihood of the figures with no known mistake, where `free` of them are evidence."""
    unit, size = last_digit(claim), np.maximum(np.abs(claim.values), 1)
    # However far off the truth is, a slip lands on a figure of about the size typed.
    misses = np.fmin(np.minimum(claim.distance(right), 10 * size) / unit, 1e9)
    each = np.where(misses > 0.5, 1 / (_SLIP_SIZES * (misses + 1)), 1)
    slip = (_together(each, free) * (misses > 0.5).any(axis=-1)).max() / min(claim.values.size, 10)
    return float(slip + MISTAKE * likelihood(claim, right).mean())


def of_an_unknown_mistake(claim: Claim) -> float:
    """It may land on a lone figure anywhere."""
    return float(UNKNOWN * (last_digit(claim) / np.maximum(np.abs(claim.values), 1)).max())


def _together(likelihoods: Array, free: int) -> Array:
    """The entries of an answer are worked from each other, so only the least likely few count."""
    return np.asarray(np.sort(likelihoods, axis=-1)[..., :free].prod(axis=-1))
