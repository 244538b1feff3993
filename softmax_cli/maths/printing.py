"""A formula as plain text and as TeX, in pieces that a line may break between.

The TeX avoids commands such as `\\,`, which Markdown would read as escapes.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import (
    Call,
    Delta,
    Entry,
    Formula,
    Named,
    Number,
    Pad,
    Reduce,
    Sum,
    Tagged,
    exp,
    fraction,
    maximum,
    over,
    parts_of,
    power,
    sqrt,
    times,
    weigh,
)
from softmax_cli.maths.variable import BREAK, Symbol, joined

# How tightly the place that a formula stands in binds it.
_FREE, _TERM, _FACTOR, _DIVIDEND, _DIVISOR = range(5)
# A fraction cannot break, so TeX sets one with more terms than this after a slash.
_TERMS_IN_A_FRACTION = 3
# A product stays in one piece, unless it has so much TeX that it may be too wide for a phone.
_LONGEST_PRODUCT = 70


def tex_number(figure: Figure) -> str:
    if figure.tex:
        return figure.tex
    text = re.sub(r"√(\d+)", r"\\sqrt{\1}", figure.text)
    mantissa, _, power = text.replace("inf", r"\infty").replace("ln", r"\ln").partition("e")
    return rf"{mantissa} \cdot 10^{{{power}}}" if power else mantissa


def as_symbol(formula: Formula, *, is_indexed: bool = False, at: Mapping[str, int] = {}) -> Symbol:
    """A formula that still has letters. `at` gives numbers for some of its indexes."""
    numbers = {name: axis.number_of(at[name]) for name, axis in formula.axes.items() if name in at}
    indexes = numbers if is_indexed else None
    first, *others = Printer(is_tex=True, indexes=indexes).pieces(formula)
    tex = joined(first, *(joined(BREAK, " ", piece) for piece in others))
    return tex._replace(plain=Printer(indexes=indexes).text(formula))


class Printer(NamedTuple):
    is_tex: bool = False
    # None leaves the indexes out. Otherwise it has what stands for any that is not just its letter.
    indexes: Mapping[str, str] | None = None

    def text(self, formula: Formula, within: int = _FREE, *, is_first: bool = True) -> str:
        return " ".join(self.pieces(formula, within, is_first=is_first))

    def pieces(self, formula: Formula, within: int = _FREE, *, is_first: bool = True) -> list[str]:
        """What follows an operator is bracketed if it is negative, or binds less tightly."""
        match formula:
            case Number(figure):
                text = tex_number(figure) if self.is_tex else figure.text
                return [f"({text})" if text.startswith("-") and not is_first else text]
            case Sum():
                return self._sum(formula, within, is_first)
            case Call(function, (weight, Call(inner, (Number(top), bottom)))) if (
                function is weigh and inner is over and top.value == 1
            ):
                return self.pieces(weight / bottom, within, is_first=is_first)
            case Call(function, (left, right)) if function in (times, weigh, over):
                if within == _DIVISOR:
                    return _bracketed(self.pieces(formula))
                join = self._quotient if function is over else self._product
                return join(left, right, is_first)
            case Call(function, (top, bottom)) if function is fraction:
                return [self._fraction(top, bottom, within, is_first)]
            case Call(function, (base, exponent)) if function is power:
                return self._power(base, exponent)
            case Call():
                return self._call(formula)
            case Reduce():
                return self._reduce(formula, within, is_first)
            case Tagged(body, tag):
                text = self.text(body, within, is_first=is_first)
                return [
                    rf"\underset{{\text{{{tag}}}}}{{{text}}}" if self.is_tex else f"{text} [{tag}]"
                ]
            case Pad(subscript, body, offset):
                moved = {subscript: f"{subscript}{offset:+}"} if offset else {}
                return self._replace(indexes={**moved, **(self.indexes or {})}).pieces(body)
            case Entry(variable, subscripts):
                name = self._name(variable.symbol, variable.in_view(tuple(subscripts)))
                return [f"({name})" if within == _DIVISOR and "/" in name else name]
            case Delta(subscripts, axis, index):
                own = ((self.indexes or {}).get(each, each) for each in subscripts)
                is_plain = self.indexes is None and len(subscripts) == 2
                indexes = [] if is_plain else [*own, axis.number_of(index)][:2]
                return [Symbol("δ", r"\delta").indexed(*indexes).text(is_tex=self.is_tex)]
            case Named(symbol):
                return [symbol.text(is_tex=self.is_tex)]
        raise TypeError(formula)

    def _name(self, symbol: Symbol, subscripts: tuple[str, ...]) -> str:
        if self.indexes is not None:
            symbol = symbol.indexed(*(self.indexes.get(each, each) for each in subscripts))
        return symbol.text(is_tex=self.is_tex)

    def _sum(self, formula: Sum, within: int, is_first: bool) -> list[str]:
        (sign, first), *others = formula.terms
        if sign == "+" and not others:
            return self.pieces(first, within, is_first=is_first)
        if within != _FREE and (others or not is_first):
            return _bracketed(self.pieces(formula))
        if sign == "+":
            pieces = self.pieces(first)
        else:
            pieces = _wrapped("-", self.pieces(first, _TERM, is_first=False))
        for sign, term in others:
            pieces += _wrapped(f"{sign} ", self.pieces(term, _TERM, is_first=False))
        return pieces

    def _product(self, left: Formula, right: Formula, is_first: bool) -> list[str]:
        *before, last = self._before_an_operator(left, _FACTOR, is_first)
        sign = r"\times" if self.is_tex else "×"
        first, *after = _wrapped(f"{sign} ", self.pieces(right, _FACTOR, is_first=False))
        may_break = self.is_tex and len(last) + len(first) > _LONGEST_PRODUCT
        return [*before, *([last, first] if may_break else [f"{last} {first}"]), *after]

    def _quotient(self, top: Formula, bottom: Formula, is_first: bool) -> list[str]:
        if self.is_tex and len(self.pieces(top)) <= _TERMS_IN_A_FRACTION:
            return [rf"\frac{{{self.text(top)}}}{{{self.text(bottom)}}}"]
        divisor = _wrapped("/ ", self._inner(bottom, _DIVISOR, is_first=False))
        return [*self._before_an_operator(top, _DIVIDEND, is_first), *divisor]

    def _before_an_operator(self, formula: Formula, within: int, is_first: bool) -> list[str]:
        """A Σ would seem to take in what follows it."""
        if _ends_in_a_sigma(formula):
            return _bracketed(self.pieces(formula))
        return self.pieces(formula, within, is_first=is_first)

    def _fraction(self, top: Formula, bottom: Formula, within: int, is_first: bool) -> str:
        if self.is_tex:
            return rf"\frac{{{self.text(top)}}}{{{self.text(bottom)}}}"
        text = f"{self.text(top, _DIVIDEND)}/{self.text(bottom, _DIVISOR, is_first=False)}"
        return f"({text})" if within >= _DIVIDEND else text

    def _power(self, base: Formula, exponent: Formula) -> list[str]:
        pieces = self.pieces(base)
        if not _stands_alone(base):
            pieces = _bracketed(pieces)
        elif self.is_tex and isinstance(base, Entry | Named) and "^" in pieces[0]:
            pieces = _wrapped("{", pieces, "}")
        return _wrapped("", pieces, self._raised(exponent))

    def _raised(self, exponent: Formula) -> str:
        return f"^{{{self.text(exponent)}}}" if self.is_tex else f"^{self._close_up(exponent)}"

    def _close_up(self, formula: Formula) -> str:
        """An exponent or what is under a root, in plain text."""
        text = self.text(formula)
        return f"({text})" if re.search(r"[ e/^]", text) else text

    def _inner(self, formula: Formula, within: int = _FREE, *, is_first: bool = True) -> list[str]:
        """A divisor or an argument. Plain text keeps it together, so that lines can be aligned."""
        pieces = self.pieces(formula, within, is_first=is_first)
        return pieces if self.is_tex else [" ".join(pieces)]

    def _call(self, call: Call) -> list[str]:
        function = call.function
        if function is exp:
            return [f"e{self._raised(call.operands[0])}"]
        if function is sqrt and self.is_tex:
            return [rf"\sqrt{{{self.text(call.operands[0])}}}"]
        if function is sqrt:
            return [f"√{self._close_up(call.operands[0])}"]
        *earlier, last = map(self._inner, call.operands)
        pieces = [piece for each in earlier for piece in _wrapped("", each, ",")] + last
        return _wrapped(function.name.text(is_tex=self.is_tex), _bracketed(pieces))

    def _reduce(self, reduction: Reduce, within: int, is_first: bool) -> list[str]:
        if reduction.body.axes[reduction.subscript].is_singleton_batch:
            return self.pieces(reduction.body, within, is_first=is_first)
        if not reduction.is_total:
            return self.pieces(maximum(reduction.body))
        below = "" if self.indexes is None else f"_{reduction.subscript}"
        if reduction.is_over_a_matrix and not (self.is_tex and below):
            return self.pieces(reduction.body, within, is_first=is_first)
        sigma = rf"\sum{below} " if self.is_tex else "Σ "
        return _wrapped(sigma, self.pieces(reduction.body, _TERM))


def _stands_alone(base: Formula) -> bool:
    """Whether it can be raised to a power with no brackets around it."""
    match base:
        case Number(figure):
            return figure.text.replace(".", "").isdigit()
        case Call(function):
            return bool(function.name.plain) and function is not fraction
        case Entry(variable):
            return not re.search("[ /]", variable.symbol.plain)
        case Named(symbol):
            return not re.search("[ /]", symbol.plain)
    return False


def _ends_in_a_sigma(formula: Formula) -> bool:
    match formula:
        case Reduce(subscript, body, is_total):
            return _ends_in_a_sigma(body) if body.axes[subscript].is_singleton_batch else is_total
        case Call(function) if function in (times, weigh, over):
            return _ends_in_a_sigma(parts_of(formula)[-1])
        case Sum(((_, term),)):
            return _ends_in_a_sigma(term)
    return False


def _bracketed(pieces: list[str]) -> list[str]:
    """Tall around TeX's fractions. A \\left would need its \\right on the same line."""
    if any(r"\frac" in piece for piece in pieces):
        return _wrapped(r"\biggl( ", pieces, r" \biggr)")
    return _wrapped("(", pieces, ")")


def _wrapped(opening: str, pieces: list[str], closing: str = "") -> list[str]:
    first, *others = pieces
    *start, last = [opening + first, *others]
    return [*start, last + closing]
