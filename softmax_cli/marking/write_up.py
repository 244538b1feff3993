"""Right values that were written up wrongly: too short, or in another order."""

from math import factorial

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking import chances
from softmax_cli.marking.claim import Claim

# A short answer that is further than this from the truth is wrong, and not merely short.
_SHORT_BY = 0.05
# Whoever loses the order of many classes muddles about this many of them.
_MUDDLED = 4


def too_short(claim: Claim, right: Array) -> bool | None:
    """If the answer is right but for its length: whether it was filled out with zeros."""
    values = claim.values
    units = {False: claim.typed_unit}
    # 0.560 0.320 0.120 were rounded to two decimals, whatever they show.
    places = [n for n in range(4) if (values.round(n) == values).all()]
    if places and places[0] and values.size > 1:
        units[True] = np.maximum(claim.typed_unit, 10.0 ** -places[0])
    for is_padded, unit in units.items():
        reach = np.minimum(unit / 2, _SHORT_BY * np.maximum(np.abs(values), 1))
        if ((claim.distance(right) <= reach) | claim.is_rounding_of(right)).all(axis=-1).any():
            return is_padded
    return None


def reordered(claim: Claim, right: Array) -> float:
    """The chance that someone who muddles the classes gives these figures."""
    stage = claim.stage
    if stage.axes[-1].noun != "class" or not 1 < claim.values.size == stage.size == stage.shape[-1]:
        return 0.0
    in_their_order = np.sort(right, axis=-1)[:, claim.values.argsort().argsort()]
    fits = chances.nearly(claim, in_their_order) * claim.tells_apart(in_their_order, right)
    return float(fits.mean()) / (factorial(min(stage.size, _MUDDLED)) - 1)
