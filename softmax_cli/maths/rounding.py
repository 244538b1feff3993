"""Rounding as at school: halves go away from zero, and a tiny value never becomes zero."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from softmax_cli.maths.arithmetic import EXACT, TRUSTED_DIGITS, Array, Inexact, is_decimal

# From here up a value is rounded, and written, in scientific notation.
HUGE = 10**15


def round_decimal(value: Decimal, digits: int) -> Decimal:
    """Round to `digits` decimals, or to that many significant digits where zero would result."""
    if not value or not value.is_finite():
        return Decimal(value)
    if isinstance(value, Inexact):
        # Noise in the last digits must not decide which way a true half goes.
        value = round_significant(value, TRUSTED_DIGITS)
    if value.copy_abs() >= HUGE:
        return round_significant(value, digits + 1)
    rounded = value.quantize(Decimal(f"1e-{digits}"), ROUND_HALF_UP, EXACT)
    return rounded or round_significant(value, max(digits, 1))


def round_significant(value: Decimal, digits: int) -> Decimal:
    context = EXACT.copy()
    context.prec, context.rounding = digits, ROUND_HALF_UP
    return context.plus(value)


def round_floats(
    values: Array,
    digits: Array | int,
    significant: Array | bool = False,
    cut: Array | bool = False,
    keep_tiny: Array | bool = True,
) -> Array:
    """`round_decimal` in float64. The options are other people's ways of rounding."""
    size = np.abs(values)
    # The nudge puts 0.285, which float64 holds as 0.28499…, on the side that it was meant for.
    nudge = np.where(cut, 1e-9, 0.5 + 1e-9)
    scale = 10.0**digits
    is_lost = (size * scale + nudge < 1) & keep_tiny
    if (floating := significant | is_lost | (size >= HUGE)).any():
        scale = np.broadcast_to(scale, floating.shape).copy()
        sizes, fixed = np.broadcast_to(size, floating.shape)[floating], scale[floating]
        leading = 10.0 ** np.floor(np.log10(sizes))
        scale[floating] = np.where(sizes >= HUGE, fixed, np.maximum(fixed / 10, 1)) / leading
    rounded = np.floor(size * scale + nudge) / scale
    return np.where(np.isfinite(rounded), np.copysign(rounded, values), values)


def round_array(values: Array, digits: int) -> Array:
    """The figures that a person would write down: 0.2 stays 0.2, while 0.2004 becomes 0.200."""
    if not is_decimal(values):
        return round_floats(values, digits)

    def written(value: Decimal) -> Decimal:
        rounded = round_decimal(Decimal(value) if isinstance(value, int) else value, digits)
        unchanged = rounded == value and not isinstance(value, Inexact)
        return rounded.normalize(EXACT) if unchanged or not rounded else rounded

    return np.asarray(np.frompyfunc(written, 1, 1)(values))
