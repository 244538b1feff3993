"""Whether an input's numbers can be worked with."""

import numpy as np

from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.maths.arithmetic import Array, Typed, floats, is_decimal
from softmax_cli.reading.arrays.reader import printed_decimals
from softmax_cli.reading.readings import place_in_words

# What probabilities that were worked in each type of float may miss 1 by.
_SLACK = {"float16": 1e-3, "bfloat16": 1e-2}
_USUAL_SLACK = 1e-5
# 0.1 stands for 0.10, so seven of them are not a distribution.
_FEWEST_DECIMALS = 2


def refuse_unusable(array: Array, *, masks: str = "") -> None:
    """Refuse NaN, infinities and numbers that a double would turn into 0.

    `masks` names what a -inf masks here, if it may: a class or a key.
    """
    array = array[0] if array.ndim == 2 and len(array) == 1 else array
    exact = is_decimal(array)
    with np.errstate(all="ignore"):
        values = floats(array) if exact or array.dtype.itemsize > 8 else array
    if not exact and np.isfinite(values.min()) and np.isfinite(values.max()):
        return
    masked = (values == -np.inf) & bool(masks)
    mask_hint = "Only -inf is allowed, as a mask: in b2, logits, scores or mask."
    for faulty, fault in (
        (np.isnan(values), "is NaN, which has no softmax. Find where it came from."),
        (np.isinf(values) & ~masked, f"is infinite. {mask_hint}"),
        (
            (values == 0) & (array != 0),
            "is too close to 0 for a double (the limit is 5e-324). Write 0.",
        ),
    ):
        if faulty.any():
            raise InputError(f"{place_in_words(tuple(np.argwhere(faulty)[0]))} {fault}")
    if masked.all(axis=-1).any():
        raise InputError(f"every {masks} is masked with -inf. Leave at least one unmasked.")


def refuse_improper(probabilities: Array, stored_as: str) -> None:
    """Each row must add up to 1, within the digits typed."""
    for number, row in enumerate(probabilities):
        values, which = floats(row), f" in sample {number}" if len(probabilities) > 1 else ""
        if values.min() < 0 or values.max() > 1:
            raise InputError(
                f"a value{which} is not between 0 and 1.",
                Advice(
                    "If they are scores from before the softmax, give them as {}.",
                    setting("logits"),
                ),
            )
        if adds_up_to_one(row, stored_as):
            continue
        gap = f"{abs(1 - values.sum()):.6g}"
        fix = f"That is {gap} too much. Check each, and give 2 decimals or more."
        if values.sum() < 1:
            fix = f"{gap} is missing. If these are only the likeliest, add it as one more class."
        raise InputError(f"they add up to {values.sum():.10g}{which}, not 1. {fix}")


def adds_up_to_one(probabilities: Array, stored_as: str = "") -> bool:
    values = floats(probabilities)
    gap = abs(values.sum() - 1) - _SLACK.get(stored_as, _USUAL_SLACK)
    return bool(gap <= 0 or (values.any() and gap <= _rounding_in(printed_decimals(probabilities))))


def _rounding_in(typed: Array) -> float:
    """Half a unit in the last place of each. A fraction, 0 and 1 are exact."""
    rounded = [n for n in typed if n not in (0, 1) and n.is_finite() and not isinstance(n, Typed)]
    return float(sum(0.5 * 10.0 ** min(n.as_tuple().exponent, -_FEWEST_DECIMALS) for n in rounded))
