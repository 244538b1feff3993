"""The odds that a known mistake, and not a slip of no known kind, gave the figures typed."""

import numpy as np

from softmax_cli.marking.response import Response
from softmax_cli.maths.arithmetic import Array

# How common beside a slip: each known mistake, each guess, and all the mistakes with no name.
MISTAKE, GUESS, UNKNOWN = 0.07, 0.01, 0.15
# The same for handing in another stage, shared among all of the right shape.
WRONG_STAGE = 0.2
# There are so many pairs of mistakes that each must count for less than its two chances.
BOTH = 0.15
# The odds at which a mistake is named, and at which it is stated as fact.
MAY_BE, SURE = 4, 25
# A rival that is this much less likely than the best is not worth a student's time.
ALSO_RAN = 0.05
# A mistake is worked with few habits, so it may miss: the likelihood within so many last digits.
_NEAR = ((0.5, 1.0), (1.5, 0.1), (3.5, 0.01))
REACH = _NEAR[-1][0]
# A slip is as likely to be out by 1 to 10 last digits as by 10 to 100, and so on, either way.
_SLIP_SIZES = 18
# Digits past this share of a value may come from a program that made its mistake in float32.
_NOISE = 1e-6


def last_digit(response: Response) -> Array:
    """The least difference that tells one explanation from another."""
    size = np.abs(np.nan_to_num(response.values, posinf=0, neginf=0))
    unit = np.minimum(response.unit, response.typed_unit) + 2 * response.leeway
    return np.asarray(np.maximum(unit, _NOISE * np.maximum(size, 1e-14)))


def tells_apart(response: Response, simulated: Array, other: Array) -> Array:
    """For each row, whether the two differ by enough to show in these figures."""
    is_same = (np.abs(simulated - other) <= last_digit(response) / 2) | (simulated == other)
    return np.asarray(~is_same.all(axis=-1))


def likelihood(response: Response, simulated: Array) -> Array:
    """For each row, that a person who worked much like it got the figures typed."""
    misses = response.distance(simulated) / last_digit(response)
    return _together(np.select([misses <= reach for reach, _ in _NEAR], [p for _, p in _NEAR]), 2)


def of_a_slip(response: Response, right: Array, free: int) -> float:
    """The likelihood of the figures with no known mistake, where `free` of them are evidence."""
    unit, size = last_digit(response), np.maximum(np.abs(response.values), 1)
    # However far off the truth is, a slip lands on a figure of about the size typed.
    misses = np.fmin(np.minimum(response.distance(right), 10 * size) / unit, 1e9)
    each = np.where(misses > 0.5, 1 / (_SLIP_SIZES * (misses + 1)), 1)
    slip = (_together(each, free) * (misses > 0.5).any(axis=-1)).max() / min(
        response.values.size, 10
    )
    return float(slip + MISTAKE * likelihood(response, right).mean())


def of_an_unknown_mistake(response: Response) -> float:
    """It may land on a lone figure anywhere."""
    return float(UNKNOWN * (last_digit(response) / np.maximum(np.abs(response.values), 1)).max())


def _together(likelihoods: Array, free: int) -> Array:
    """The entries of an answer are worked from each other, so only the least likely few count."""
    return np.asarray(np.sort(likelihoods, axis=-1)[..., :free].prod(axis=-1))
