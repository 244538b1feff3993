"""Fields to a Problem whose parts go together."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial

from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.networks import graph_of
from softmax_cli.networks.needs import lacks_a_target
from softmax_cli.reading.attention import is_attention, read_attention
from softmax_cli.reading.axis_names import numbering
from softmax_cli.reading.problem.classifier import read_classifier
from softmax_cli.reading.problem.fields import Fields

_WITH_A_COMMA = re.compile(r"(?<![\d.])(\d++),(\d++)(?!\.)")


def read_problem(fields: Fields, sample: int | None = None) -> Problem:
    read = read_attention if is_attention(fields) else read_classifier
    try:
        problem = read(fields, sample)
    except InputError as error:
        if not error.is_about_commas and (
            found := _decimal_comma(fields, partial(read, sample=sample))
        ):
            error.sentences += (
                f"If {found} is one number, write it as {found.replace(',', '.')}.",
            )
        raise
    numbers = {noun: numbering(names, noun) for noun, names in problem.names.items()}
    problem = replace(problem, numbering=numbers, answers=fields.get("answers"))
    if "let" in fields:
        from softmax_cli.reading.problem.formulas import read_formulas

        problem = replace(problem, let=read_formulas(fields["let"], problem))
    if "learning_rate" in fields and "target" not in problem.arrays and not problem.has_own_loss:
        raise lacks_a_target("learning_rate")
    if "ask" not in fields:
        return problem
    from softmax_cli.reading.parts import read_ask

    graph = graph_of(problem.with_the_shift())
    with about("ask"):
        ask = read_ask(fields["ask"], graph)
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
