"""What typed numbers claim: 0.557 says that the true value is within 0.0005 of it."""

from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property

import numpy as np

from softmax_cli.core.arithmetic import EXACT, Array, Formula, floats, total
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.solution import USUAL_DIGITS
from softmax_cli.core.stage import Stage

# How far rounding that is not shown may move an answer: this much, or this share of one above 1.
# In 57 published examples no right figure was further than 0.007 from the truth.
BOUND = 0.02
# A short number is padded with zeros to this many decimals or significant digits.
_PADDED_DECIMALS, _PADDED_DIGITS = 2, 3
# What float64 may be out by, so that a true half such as 0.125 may be rounded either way.
_SLACK = 1e-14
# Digits past this share of a value may come from a program that made its mistake in float32.
_NOISE = 1e-6


class Claim:
    """One answer, flattened. The methods compare it with any number of rows of worked values."""

    def __init__(self, part: Part, stage: Stage, answer: Answer, asked: int | None) -> None:
        """`asked` is the number of decimals that the question asks for."""
        self.part, self.stage, self.answer = part, stage, answer
        place = None if part.place is None else int(np.ravel_multi_index(part.place, stage.shape))
        self.at = slice(None) if place is None else slice(place, place + 1)
        typed = answer.values.ravel().tolist()
        # Exponentials are often large, and their decimals matter less.
        fewest = _PADDED_DECIMALS - (stage.kind in ("exp", "sum"))
        measures = np.array(
            [_measure(Decimal(n) if type(n) is int else n, fewest, asked) for n in typed]
        )
        typed_places, places, digits, self._middle, self.leeway = measures.T
        self.values = floats(answer.values).ravel()
        self.typed_unit, self.unit = 10.0**-typed_places, 10.0**-places
        # How many digits the person seems to have kept, as --digits counts them.
        self.digits = int(digits.max())
        # 0.997 0.00103 has 3 significant digits, and not 5 decimals.
        lengths = {len(Decimal(n).as_tuple().digits) for n in typed if n}
        is_uneven = (
            asked is None
            and np.isfinite(places).all()
            and np.ptp(typed_places[self.values != 0].tolist() or 0)
        )
        self.is_by_significance = bool(is_uneven and len(lengths) == 1 and min(lengths) > 1)
        self.digits = min(lengths) if self.is_by_significance else self.digits
        size = np.abs(np.where(np.isfinite(self.values), self.values, 0))
        self.slack = _SLACK * size
        # The least difference that tells one explanation from another.
        self.grain = np.maximum(self.unit + 2 * self.leeway, _NOISE * np.maximum(size, _SLACK))

    @cached_property
    def unswapped(self) -> list[Array]:
        """The values with the last two digits swapped, and with the two before the last."""
        lasts = np.round(np.abs(self.values) / self.unit)
        steps = [(lasts // 10**n % 10 - lasts // 10 ** (n + 1) % 10) * 9 * 10**n for n in (0, 1)]
        return [self.values + np.sign(self.values) * step * self.unit for step in steps]

    def among(self, values: Array) -> Array:
        """The entries claimed, out of the stage's values with any passes in front."""
        passes = values.shape[: values.ndim - len(self.stage.axes)]
        return np.broadcast_to(values, passes + self.stage.shape).reshape(*passes, -1)[..., self.at]

    def distance(self, worked: Array) -> Array:
        """Infinite where the work broke down."""
        gap = np.where(worked == self.values, 0, np.abs(worked - self.values) - self.slack)
        return np.where(gap == gap, gap, np.inf)

    def is_rounding_of(self, worked: Array, leeway: Array | float = 0.0) -> Array:
        """With more digits than were asked for, it is enough that those are right."""
        as_asked = np.abs(worked - self._middle) - self.slack <= self.unit / 2 + leeway
        as_typed = self.distance(worked) <= np.minimum(self.unit, self.typed_unit) / 2 + leeway
        return np.asarray(as_asked | as_typed)

    def is_within_bound(self, worked: Array) -> Array:
        is_near = self.distance(worked) <= BOUND * np.maximum(np.abs(worked), 1)
        if self.stage.is_a("exp") and self.part.place is None:
            is_near = self.is_in_proportion_to(worked)
        return np.asarray(is_near | self.is_rounding_of(worked))

    def is_in_proportion_to(self, worked: Array) -> Array:
        """Whether exponentials give the same probabilities, within the bound."""
        given, right = (v.reshape(*v.shape[:-1], *self.stage.shape) for v in (self.values, worked))
        gap = np.abs(given / total(given) - right / total(right))
        return np.asarray(gap <= BOUND).reshape(worked.shape)

    def tells_apart(self, worked: Array, other: Array) -> Array:
        """For each row, whether the two differ by enough to show in these figures."""
        is_same = (np.abs(worked - other) <= self.grain / 2) | (worked == other)
        return np.asarray(~is_same.all(axis=-1))

    def lost_in_cutting(self, worked: Array) -> Array:
        """In last digits: from 0 up to 1 where cutting digits off the worked value gives it."""
        lost = (np.abs(worked) - np.abs(self._middle) + self.slack) / self.unit
        return np.where(worked * self._middle >= 0, lost, np.inf)

    def is_cut_from(self, worked: Array) -> Array:
        lost = self.lost_in_cutting(worked)
        return np.asarray((lost >= 0) & (lost < 1))


def _measure(number: Decimal, fewest: int, asked: int | None) -> tuple[float, ...]:
    """Decimals typed and claimed, digits kept, the value as judged, and a formula's leeway."""
    exponent, value = number.as_tuple().exponent, float(number)
    if isinstance(number, Formula) or not isinstance(exponent, int):
        digits = asked or (USUAL_DIGITS if number.is_finite() else 0)
        places = np.inf if asked is None else asked
        return np.inf, places, digits, value, getattr(number, "leeway", 0.0)
    if asked is not None:
        rounded = number.quantize(Decimal(1).scaleb(-asked), ROUND_HALF_UP, EXACT)
        return -exponent, asked, asked, float(rounded), 0.0
    if not number:
        return -exponent, max(-exponent, fewest), max(-exponent, fewest), 0.0, 0.0
    places = max(-exponent, min(fewest, _PADDED_DIGITS - 1 - number.adjusted()))
    significant = max(places + number.adjusted() + 1, 2)
    # 0.0034 is how a value that would round to 0.00 is written at 2 digits.
    is_tiny = abs(value) <= 0.5 * 10.0**-significant
    return -exponent, places, significant if is_tiny else places, value, 0.0
