"""One set of operations over two kinds of array: exact decimals, and float64.

A plain Decimal is exact. Anything that had to be cut short is an `Inexact`, and so is whatever
is computed from it, which is how a line knows whether it may say `=`.
"""

import decimal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Context, Decimal
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# A 32-bit Python, such as JupyterLite's, allows less.
_RANGE = min(999_999_999, decimal.MAX_EMAX)
# Wide enough for any sum of products of numbers within the limits on input.
EXACT = Context(prec=2500, Emin=-_RANGE, Emax=_RANGE, traps=[])
_WORKING = Context(prec=80, Emin=-_RANGE, Emax=_RANGE, traps=[])
TRUSTED_DIGITS = 70
# Below this, tanh x is x to the working precision.
_LINEAR = Decimal("1e-40")

_BLOCK = 1 << 16


class Inexact(Decimal):
    """A value known only to the working precision, such as 1/3, ln 2 or e^x."""

    __slots__ = ()

    def __add__(self, other: Decimal | int) -> Decimal:
        if _is_exactly(other, 0):
            return self
        total = _WORKING.add(self, other)
        # 1/3 + 2/3 - 1 is 0, and not the noise in its last digits.
        if self and (not total or total.adjusted() < self.adjusted() - TRUSTED_DIGITS):
            return total if total.is_infinite() else Decimal(0)
        return _inexact(total)

    def __sub__(self, other: Decimal | int) -> Decimal:
        return self + Decimal(other).copy_negate()

    def __rsub__(self, other: Decimal | int) -> Decimal:
        return -self + other

    def __neg__(self) -> Decimal:
        return Inexact(self.copy_negate())

    def __mul__(self, other: Decimal | int) -> Decimal:
        return Decimal(0) if _is_exactly(other, 0) else _inexact(_WORKING.multiply(self, other))

    __radd__ = __add__
    __rmul__ = __mul__


class Typed(Decimal):
    """A number typed as 1/2, say, which is not rounded to any digit of its own.

    `leeway` is how far the rounded figures inside it, as in 0.571/1.794, may have moved it.
    """

    leeway = 0.0
    # The formula that it was typed as. Its type is defined further up.
    form: Any = None


class InexactTyped(Inexact, Typed):
    """One such as 1/3 or ln 2."""

    # For ln 2, the 2. It is shown so, and e to its power is then exact.
    log_of: Decimal | None = None


def _inexact(value: Decimal) -> Decimal:
    return Inexact(value) if value.is_finite() else value


def _is_exactly(value: Decimal | int, integer: int) -> bool:
    return value == integer and not isinstance(value, Inexact)


def quotient(top: Decimal, bottom: Decimal) -> Decimal:
    if _is_exactly(top, 0) and not bottom.is_nan():
        return Decimal(0)
    # Two inexact values that merely agree, as 1 and 1 + 1e-434 do, are not the same.
    if top is bottom and top.is_normal(EXACT):
        return Decimal(1)
    if not isinstance(top, Inexact) and not isinstance(bottom, Inexact):
        context = EXACT.copy()
        context.clear_flags()
        result = context.divide(top, bottom)
        if not context.flags[decimal.Inexact]:
            return result
    return _inexact(_WORKING.divide(top, bottom))


def power_of_e(value: Decimal) -> Decimal:
    if isinstance(value, InexactTyped) and value.log_of:
        return value.log_of
    result = _WORKING.exp(value)
    return result if _is_exactly(value, 0) or value.is_infinite() else _inexact(result)


def natural_log(value: Decimal) -> Decimal:
    return Decimal(0) if _is_exactly(value, 1) else _inexact(_WORKING.ln(value))


def square_root(value: Decimal) -> Decimal:
    root = _WORKING.sqrt(value)
    exact = EXACT.multiply(root, root) == value and not isinstance(value, Inexact)
    return root if exact else _inexact(root)


def raised(base: Decimal, power: Decimal) -> Decimal:
    """A whole power of an exact number is exact, unless it has too many digits to keep."""
    is_integer = power.is_finite() and power == power.to_integral_value()
    are_exact = not isinstance(base, Inexact) and not isinstance(power, Inexact)
    if is_integer and are_exact and power.copy_abs() * len(base.as_tuple().digits) < EXACT.prec:
        value = EXACT.power(base, power.copy_abs()) if power else Decimal(1)
        return quotient(Decimal(1), value) if power < 0 else value
    if base in (0, 1) and not isinstance(base, Inexact):
        return _WORKING.power(base, power)
    return _inexact(_WORKING.power(base, power))


