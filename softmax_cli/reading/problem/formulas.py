"""The key `let`: a person's own formulas, lists and constants, in the order of working."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from softmax_cli import limits
from softmax_cli.core.definition import (
    FUNCTION_NAMES,
    Constant,
    Definition,
    Expression,
    Operation,
    formula_error,
)
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import Array, decimals, floats
from softmax_cli.networks.formula_names import taken_names
from softmax_cli.reading.arrays.reader import read_plain
from softmax_cli.reading.arrays.usable import refuse_unusable
from softmax_cli.reading.parts import read_index
from softmax_cli.reading.text.expression import NAME, parse_expression
from softmax_cli.text import quoted


def by_name(value: Any) -> dict[str, Any]:
    """From an object, or from texts such as "lse = ln(sum(exp(z)))"."""
    if isinstance(value, Mapping):
        return {str(name): each for name, each in value.items()}
    texts = value if isinstance(value, list | tuple) else [value]
    formulas: dict[str, Any] = {}
    for text in texts:
        name, is_named, formula = text.partition("=") if isinstance(text, str) else ("", "", "")
        if not is_named:
            raise InputError('let: give each formula a name, as in "lse = ln(sum(exp(z)))".')
        if name.strip() in formulas:
            raise InputError(f"let: {quoted(name.strip())} is given twice. Keep one.")
        formulas[name.strip()] = formula.strip()
    return formulas


def read_formulas(value: Any, problem: Problem) -> dict[str, Definition]:
    written = by_name(value)
    if len(written) > limits.FORMULAS:
        raise InputError(f"let: give at most {limits.FORMULAS} formulas.")
    return {name: _definition(name, each, problem) for name, each in written.items()}


def _definition(name: str, value: Any, problem: Problem) -> Definition:
    _refuse_unfit_name(name, problem)
    is_text = isinstance(value, str) and not value.lstrip().startswith("[")
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    text = " ".join(str(value).split()) if is_text or is_number else ""
    read: Expression | Array
    if not (is_text or is_number):
        read = _as_the_problem_has_numbers(_list(name, value), problem)
    elif len(text) > limits.FORMULA_LENGTH:
        fix = "Give a part of it a name of its own."
        raise formula_error(name, text, f"it has over {limits.FORMULA_LENGTH} characters. {fix}")
    else:
        read = parse_expression(text, partial(formula_error, name, text))
        if (number := _bare_number(read)) is not None:
            read = _as_the_problem_has_numbers(np.array(number), problem)
    return Definition(name, text, read, partial(read_index, problem=problem))


def _refuse_unfit_name(name: str, problem: Problem) -> None:
    if not re.fullmatch(NAME, name) or len(name) > limits.FORMULA_NAME_LENGTH:
        raise InputError(
            f"let: {quoted(name)} cannot be a name. Use up to {limits.FORMULA_NAME_LENGTH} of the "
            "letters a to z, digits and _, with a letter first."
        )
    if name in (*FUNCTION_NAMES, *taken_names(problem.network)) and name != "loss":
        raise InputError(f"let {name}: that name is taken. Choose another, such as my_{name}.")


def _list(name: str, value: Any) -> Array:
    with about(f"let {name}"):
        if isinstance(value, Mapping):
            raise InputError("give a formula in quotes, or a list in the order of the classes.")
        values = np.squeeze(read_plain(value))
        if values.ndim > 1:
            raise InputError("a list has one number for each class, and this is a matrix.")
        if np.isinf(floats(values)).any():
            raise InputError("a list has no infinity. To mask a class, give it a logit of -inf.")
        refuse_unusable(values.reshape(-1))
        return values.reshape(-1)


def _bare_number(expression: Expression) -> Decimal | None:
    match expression:
        case Constant(value):
            return value
        case Operation("-", (Constant(value),)):
            return value.copy_negate()
    return None


def _as_the_problem_has_numbers(values: Array, problem: Problem) -> Array:
    return decimals(values) if problem.is_decimal else np.asarray(floats(values))
