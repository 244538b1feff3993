"""A wrong diagnosis is worse than none, so a match must be unlikely to have come by chance."""

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking.claim import Claim

_TOLERATED = 0.025
# A wrong figure could have been anywhere in a range this wide, or in twice its own size.
_RANGE = 5.0
# With early rounding and cut-off digits, a mistake matches about this many last digits.
_ROUGH_WIDTH = 3


def could_be_chance(stage: str, claim: Claim, wrong: Array, rivals: int, is_exact: bool) -> bool:
    """Whether a made-up answer with these digits would often match one of `rivals` mistakes."""
    widths = (claim.unit + 2 * claim.noise)[wrong] * (1 if is_exact else _ROUGH_WIDTH)
    if stage == "probabilities" and claim.adds_up_to_one:
        # The total settles one entry, and crowds the others together.
        free = np.sort(widths)[: max(len(widths) - 1, 1)]
        chances = free * np.arange(1, len(free) + 1)
    else:
        least = 1.0 if stage == "probabilities" else _RANGE
        chances = widths / np.maximum(least, 2 * np.abs(claim.values[wrong]))
    return bool(rivals * np.minimum(chances, 1).prod() > _TOLERATED)


def slip_could_be_chance(claim: Claim, chance_matches: float) -> bool:
    """`chance_matches` is how many slips should fit, were that logit wrong by any amount."""
    # At 2 decimals nearly every answer is open to chance, so less is tolerated from each.
    return chance_matches > (1 if claim.digits.max() > 2 else 0.08)
