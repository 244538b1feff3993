"""The keys that a problem has only for a class, and a problem together with them."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Inexact
from softmax_cli.reading.fields import Fields, optional
from softmax_cli.reading.keys import ALL_ARRAYS, OWN_LETTERS, key_named
from softmax_cli.reading.settings import switch
from softmax_cli.text import listed, quoted


class ClassProblem(NamedTuple):
    """A problem as it is set for a class."""

    problem: Problem
    # The keys of the arrays that each student gets their own numbers for.
    vary: tuple[str, ...] = ()
    # Whether those are to be as much work as the written ones. None where the file does not say.
    fair: bool | None = None
    # For each answer, its header in a sheet.
    columns: Mapping[str, str] = {}


def read_class_problem(problem: Problem, fields: Fields) -> ClassProblem:
    vary = optional(fields, "vary", partial(_inputs_to_vary, problem)) or ()
    columns = optional(fields, "columns", _headers) or {}
    return ClassProblem(problem, vary, optional(fields, "fair", switch), columns)


def _inputs_to_vary(problem: Problem, value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError('give a list of inputs, as in ["W2", "b2"].')
    if not problem.is_decimal:
        raise InputError(f"it is for problems of up to {limits.EXACT_PRODUCTS:,} products.")
    offered = [key for key in ALL_ARRAYS if key in problem.arrays]
    offered = [key for key in offered if key != "probabilities"]
    keys = []
    for name in names:
        key = key_named(name) or name
        key = key if key in offered else OWN_LETTERS.get(key, key)
        if key not in offered:
            fix = listed([problem.own_letters.get(each, each) for each in offered], "or")
            raise InputError(
                f"{quoted(name)} cannot be varied. Use {fix or 'logits in its place'}."
            )
        if any(isinstance(number, Inexact) for number in problem.arrays[key].flat):
            raise InputError(f"{name} has a number such as 1/3, with no last decimal to draw to.")
        keys.append(key)
    return tuple(dict.fromkeys(keys))


def _headers(value: Any) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(each, str) for each in value.values()):
        raise InputError('give each answer\'s header, as in {"loss": "Question 2"}.')
    return {str(name): str(header) for name, header in value.items()}
