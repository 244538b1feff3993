"""The key `let`: a person's own formulas, lists and constants. Nothing in them is ever run.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed}
signed  = ("+" | "-") signed | atom ["^" signed]
atom    = number | name ["[" index "]"] | [function] "(" sum ")"
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.core.definition import (
    FUNCTION_NAMES,
    Constant,
    Definition,
    Expression,
    Operation,
    Reference,
    formula_error,
)
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about, did_you_mean
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.networks.formula_names import taken_names
from softmax_cli.reading.arrays import read_plain, refuse_unusable
from softmax_cli.reading.fields import formulas_by_name
from softmax_cli.reading.parts import read_index
from softmax_cli.reading.scanner import MAY_BE_A_SUM_WITH_E, two_readings_of_e
from softmax_cli.text import listed, quoted

# Makes the error for a fault at a column.
Fault: TypeAlias = Callable[[str, int], InputError]
NAME = "[A-Za-z][A-Za-z0-9_]*+"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{{1,3}}+(?![0-9]))?)
    |(?P<name>{NAME})(?:\ *+\[(?P<index>[^][]*+)\])?
    |(?P<operator>\*\*|[-+*/^])
    |(?P<raised>⁻?[⁰¹²³⁴-⁹]++)
    |(?P<bracket>[()])
    |(?P<stray>\S)""",
    re.X,
)
_TYPESET = str.maketrans("−–×·⋅÷", "--***/")
_STRAYS = {
    ",": "a decimal has a point, and a function one argument. max(0, x) is (x + abs(x))/2.",
    "[": 'an index follows a name, as in p[0]. A list has a name of its own, as in "v = [1, 2]".',
    "=": "a formula has one =, after its name.",
}
# Beyond this a number is no double.
_LARGEST_EXPONENT = 308


def read_formulas(value: Any, problem: Problem, sample: int | None) -> dict[str, Definition]:
    written = formulas_by_name(value)
    if len(written) > limits.FORMULAS:
        raise InputError(f"let: give at most {limits.FORMULAS} formulas.")
    definitions = (_definition(name, each, problem, sample) for name, each in written.items())
    return {each.name: each for each in definitions}


def _definition(typed_name: str, value: Any, problem: Problem, sample: int | None) -> Definition:
    name = re.sub(r" *\[ *sample *\]\Z", "", typed_name)
    _refuse_unfit_name(name, problem)
    is_by_sample = name != typed_name
    is_text = isinstance(value, str) and not value.lstrip().startswith("[")
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    text = " ".join(str(value).split()) if is_text or is_number else ""
    read: Expression | Array
    if is_by_sample or not (is_text or is_number):
        read = _list(name, value, problem.by_column)
        if sample is not None and (is_by_sample or read.ndim > 1):
            read = read[sample - problem.count_from :][:1]
    elif len(text) > limits.FORMULA_LENGTH:
        fix = "Give a part of it a name of its own."
        raise formula_error(name, text, f"it has over {limits.FORMULA_LENGTH} characters. {fix}")
    else:
        read = parse_expression(text, partial(formula_error, name, text))
        if (number := _bare_number(read)) is not None:
            read = np.array(number)
    return Definition(name, text, read, partial(read_index, problem=problem), is_by_sample)


def _refuse_unfit_name(name: str, problem: Problem) -> None:
    if not re.fullmatch(NAME, name) or len(name) > limits.FORMULA_NAME_LENGTH:
        raise InputError(
            f"let: {quoted(name)} cannot be a name. Use up to {limits.FORMULA_NAME_LENGTH} of the "
            "letters a to z, digits and _, with a letter first."
        )
    if name in (*FUNCTION_NAMES, *taken_names(problem.network)) and name not in ("loss", "log"):
        raise InputError(f"let {name}: that name is taken. Choose another, such as my_{name}.")


def _list(name: str, value: Any, by_column: bool) -> Array:
    with about(f"let {name}"):
        if isinstance(value, Mapping):
            raise InputError("give a formula in quotes, or a list in the order of the classes.")
        values = np.atleast_1d(np.squeeze(read_plain(value)))
        if np.isinf(floats(values)).any():
            raise InputError("a list has no infinity. To mask a class, give it a logit of -inf.")
        refuse_unusable(values)
        return values.T if by_column else values


def _bare_number(expression: Expression) -> Decimal | None:
    match expression:
        case Constant(value):
            return value
        case Operation("-", (Constant(value),)):
            return value.copy_negate()
    return None


class _Token(NamedTuple):
    kind: str
    text: str
    column: int
    typed_index: str | None


def parse_expression(text: str, fault: Fault) -> Expression:
    tokens = [
        token for found in _TOKEN.finditer(text.translate(_TYPESET)) for token in _tokens(found)
    ]
    _refuse_stray_signs(tokens, fault)
    parser = _Parser([*tokens, _Token("end", "", len(text), None)], fault)
    expression = parser.sum(depth=0)
    if closer := parser.take(")"):
        raise fault("this bracket closes nothing.", closer.column)
    return expression


def _tokens(found: re.Match[str]) -> list[_Token]:
    kind, column = "name" if found["name"] else found.lastgroup or "", found.start()
    if kind == "raised":
        exponent = unicodedata.normalize("NFKC", found[0].lstrip("⁻"))
        signs = [_Token("operator", sign, column, None) for sign in "^-"[: 1 + ("⁻" in found[0])]]
        return [*signs, _Token("number", exponent, column, None)]
    return [_Token(kind, found[kind].replace("**", "^"), column, found["index"])]


def _refuse_stray_signs(tokens: list[_Token], fault: Fault) -> None:
    has_e = any(token.text == "e" for token in tokens)
    for token in tokens:
        if token.kind == "stray":
            other = f"{quoted(token.text)} is not read. Use + - * / ^ and round brackets."
            raise fault(_STRAYS.get(token.text, other), token.column)
        has_two_readings = has_e or (tokens[1:] and MAY_BE_A_SUM_WITH_E.fullmatch(token.text))
        if has_two_readings and re.search("e[-+]", token.text):
            raise fault(str(two_readings_of_e(token.text)), token.column)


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
        if text in FUNCTION_NAMES and following.kind in ("number", "name"):
            fix = f"as in {text}({following.text})"
            raise self.fault(f"a function needs brackets, {fix}.", self.column)
        return Reference(text, column, typed_index)

    @property
    def column(self) -> int:
        return self.tokens[0].column

    def _refuse_unknown_function(self, name: str, column: int) -> None:
        if name not in FUNCTION_NAMES:
            hint = did_you_mean(name, FUNCTION_NAMES) or (
                f" A product needs its *, and an index has square brackets. "
                f"The functions are {listed(FUNCTION_NAMES)}."
            )
            raise self.fault(f"{name} is no function.{hint}", column)
