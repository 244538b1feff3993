"""The one number format. Halves round away from zero, and a tiny value never becomes zero."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

import numpy as np

from softmax_cli.maths.arithmetic import (
    EXACT,
    TRUSTED_DIGITS,
    Array,
    Inexact,
    InexactTyped,
    as_decimal,
    is_decimal,
)

# From here up a value is rounded, and written, in scientific notation.
HUGE = 10**15
# An exact value of up to this many significant digits is shown in full.
_SHORT_RESULT = 6
_SHORT_INPUT = 12
# On paper a tiny probability keeps its digits, but a total has no room for more than these.
_LONGEST = 16
# Below 0.0001, fixed notation is mostly zeros.
_SMALLEST_FIXED = -4
# A mask of -1e9 gives probabilities such as 4e-434294483, which anybody would call 0.
_SMALLEST_SHOWN = -999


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


class Figure(NamedTuple):
    """A number as it is shown. `rounded` says that the working went on from a longer one."""

    text: str
    value: Decimal
    rounded: bool = False
    # That longer one, where it may be shown.
    full: Decimal | None = None
    # Where the text is a formula, such as 1/2.
    tex: str = ""
    # As ln(0.5) is, which shows no sign of its own to change.
    is_a_logarithm: bool = False

    @property
    def has_a_minus(self) -> bool:
        return not (self.is_a_logarithm or self.value.is_nan()) and self.value < 0

    @property
    def typeset(self) -> str:
        """For a page or a picture, which have the true signs."""
        return self.text.replace("-", "−").replace("inf", "∞")

    def longer(self, extra: int) -> "Figure":
        if self.full is None:
            return self
        digits = len(self.value.as_tuple().digits) + extra
        value = round_significant(self.full, digits)
        if value == self.full and not isinstance(self.full, Inexact):
            return Figure(Notation(digits).text(value.normalize(EXACT)), value)
        return Figure(Notation(digits).text(value), value, rounded=True, full=self.full)

    def negated(self) -> "Figure":
        if not self.value:
            return self
        text = self.text[1:] if self.value < 0 else f"-{self.text}"
        full = self.full and type(self.full)(self.full.copy_negate())
        return Figure(text, self.value.copy_negate(), self.rounded, full)


def integer_figure(number: int) -> Figure:
    return Figure(str(number), Decimal(number))


class Notation(NamedTuple):
    """`on_paper` says that the values were rounded as they were evaluated, and are to be copied."""

    digits: int = 3
    on_paper: bool = False

    def result(self, number: Any) -> Figure:
        # A float's 0 and 1 are those of z - max and e^0, which nobody would call rounded.
        is_plain = not isinstance(number, Decimal) and number in (0, 1)
        value = Decimal(int(number)) if is_plain else as_decimal(number)
        if value and value.adjusted() < _SMALLEST_SHOWN:
            return Figure("0", Decimal(0), rounded=True)
        if not self.on_paper:
            return self._figure(value, _SHORT_RESULT)
        if not isinstance(value, Inexact):
            return self.unrounded(value)
        return self._figure(value, 0)._replace(rounded=not value, full=None)

    def unrounded(self, number: Any) -> Figure:
        """With all the digits that a calculator would show."""
        value = as_decimal(number)
        is_short = len(value.as_tuple().digits) <= _LONGEST + self.digits
        if is_short and not isinstance(value, Inexact):
            return Figure(self.text(value), value)
        short = round_significant(value, _SHORT_INPUT + self.digits).normalize(EXACT)
        full = None if isinstance(value, Inexact) else value
        return Figure(self.text(short), short, rounded=True, full=full)

    def input(self, number: Any, *, among_long: bool = False) -> Figure:
        """One `among_long` inputs is rounded as they are, though it may happen to be short."""
        # A stored input is exact, unlike a float that has been worked out.
        value = number if isinstance(number, Decimal) else Decimal(as_decimal(number))
        if (
            isinstance(value, InexactTyped)
            and value.log_of
            and len(f"{value.log_of:f}") <= _SHORT_INPUT
        ):
            return Figure(f"ln({value.log_of:f})", value, is_a_logarithm=True)
        if self.on_paper and isinstance(value, Inexact):
            return self.unrounded(value)
        longest = EXACT.prec if self.on_paper else 0 if among_long else _SHORT_INPUT
        return self._figure(value, longest)

    def unabridged(self, number: Any) -> Figure:
        """An input that somebody is to work from, as 1/3 or √2 where it has no last digit."""
        value = number if isinstance(number, Decimal) else Decimal(as_decimal(number))
        if not isinstance(value, Inexact):
            return self._figure(value, EXACT.prec)
        sign = "-" if value < 0 else ""
        if fraction := _as_a_short_fraction(value):
            return Figure(f"{sign}{fraction}", value)
        if (square := _as_a_short_fraction(value, power=2)).isdigit():
            return Figure(f"{sign}√{square}", value)
        return self._replace(on_paper=True).input(value)

    def _figure(self, value: Decimal, short: int) -> Figure:
        rounded = round_decimal(value, self.digits)
        if not isinstance(value, Inexact):
            trimmed = value.normalize(EXACT)
            if rounded == value or len(trimmed.as_tuple().digits) <= short:
                return Figure(self.text(trimmed), trimmed)
        return Figure(self.text(rounded), rounded, rounded=True, full=value)

    def text(self, value: Decimal) -> str:
        if not value.is_finite():
            # NaN is met only in a form of a line that is then passed over.
            return str(float(value))
        if not value:
            return "0"
        tiny = value.adjusted() < min(_SMALLEST_FIXED, -self.digits)
        return f"{value:e}".replace("e+", "e") if tiny or value.copy_abs() >= HUGE else f"{value:f}"


def _as_a_short_fraction(value: Decimal, power: int = 1) -> str:
    """Of its size to that power, as 1/3 or 2. It is empty if there is none."""
    from fractions import Fraction

    exact = abs(Fraction(value)) ** power
    short = exact.limit_denominator(10**_SHORT_INPUT)
    return str(short) if short and abs(short - exact) <= exact / 10**TRUSTED_DIGITS else ""


def at_places(number: float, places: float) -> str:
    """A figure with the decimals that an answer has, trailing zeros and all."""
    value, notation = Decimal(repr(float(number))), Notation(int(min(max(places, 0), _SHORT_INPUT)))
    if not value.is_finite() or places - max(-value.adjusted(), 0) > _SHORT_INPUT:
        return notation.text(round_significant(value, _SHORT_INPUT + 3).normalize(EXACT))
    value = value.quantize(Decimal(1).scaleb(-int(places)), context=EXACT)
    return notation.text(value) if value or places > _SHORT_INPUT else f"{value.copy_abs():f}"


def is_long(number: Any) -> bool:
    """Whether an input has too many digits to show, as a stored float has."""
    value = number if isinstance(number, Decimal) else Decimal(as_decimal(number))
    digits = value.normalize(EXACT).as_tuple().digits
    return len(digits) > _SHORT_INPUT and not isinstance(value, Inexact)


def typed_figure(number: Decimal) -> Figure:
    """A person's own number, with its trailing zeros."""
    if isinstance(number, Inexact):
        return Notation(_SHORT_RESULT).result(number)
    if not number and -_SHORT_INPUT <= number.adjusted() <= 0:
        return Figure(f"{number.copy_abs():f}", number)
    return Figure(Notation().text(number), number)
