"""How likely each explanation is to give the very figures that were typed.

Each function takes rows of worked values, and gives one chance for each row.
"""

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking.claim import Claim

# How often the last figure is cut, not rounded, by those who cut as they go and by the others.
_CUTTERS_CUT, _OTHERS_CUT = 0.9, 0.05
# 0.1245 becomes 0.125 and then 0.13. So may anything that lost this much, one time in three.
_ROUNDED_TWICE, _TWICE_FROM = 0.3, -5 / 9
# A mistake is worked in few ways, so it may miss by some last digits, each at a cost.
_NEAR_MISSES = ((1.5, 0.1), (3.5, 0.01))
# A slip is as likely to be out by 1 to 10 last digits as by 10 to 100, and so on, either way.
_SLIP_SIZES = 18
# The chances of one given slip of the pen: two digits swapped, and a wrong digit before the last.
_SWAPPED, _MISCOPIED = 0.05, 0.01
# The entries of an answer are worked from each other, so few of them are evidence of their own.
_FREE_ENTRIES = 2


def as_written(claim: Claim, worked: Array, cuts: Array, leeway: Array | float = 0.0) -> Array:
    """That a person who got these values wrote them down as typed."""
    cut, lost = np.where(cuts, _CUTTERS_CUT, _OTHERS_CUT), claim.lost_in_cutting(worked)
    twice = _ROUNDED_TWICE * ((lost >= _TWICE_FROM) & (lost < 0))
    chances = (1 - cut) * np.maximum(claim.is_rounding_of(worked), twice)
    chances += cut * ((lost >= 0) & (lost < 1))
    leeway = leeway + claim.leeway
    if np.any(leeway):
        diluted = claim.grain / (claim.grain + 2 * leeway)
        chances = np.maximum(chances, claim.is_rounding_of(worked, leeway) * diluted)
    return _together(chances)


def nearly(claim: Claim, worked: Array) -> Array:
    """That a person who worked much like this, rounding in some way, got the figures typed."""
    misses = claim.distance(worked) / claim.grain
    chances = 1.0 * (misses <= 0.5)
    for reach, chance in _NEAR_MISSES:
        chances = np.maximum(chances, chance * (misses <= reach))
    return _together(chances)


def as_a_slip(claim: Claim, worked: Array, free: int = _FREE_ENTRIES) -> Array:
    """That a person who should have got these values slipped in no known way."""
    # However far off the truth is, a slip lands on a figure of about the size typed.
    farthest = 10 * np.maximum(np.abs(claim.values), 1)
    misses = np.minimum(claim.distance(worked), farthest) / claim.grain
    is_off = ~(misses <= 0.5)
    chances = np.where(is_off, 1 / (_SLIP_SIZES * (np.fmin(misses, 1e9) + 1)), 1)
    count = is_off.sum(axis=-1)
    slips = _together(chances, free) * (count > 0)
    if (count == 1).any():
        slips = slips + (count == 1) * (is_off * _of_the_pen(claim, worked)).sum(axis=-1)
    # It could have been in any of the entries.
    return np.asarray(slips / min(claim.values.size, 10))


def _of_the_pen(claim: Claim, worked: Array) -> Array:
    is_swap = np.any([np.abs(worked - meant) <= claim.unit / 2 for meant in claim.unswapped], 0)
    lasts = np.round(claim.distance(worked) / claim.unit)
    is_one_digit = (lasts >= 10) & (lasts % 10 ** np.floor(np.log10(lasts)) == 0)
    return np.asarray(_SWAPPED * is_swap + _MISCOPIED * (is_one_digit & np.isfinite(worked)))


def _together(chances: Array, free: int = _FREE_ENTRIES) -> Array:
    least = np.sort(chances, axis=-1) if chances.shape[-1] > free else chances
    return np.asarray(
        least[..., 0] * least[..., 1] if min(free, least.shape[-1]) > 1 else least[..., 0]
    )
