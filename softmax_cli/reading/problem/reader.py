"""Fields to a Problem whose parts go together."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import Inexact
from softmax_cli.networks import graph_of
from softmax_cli.reading.arrays.names import numbering
from softmax_cli.reading.problem.attention import is_attention, read_attention
from softmax_cli.reading.problem.classifier import read_classifier
from softmax_cli.reading.problem.fields import Fields, optional, refuse_homework
from softmax_cli.reading.problem.keys import ALL_ARRAYS, OWN_LETTERS, key_named
from softmax_cli.text import listed, quoted

_WITH_A_COMMA = re.compile(r"(?<![\d.])(\d++),(\d++)(?!\.)")


def read_problem(fields: Fields, sample: int | None = None) -> Problem:
    refuse_homework(fields)
    read = read_attention if is_attention(fields) else read_classifier
    try:
        problem = read(fields, sample)
    except InputError as error:
        if "decimal" not in str(error) and (
            found := _decimal_comma(fields, partial(read, sample=sample))
        ):
            error.fault += f" If {found} is one number, write it as {found.replace(',', '.')}."
        raise
    problem = replace(
        problem,
        vary=optional(fields, "vary", partial(_inputs_to_vary, problem)) or (),
        numbering={noun: numbering(names, noun) for noun, names in problem.names.items()},
        columns=optional(fields, "columns", _headers) or {},
    )
    if "ask" not in fields:
        return problem
    from softmax_cli.reading.answers.parts import read_ask

    with about("ask"):
        ask = read_ask(fields["ask"], graph_of(problem))
    points = {part: Decimal(1) if worth is None else worth for part, worth in ask.items()}
    return replace(problem, ask=points, has_points=any(worth is not None for worth in ask.values()))


def _decimal_comma(fields: Fields, read: Callable[[Fields], Problem]) -> str:
    """One such as 0,8, if the problem can be read once some key, or every key, has points."""
    texts = {
        key: value for key, value in fields.items() if isinstance(value, str) and key != "labels"
    }
    found = {key: comma[0] for key, text in texts.items() if (comma := _WITH_A_COMMA.search(text))}
    if not found:
        return ""
    each_alone = [[key] for key in found]
    for keys in [*each_alone, list(found)]:
        with suppress(InputError):
            read(fields | {key: _WITH_A_COMMA.sub(r"\1.\2", texts[key]) for key in keys})
            return found[keys[0]]
    return ""


def _inputs_to_vary(problem: Problem, value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError('give a list of inputs, as in ["W2", "b2"].')
    if not problem.is_exact:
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
