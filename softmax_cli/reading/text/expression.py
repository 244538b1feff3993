"""The text of a person's own formula, as a tree. Nothing in it is ever run.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed}
signed  = ("+" | "-") signed | atom ["^" signed]
atom    = number | name ["[" index "]"] | [function] "(" sum ")"
"""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from softmax_cli import limits
from softmax_cli.core.definition import FUNCTION_NAMES, Constant, Expression, Operation, Reference
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.text import listed, quoted

# Makes the error for a fault at a column.
Fault: TypeAlias = Callable[[str, int], InputError]

NAME = "[A-Za-z][A-Za-z0-9_]*+"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{{1,3}}+(?![0-9]))?)
    |(?P<name>{NAME})(?:\ *+\[(?P<index>[^][]*+)\])?
    |(?P<operator>\*\*|[-+*/^])
    |(?P<bracket>[()])
    |(?P<stray>\S)""",
    re.X,
)
_STRAYS = {
    ",": "a decimal has a point, and a function one argument. max(0, x) is (x + abs(x))/2.",
    "[": 'an index follows a name, as in p[0]. A list has a name of its own, as in "v = [1, 2]".',
    "=": "a formula has one =, after its name.",
}
# Beyond this a number is no double.
_LARGEST_EXPONENT = 308


class _Token(NamedTuple):
    kind: str
    text: str
    column: int
    typed_index: str | None


def parse_expression(text: str, fault: Fault) -> Expression:
    tokens = [*map(_token, _TOKEN.finditer(text))]
    _refuse_stray_signs(tokens, fault)
    parser = _Parser([*tokens, _Token("end", "", len(text), None)], fault)
    expression = parser.sum(depth=0)
    if closer := parser.take(")"):
        raise fault("this bracket closes nothing.", closer.column)
    return expression


def _token(found: re.Match[str]) -> _Token:
    kind = "name" if found["name"] else found.lastgroup or ""
    return _Token(kind, found[kind].replace("**", "^"), found.start(), found["index"])


def _refuse_stray_signs(tokens: list[_Token], fault: Fault) -> None:
    has_e = any(token.text == "e" for token in tokens)
    for token in tokens:
        if token.kind == "stray":
            other = f"{quoted(token.text)} is not read. Use + - * / ^ and round brackets."
            raise fault(_STRAYS.get(token.text, other), token.column)
        if has_e and (found := re.fullmatch(r"(.+)e([-+].+)", token.text)):
            fix = f"Write {found[1]}*e{found[2]} or {found[1]}*10^{found[2].removeprefix('+')}."
            raise fault(f"{token.text} can be read two ways beside e. {fix}", token.column)


class _Parser(NamedTuple):
    """One method for each rule of the grammar. Each takes its tokens off the front."""

    tokens: list[_Token]
    fault: Fault

    def take(self, *texts: str) -> _Token | None:
        return self.tokens.pop(0) if self.tokens[0].text in texts else None

    def sum(self, depth: int) -> Expression:
        value = self.product(depth)
        while sign := self.take("+", "-"):
            value = Operation(sign.text, (value, self.product(depth)), sign.column)
        return value

    def product(self, depth: int) -> Expression:
        value = self.signed(depth)
        while sign := self.take("*", "/"):
            depth += 1
            value = Operation(sign.text, (value, self.signed(depth)), sign.column)
        return value

    def signed(self, depth: int) -> Expression:
        if depth > limits.NESTING:
            fix = "Give a part of it a name of its own."
            raise self.fault(f"it is nested more than {limits.NESTING} deep. {fix}", self.column)
        if sign := self.take("+", "-"):
            value = self.signed(depth + 1)
            return Operation("-", (value,), sign.column) if sign.text == "-" else value
        value, following = self.atom(depth), self.tokens[0]
        if following.kind == "number" and isinstance(value, Constant):
            raise self.fault(
                "an operator is missing. A list goes in brackets: [1, 2].", self.column
            )
        if following.kind in ("number", "name") or following.text == "(":
            raise self.fault("a product needs its *, as in 2*z.", self.column)
        if self.take("^"):
            return Operation("^", (value, self.signed(depth + 1)), following.column)
        return value

    def atom(self, depth: int) -> Expression:
        kind, text, column, typed_index = self.tokens.pop(0)
        if text == "(":
            value = self.sum(depth + 1)
            if not self.take(")"):
                raise self.fault("this bracket is never closed.", column)
            return value
        if kind == "number":
            if abs(Decimal(text).adjusted()) > _LARGEST_EXPONENT:
                raise self.fault("this number is out of the range of a double.", column)
            return Constant(Decimal(text))
        if kind != "name":
            raise self.fault("a number or a name is missing here.", column)
        following = self.tokens[0]
        if typed_index is None and following.text == "(":
            self._refuse_unknown_function(text, column)
            return Operation(text, (self.atom(depth),), column)
        if text in (*FUNCTION_NAMES, "log") and following.kind in ("number", "name"):
            fix = f"as in {text}({following.text})"
            raise self.fault(f"a function needs brackets, {fix}.", self.column)
        return Reference(text, column, typed_index)

    @property
    def column(self) -> int:
        return self.tokens[0].column

    def _refuse_unknown_function(self, name: str, column: int) -> None:
        if name == "log":
            raise self.fault("log has no base. Write ln, log2 or log10.", column)
        if name not in FUNCTION_NAMES:
            hint = did_you_mean(name, FUNCTION_NAMES) or (
                f" A product needs its *, and an index has square brackets. "
                f"The functions are {listed(FUNCTION_NAMES)}."
            )
            raise self.fault(f"{name} is no function.{hint}", column)
