"""Exact values in SymPy, tidied and turned back into formulas. Only --exact loads this."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import reduce
from operator import itemgetter, mul
from typing import Any, TypeAlias

import sympy

from softmax_cli import limits
from softmax_cli.maths.arithmetic import TRUSTED_DIGITS, quotient
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Delta,
    Entry,
    Formula,
    Function,
    Named,
    Number,
    Pad,
    Reduce,
    Sum,
    Tagged,
    absolute,
    exp,
    fraction,
    ln,
    logistic,
    maximum,
    over,
    parts_of,
    power,
    signum,
    sqrt,
    step,
    tanh,
    the_constant_e,
    times,
    weigh,
)
from softmax_cli.maths.printing import Printer
from softmax_cli.maths.variable import Index, Variable

Exact: TypeAlias = Any

# A rewrite that does not save this share of a form's length only hides where the form came from.
_WORTH_REWRITING = 1 / 3
# SymPy's rewrites take long on more operations than this, and would not bring them under the limit.
_MOST_OPERATIONS = 60
# It works a power of a fraction out in full, and splits a logarithm by factoring what is in it.
_LARGEST_EXPONENT, _LARGEST_FACTORED = 10_000, 10**12


class NoShortForm(Exception):
    """The value's exact form is too long to be of use."""


def _size(value: Exact) -> Exact:
    return value.evalf(TRUSTED_DIGITS)


def _raised(base: Exact, exponent: Exact) -> Exact:
    is_worked_out = base is not sympy.E or exponent.has(sympy.log)
    if is_worked_out and exponent.is_finite and abs(_size(exponent)) > _LARGEST_EXPONENT:
        raise NoShortForm
    return base**exponent


def _logarithm(value: Exact) -> Exact:
    return -sympy.oo if value == 0 else sympy.expand_log(sympy.log(value))


_FUNCTIONS: dict[Function, Callable[..., Exact]] = {
    times: mul,
    weigh: mul,
    over: lambda top, bottom: top / bottom,
    power: _raised,
    exp: lambda exponent: _raised(sympy.E, exponent),
    sqrt: sympy.sqrt,
    tanh: sympy.tanh,
    ln: _logarithm,
    LOGS["2"]: lambda value: _logarithm(value) / sympy.log(2),
    LOGS["10"]: lambda value: _logarithm(value) / sympy.log(10),
    maximum: lambda *values: max(values, key=_size),
    step: lambda value: sympy.Integer(int(bool(_size(value) > 0))),
    absolute: lambda value: value * sympy.sign(_size(value)),
    signum: lambda value: sympy.sign(_size(value)),
    logistic: lambda value: 1 / (1 + _raised(sympy.E, -value)),
}


