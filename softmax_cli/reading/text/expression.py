"""The text of a person's own formula, as a tree. Nothing in it is ever run.

Python's parser sees only an outline, with a stand-in for each token. So ^ binds as a power does,
and a name such as lambda is no keyword.
"""

import ast
import re
from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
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
# Each stand-in is this wide, so a column of the outline says which token it is.
_WIDTH = 3
_STAND_INS = {"number": "0", "name": "x", "^": "**"}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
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
    subscript: str | None

    @property
    def is_a_value(self) -> bool:
        return self.kind in ("number", "name")


def parse_expression(text: str, fault: Fault) -> Expression:
    tokens = [*map(_token, _TOKEN.finditer(text))]
    _refuse_stray_signs(tokens, fault)
    _refuse_missing_operators(tokens, fault)
    _refuse_unmatched_brackets(tokens, fault)
    outline = "".join(
        _STAND_INS.get(each.kind if each.is_a_value else each.text, each.text).ljust(_WIDTH)
        for each in tokens
    )
    for before, after in pairwise([None, *tokens, None]):
        is_open = before is None or before.kind == "operator" or before.text == "("
        if is_open and (after is None or after.text in ("*", "/", "^", "**", ")")):
            raise fault("a number or a name is missing here.", after.column if after else len(text))
    return _Tree(tokens, fault).of(ast.parse(outline, mode="eval").body)


def _token(found: re.Match[str]) -> _Token:
    kind = "name" if found["name"] else found.lastgroup or ""
    return _Token(kind, found[kind], found.start(), found["index"])


def _refuse_stray_signs(tokens: list[_Token], fault: Fault) -> None:
    has_e = any(token.text == "e" for token in tokens)
    for token in tokens:
        if token.kind == "stray":
            other = f"{quoted(token.text)} is not read. Use + - * / ^ and round brackets."
            raise fault(_STRAYS.get(token.text, other), token.column)
        if has_e and (found := re.fullmatch(r"(.+)e([-+].+)", token.text)):
            fix = f"Write {found[1]}*e{found[2]} or {found[1]}*10^{found[2].removeprefix('+')}."
            raise fault(f"{token.text} can be read two ways beside e. {fix}", token.column)


def _refuse_missing_operators(tokens: list[_Token], fault: Fault) -> None:
    for left, right in pairwise(tokens):
        is_bare_name = left.kind == "name" and left.subscript is None
        if is_bare_name and right.text == "(":
            _refuse_unknown_function(left, fault)
        elif is_bare_name and left.text in (*FUNCTION_NAMES, "log") and right.is_a_value:
            raise fault(
                f"a function needs brackets, as in {left.text}({right.text}).", right.column
            )
        elif left.kind == right.kind == "number":
            raise fault("an operator is missing. A list goes in brackets: [1, 2].", right.column)
        elif (left.is_a_value or left.text == ")") and (right.is_a_value or right.text == "("):
            raise fault("a product needs its *, as in 2*z.", right.column)


def _refuse_unknown_function(name: _Token, fault: Fault) -> None:
    if name.text == "log":
        raise fault("log has no base. Write ln, log2 or log10.", name.column)
    if name.text not in FUNCTION_NAMES:
        hint = did_you_mean(name.text, FUNCTION_NAMES) or (
            f" A product needs its *, and an index has square brackets. "
            f"The functions are {listed(FUNCTION_NAMES)}."
        )
        raise fault(f"{name.text} is no function.{hint}", name.column)


def _refuse_unmatched_brackets(tokens: list[_Token], fault: Fault) -> None:
    opened: list[int] = []
    for token in tokens:
        if token.text == "(":
            opened.append(token.column)
        elif token.text == ")" and not opened:
            raise fault("this bracket closes nothing.", token.column)
        elif token.text == ")":
            opened.pop()
        if len(opened) > limits.NESTING:
            raise _too_deep(fault, token)
    if opened:
        raise fault("this bracket is never closed.", opened[-1])


def _too_deep(fault: Fault, token: _Token) -> InputError:
    said = f"it is nested more than {limits.NESTING} deep. Give a part of it a name of its own."
    return fault(said, token.column)


class _Tree(NamedTuple):
    tokens: list[_Token]
    fault: Fault

    def of(self, node: ast.expr, depth: int = 0) -> Expression:
        token = self.tokens[node.col_offset // _WIDTH]
        if depth > limits.NESTING:
            raise _too_deep(self.fault, token)
        match node:
            case ast.Constant():
                return self._constant(token)
            case ast.Name():
                return Reference(token.text, token.column, token.subscript)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.of(operand, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                return Operation("-", (self.of(operand, depth + 1),), token.column)
            case ast.Call(args=[operand]):
                return Operation(token.text, (self.of(operand, depth + 1),), token.column)
            case ast.BinOp(left, operator, right):
                # A long sum is flat, though Python nests it.
                step = int(not isinstance(operator, ast.Add | ast.Sub))
                operands = self.of(left, depth + step), self.of(right, depth + 1)
                after = self.tokens[(left.end_col_offset or 0) // _WIDTH + 1 :]
                column = next(each.column for each in after if each.kind == "operator")
                return Operation(_OPERATORS[type(operator)], operands, column)
        raise TypeError(node)

    def _constant(self, token: _Token) -> Constant:
        value = Decimal(token.text)
        if abs(value.adjusted()) > _LARGEST_EXPONENT:
            raise self.fault("this number is out of the range of a double.", token.column)
        return Constant(value)
