"""Arithmetic as plain text, in pieces that a line may break between."""

from softmax_cli.document.maths import (
    Exp,
    Expression,
    Log,
    Max,
    Product,
    Quotient,
    Sum,
    Tagged,
    Tanh,
)
from softmax_cli.maths.figures import Figure


def pieces(expression: Expression) -> list[str]:
    match expression:
        case Sum(terms):
            (sign, first), *others = terms
            start = "-" + _operand(first, product=True) if sign else _first(first)
            return [start, *(f"{sign} {_operand(term, product=True)}" for sign, term in others)]
        case Max(of):
            return ("max(" + ", ".join(figure.text for figure in of) + ")").split()
        case Quotient(top, bottom):
            return [_first(top), f"/ {_operand(bottom)}"]
    return [text(expression)]


def text(expression: Expression) -> str:
    match expression:
        case Figure():
            return expression.text
        case Tagged(figure, tag):
            return f"{figure.text} [{tag}]"
        case Product(left, right):
            return f"{_first(left)} × {_operand(right)}"
        case Exp(power):
            inner = text(power)
            return f"e^({inner})" if "e" in inner or " " in inner else f"e^{inner}"
        case Tanh(of):
            return f"tanh({of.text})"
        case Log(of, base):
            return f"{'ln' if base == 'e' else f'log{base}'}({text(of)})"
    return " ".join(pieces(expression))


def _first(expression: Expression) -> str:
    return f"({text(expression)})" if isinstance(expression, Sum) else text(expression)


def _operand(expression: Expression, *, product: bool = False) -> str:
    """What follows an operator is bracketed if it is negative, or binds less tightly."""
    if product and isinstance(expression, Product) and text(expression.left).startswith("-"):
        return f"({text(expression.left)}) × {_operand(expression.right)}"
    inner = text(expression)
    loose = isinstance(expression, Sum) or (isinstance(expression, Product) and not product)
    return f"({inner})" if loose or inner.startswith("-") else inner