class Algebra:
    """It remembers the order in which each sum was met, and writes it so from then on."""

    def __init__(self, value_of: Callable[[Variable, Index], Exact]) -> None:
        self._value_of = value_of
        self._order: dict[Exact, list[Exact]] = {}

    def evaluate(self, formula: Formula, at: Mapping[str, int]) -> Exact:
        match formula:
            case Number(figure):
                return from_decimal(figure.value)
            case Entry(variable, subscripts):
                return self._value_of(variable, tuple(at[each] for each in subscripts))
            case Sum(terms):
                signed = ((sign, self.evaluate(term, at)) for sign, term in terms)
                return self._added([-term if sign == "-" else term for sign, term in signed])
            case Call(function, (weight, _)) if (
                function is weigh and self.evaluate(weight, at) == 0
            ):
                return sympy.Integer(0)
            case Call(function, operands):
                return _FUNCTIONS[function](*(self.evaluate(each, at) for each in operands))
            case Reduce(subscript, body, is_total):
                indexes = range(body.axes[subscript].size)
                values = [self.evaluate(body, {**at, subscript: index}) for index in indexes]
                return self._added(values) if is_total else max(values, key=_size)
            case Pad(subscript, body, offset, _, fill):
                index = at[subscript] + offset
                is_inside = 0 <= index < body.axes[subscript].size
                moved = {**at, subscript: index}
                return self.evaluate(body, moved) if is_inside else sympy.Integer(fill)
            case Delta():
                return sympy.Integer(int(formula.is_one(at)))
            case Named() | Tagged():
                return self.evaluate(parts_of(formula)[0], at)
        raise TypeError(formula)

    def _added(self, terms: list[Exact]) -> Exact:
        total = sympy.Add(*terms)
        written = [each for term in terms for each in self._terms_of(term) if each != 0]
        if total.is_Add and len(written) == len(total.args) and {*written} == {*total.args}:
            self._order.setdefault(total, written)
        return total

    def _terms_of(self, value: Exact) -> list[Exact]:
        if not value.is_Add:
            return [value]
        if len(value.args) > limits.EXACT_FORM_LENGTH:
            raise NoShortForm
        return self._order.get(value) or sorted(value.args, key=lambda term: -_size(term))

    def tidied(self, value: Exact, *, in_decimals: bool) -> tuple[Exact, Formula]:
        """As it came, unless a cheap rewrite has fewer divisions, or is much shorter."""
        if not value.is_Atom and sympy.count_ops(value) > _MOST_OPERATIONS:
            raise NoShortForm
        short = []
        for each in dict.fromkeys([value, *_rewrites(value)]):
            form = self.as_formula(each, in_decimals=in_decimals)
            if (length := len(Printer().text(form))) <= limits.EXACT_FORM_LENGTH:
                divisions = sum(part.exp.is_negative is True for part in _powers_in(each))
                weight = length * (1 - _WORTH_REWRITING) if each is value else length
                short.append(((not each.is_Rational, divisions, weight), (each, form)))
        if not short:
            raise NoShortForm
        return min(short, key=itemgetter(0))[1]

    def as_formula(self, value: Exact, *, in_decimals: bool) -> Formula:
        def written(part: Exact) -> Formula:
            return self.as_formula(part, in_decimals=in_decimals)

        if value.is_Add:
            signed = ((term.as_coeff_Mul()[0] < 0, term) for term in self._terms_of(value))
            return Sum(
                tuple(("-", written(-t)) if less else ("+", written(t)) for less, t in signed)
            )
        if value.is_Number:
            return _number(value, in_decimals=in_decimals)
        if value.as_coeff_Mul()[0] < 0:
            return -written(-value)
        if value.is_Mul or (value.is_Pow and value.exp.is_negative):
            return self._product(value, written, in_decimals=in_decimals)
        if value is sympy.E:
            return the_constant_e()
        if value.is_Pow:
            base = written(value.base)
            return sqrt(base) if value.exp == sympy.S.Half else power(base, written(value.exp))
        functions = {sympy.exp: exp, sympy.log: ln, sympy.tanh: tanh}
        if value.func not in functions:
            raise NoShortForm
        return functions[value.func](written(value.args[0]))

    def _product(
        self, value: Exact, written: Callable[[Exact], Formula], *, in_decimals: bool
    ) -> Formula:
        share, factors = value.as_coeff_mul(rational=True)
        stays_whole = in_decimals and _as_decimal(share) is not None
        top, bottom = ([share], []) if stays_whole else ([share.numerator], [share.denominator])
        for factor in sorted(factors, key=lambda each: each.is_Add):
            is_below = factor.is_Pow and factor.exp.is_negative
            (bottom if is_below else top).append(1 / factor if is_below else factor)

        def product(parts: list[Exact]) -> Formula:
            kept = [sympy.S(each) for each in parts if each != 1] or [sympy.S.One]
            return reduce(mul, map(written, kept))

        is_a_fraction = any(each != 1 for each in bottom)
        return fraction(product(top), product(bottom)) if is_a_fraction else product(top)


def _powers_in(value: Exact) -> list[Exact]:
    """Each time that one comes, which `atoms` would count once."""
    return [part for part in sympy.preorder_traversal(value) if part.is_Pow]


def _rewrites(value: Exact) -> list[Exact]:
    """Over one divisor, multiplied out, and with the logarithms of whole numbers split up."""
    if value.is_Atom:
        return []
    # Left to itself, SymPy would rescale the powers of e, and the course's sum would be lost.
    hidden = {each: sympy.Dummy() for each in (sympy.E, *value.atoms(sympy.exp))}
    top, bottom = sympy.fraction(sympy.together(value.xreplace(hidden)))
    share, bottom = bottom.as_content_primitive()
    top, shown = sympy.expand_mul(top / share), {dummy: each for each, dummy in hidden.items()}
    rewrites = [(each / bottom).xreplace(shown) for each in (top, sympy.factor_terms(top))]
    rewrites.append(sympy.expand_mul(value))
    inside = [each.args[0] for each in value.atoms(sympy.log)]
    if inside and all(each.is_Integer and each < _LARGEST_FACTORED for each in inside):
        rewrites.append(sympy.together(sympy.expand_log(value, factor=True)))
    return rewrites


def from_decimal(value: Decimal) -> Exact:
    if value.is_infinite():
        return sympy.oo if value > 0 else -sympy.oo
    return sympy.Rational(*value.as_integer_ratio())


def _as_decimal(value: Exact) -> Decimal | None:
    """Of a fraction whose decimals end."""
    decimal = quotient(Decimal(value.numerator), Decimal(value.denominator))
    return decimal if from_decimal(decimal) == value else None


def _number(value: Exact, *, in_decimals: bool) -> Formula:
    if not value.is_Rational:
        return Number(Figure(str(float(value)), Decimal(float(value))))
    if max(abs(value.numerator), value.denominator) >= 10**limits.EXACT_FORM_LENGTH:
        raise NoShortForm
    if (in_decimals or value.is_Integer) and (decimal := _as_decimal(value)) is not None:
        return Number(Figure(f"{decimal:f}", decimal))
    size = fraction(abs(value.numerator), value.denominator)
    return -size if value < 0 else size