def _log_of_one_plus(value: Decimal) -> Decimal:
    if not value or Decimal(value).adjusted() < -_WORKING.prec:
        return value
    return _inexact(_WORKING.ln(EXACT.add(1, value)))


def hyperbolic_tangent(value: Decimal) -> Decimal:
    if value.copy_abs() < _LINEAR:
        return _inexact(value) if value else value
    # The subtraction cancels as many digits as the value has leading zeros.
    wide = Context(prec=2 * _WORKING.prec, Emin=-_RANGE, Emax=_RANGE, traps=[])
    decay = wide.exp(wide.multiply(-2, value.copy_abs()))
    return Inexact(_WORKING.divide(wide.subtract(1, decay), wide.add(1, decay)).copy_sign(value))


def _elementwise(on_decimals: Callable[..., Decimal], on_floats: np.ufunc) -> Callable[..., Array]:
    each = np.frompyfunc(on_decimals, on_floats.nin, 1)

    def apply(*arrays: Array) -> Array:
        return np.asarray((each if is_decimal(arrays[0]) else on_floats)(*arrays))

    return apply


divide = _elementwise(quotient, np.divide)
power = _elementwise(raised, np.power)
exp = _elementwise(power_of_e, np.exp)
ln = _elementwise(natural_log, np.log)
ln_one_plus = _elementwise(_log_of_one_plus, np.log1p)
tanh = _elementwise(hyperbolic_tangent, np.tanh)
sqrt = _elementwise(square_root, np.sqrt)


def absolute(values: Array) -> Array:
    """Python's own abs would make an Inexact exact."""
    return np.where(values < 0, -values, values)


def sign(values: Array) -> Array:
    sign = np.where(values > 0, like(values, 1), like(values, -1))
    return np.where(values == 0, like(values, 0), sign)


def logistic(values: Array) -> Array:
    return divide(like(values, 1), np.asarray(1 + exp(np.asarray(-values))))


def is_decimal(values: Array) -> bool:
    return bool(values.dtype == object)


def like(values: Array, integer: int) -> Array:
    """A number of the same kind as the values."""
    return np.asarray(Decimal(integer) if is_decimal(values) else float(integer))


def floats(values: Array) -> Array:
    """The nearest doubles, with no negative zero."""
    return np.asarray(values, dtype=np.float64) + 0.0


def as_decimal(value: Any) -> Decimal:
    """One entry of either kind of array as a Decimal."""
    if isinstance(value, Decimal):
        return value
    if isinstance(value, int):
        return Decimal(value)
    return _inexact(Decimal(repr(float(value))))


def decimals(values: Array) -> Array:
    """Stored numbers as exact decimals, each float as Python would print it."""
    if is_decimal(values):
        return values
    plain = values.astype(np.float64) if values.dtype.kind == "f" else values
    return np.array([Decimal(repr(n)) for n in plain.ravel().tolist()]).reshape(values.shape)


def row_sum(values: Array) -> Array:
    return np.asarray(values.sum(axis=-1, keepdims=True))


def row_max(values: Array) -> Array:
    return np.asarray(values.max(axis=-1, keepdims=True))


def leaders(scores: Array) -> Array:
    """The largest of each row, or all that tie for it."""
    # A difference, unlike a comparison, is blind to the noise that keeps ln 2 + ln 3 from ln 6.
    return np.asarray(scores - row_max(scores) == 0)


def times_matrix(vector: Array, matrix: Array) -> Array:
    """vector · matrix. A large matrix, perhaps mapped from a file, is never converted whole."""
    rows, columns = matrix.shape[-2:]
    if is_decimal(matrix) or matrix.dtype == np.float64 or matrix.size > rows * columns:
        return np.asarray(vector @ matrix)
    matrix = matrix[(0,) * (matrix.ndim - 2)]
    if matrix.flags.f_contiguous:
        parts = [vector @ matrix[:, part].astype(np.float64) for part in _blocks(columns, rows)]
        return np.concatenate(parts, axis=-1)
    sums = (vector[..., part] @ matrix[part].astype(np.float64) for part in _blocks(rows, columns))
    return np.asarray(sum(sums))


def _blocks(length: int, breadth: int) -> Iterator[slice]:
    step = max(16, _BLOCK // breadth)
    return (slice(start, start + step) for start in range(0, length, step))


@contextmanager
def calculating() -> Iterator[None]:
    """Keep decimal sums exact and numpy quiet. Callers look for overflow in the results."""
    with decimal.localcontext(EXACT), np.errstate(all="ignore"):
        yield
