"""A formula's value, with how far the rounded figures inside it may have moved it."""

from decimal import Decimal
from typing import NamedTuple

from softmax_cli import limits
from softmax_cli.maths.arithmetic import (
    EXACT,
    Inexact,
    InexactTyped,
    Typed,
    hyperbolic_tangent,
    natural_log,
    power_of_e,
    quotient,
    raised,
    square_root,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import Formula, Number, exp, ln, power, sqrt, tanh

# As for any answer, 2.2 stands for 2.20.
_FEWEST_DECIMALS = 2


class Quantity(NamedTuple):
    """To be worked with inside `calculating`. Leeway is carried to first order."""

    value: Decimal
    # None for a figure as it was typed.
    worked_leeway: Decimal | None = None
    # For the natural logarithm of a figure as it was typed, that figure.
    log_of: Decimal | None = None
    # How it was worked. None, again, for a figure.
    worked_by: Formula | None = None

    @property
    def form(self) -> Formula:
        return self.worked_by or Number(Figure(str(self.value), self.value))

    @property
    def is_formula(self) -> bool:
        return self.worked_leeway is not None

    @property
    def leeway(self) -> Decimal:
        """A whole number is taken as exact, and any other figure as rounded."""
        if self.worked_leeway is not None:
            return self.worked_leeway
        exponent = self.value.as_tuple().exponent
        if not isinstance(exponent, int) or exponent >= 0:
            return Decimal(0)
        return Decimal("0.5").scaleb(min(exponent, -_FEWEST_DECIMALS))

    def to_number(self) -> Decimal:
        if not self.is_formula or not self.value.is_finite():
            return Decimal(self.value)
        formula = (InexactTyped if isinstance(self.value, Inexact) else Typed)(self.value)
        formula.leeway = float(self.leeway) if self.leeway.is_finite() else 0.0
        formula.form = self.form
        if isinstance(formula, InexactTyped):
            formula.log_of = self.log_of
        return formula

    def as_percent(self) -> "Quantity":
        leeway = self.worked_leeway and self.worked_leeway.scaleb(-2, EXACT)
        return Quantity(
            type(self.value)(self.value.scaleb(-2, EXACT)),
            leeway,
            None,
            self.worked_by and self.worked_by / 100,
        )

    def negated(self) -> "Quantity":
        return Quantity(
            type(self.value)(self.value.copy_negate()),
            self.worked_leeway,
            None,
            self.worked_by and -self.worked_by,
        )

    def plus(self, other: "Quantity") -> "Quantity":
        return Quantity(
            self.value + other.value, self.leeway + other.leeway, None, self.form + other.form
        )

    def times(self, other: "Quantity") -> "Quantity":
        leeway = self.leeway * abs(other.value) + other.leeway * abs(self.value)
        return Quantity(self.value * other.value, leeway, None, self.form * other.form)

    def over(self, other: "Quantity") -> "Quantity":
        value = quotient(self.value, other.value)
        leeway = quotient(self.leeway + abs(value) * other.leeway, abs(other.value))
        return Quantity(value, leeway, None, self.form / other.form)

    def log(self) -> "Quantity":
        leeway = quotient(self.leeway, abs(self.value))
        return Quantity(
            natural_log(self.value), leeway, None if self.is_formula else self.value, ln(self.form)
        )

    def root(self) -> "Quantity":
        value = square_root(self.value)
        return Quantity(value, quotient(self.leeway, 2 * abs(value)), None, sqrt(self.form))

    def tanh(self) -> "Quantity":
        value = hyperbolic_tangent(self.value)
        return Quantity(value, self.leeway * (1 - value * value), None, tanh(self.form))

    def is_huge_to_the(self, exponent: "Quantity") -> bool:
        nats = natural_log(abs(self.value)) * exponent.value
        return nats.is_finite() and abs(nats) > limits.POWER_OF_E

    def to_the(self, exponent: "Quantity") -> "Quantity":
        nats = (
            exponent if self is E else self._replace(value=_size(self.value)).log().times(exponent)
        )
        value = power_of_e(exponent.value) if self is E else raised(self.value, exponent.value)
        return Quantity(value, abs(value) * nats.leeway, None, power(self.form, exponent.form))


def _size(value: Decimal) -> Decimal:
    return -value if value < 0 else value


E = Quantity(power_of_e(Decimal(1)), Decimal(0), None, exp(1))
