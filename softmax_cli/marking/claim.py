"""What typed numbers claim: 0.557 says that the true value is within 0.0005 of it."""

from decimal import Decimal

import numpy as np

from softmax_cli.core.arithmetic import Array, Formula, Inexact, floats

_PADDED_DIGITS = 3
# What float64 may be out by, so that a true half such as 0.125 may be rounded either way.
_SLACK = 1e-14
_NOISE = 1e-3


class Claim:
    """One stage's answer, flattened. The methods compare it with rows of worked values."""

    def __init__(self, stage: str, typed: Array) -> None:
        self.typed = typed
        self.values = floats(typed).reshape(-1)
        floor = 1 if stage in ("exp", "sum") else 2
        typed_places, places, digits = np.array([_precision(n, floor) for n in typed.flat]).T
        self.typed_unit, self.unit = 10.0**-typed_places, 10.0**-places
        # The --digits at which explain would print each entry so.
        self.digits = digits
        self.is_padded = places > typed_places
        # So many digits come from a program, which may have made its mistake in float32.
        size = np.abs(np.nan_to_num(self.values, posinf=0, neginf=0))
        self.noise = size * _NOISE * (digits.max() > 5)

    def is_rounding_of(self, worked: Array, leeway: Array | float = 0.0) -> Array:
        return self.is_within(worked, self.unit / 2 + leeway)

    def is_within(self, worked: Array, distance: Array) -> Array:
        near = np.abs(worked - self.values) <= distance + _SLACK * np.abs(self.values)
        return np.asarray((near & np.isfinite(self.values)) | (worked == self.values))

    def is_cut_from(self, worked: Array) -> Array:
        lost = np.abs(worked) - np.abs(self.values)
        slack = _SLACK * np.abs(self.values)
        return np.asarray(
            (worked * self.values >= 0) & (lost >= -slack) & (lost < self.unit - slack)
        )

    @property
    def adds_up_to_one(self) -> bool:
        """To within what rounding or cutting each entry allows."""
        return bool(abs(self.values.sum() - 1) <= (self.unit + self.noise).sum() + _SLACK)


def _precision(number: Decimal, floor: int) -> tuple[float, float, float]:
    """Decimal places as typed, the places claimed once it is padded, and the digits kept."""
    exponent = number.as_tuple().exponent
    if isinstance(number, Formula | Inexact) or not isinstance(exponent, int):
        return np.inf, np.inf, np.inf if number.is_finite() else 0
    if not number:
        return -exponent, max(-exponent, floor), max(-exponent, floor)
    places = max(-exponent, min(floor, _PADDED_DIGITS - 1 - number.adjusted()))
    significant = max(places + number.adjusted() + 1, 2)
    # 0.0034 is how a value that would round to 0.00 is written at 2 digits.
    is_tiny = abs(float(number)) <= 0.5 * 10.0**-significant
    return -exponent, places, significant if is_tiny else places
