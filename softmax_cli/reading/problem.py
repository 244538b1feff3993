"""From a file or a text to its fields, and from those to a Problem whose parts go together."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about, did_you_mean
from softmax_cli.maths.arithmetic import floats
from softmax_cli.networks import graph_of
from softmax_cli.networks.needs import lacks_a_target
from softmax_cli.reading import files
from softmax_cli.reading.attention import is_attention, read_attention
from softmax_cli.reading.axis_names import numbering
from softmax_cli.reading.classifier import read_classifier
from softmax_cli.reading.fields import Fields, named_fields
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.keys import ALL_ARRAYS, SPELLINGS, key_meant_by, key_named
from softmax_cli.reading.named_values import named_values
from softmax_cli.reading.scanner import LITERAL

# A comment or a code fence before the brace is an error of JSON's, and is reported as one.
_JSON = re.compile(r"(?:\s|(?://|#|```)[^\n]*+\n|/\*[^*]*+\*/)*+\{")
_WITH_A_COMMA = re.compile(r"(?<![\d.])(\d++),(\d++)(?!\.)")
# Probabilities that were rounded to 2 decimals miss 1 by about this much.
_NEARLY_ONE = 0.015
SINGLE_LOGIT = (
    "With a single logit, softmax always gives 1. For a sigmoid's two classes, "
    "add a second logit of 0"
)


def read_fields(path: str) -> Fields:
    if files.suffix_of(path) in (".csv", ".tsv", ".npy"):
        return {"logits": Path(path)}
    with about(files.name_of(path)):
        return fields_in(files.read_text(path))


def fields_in(text: str) -> Fields:
    if (_JSON.match(text) or not text.strip()) and not _are_classes(text):
        values = parse_json(text, long_lists=lambda key: key_named(key) in ALL_ARRAYS)
        return named_fields(values)
    from softmax_cli.reading.named_lines import fields_in_lines

    return fields_in_lines(text)


def _are_classes(text: str) -> bool:
    """As in {'cat': 3.2, 'dog': 5.1}: several names, each for one number, and none like a key."""
    pairs = [] if "[" in text else named_values(text)
    return bool(pairs) and all(
        LITERAL.fullmatch(value) and not (key_meant_by(name) or did_you_mean(name, SPELLINGS))
        for name, value in pairs
    )


def read_problem(fields: Fields, sample: int | None = None) -> Problem:
    read = read_attention if is_attention(fields) else read_classifier
    try:
        problem = read(fields, sample)
    except InputError as error:
        found = (
            "" if error.is_about_commas else _decimal_comma(fields, partial(read, sample=sample))
        )
        if found:
            with_a_point = found.replace(",", ".")
            error.sentences += (f"If {found} is one number, write it as {with_a_point}.",)
        raise
    numbers = {
        noun: numbering(names, noun, problem.count_from) for noun, names in problem.names.items()
    }
    problem = replace(problem, numbering=numbers, answers=fields.get("answers"))
    if "let" in fields:
        from softmax_cli.reading.let import read_formulas

        problem = replace(problem, let=read_formulas(fields["let"], problem, sample))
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


def probably_meant(graph: Graph, *, is_working_shown: bool = False) -> Iterator[str]:
    problem = graph.problem
    if not is_working_shown:
        yield from problem.left_out
    for name in ("L", "Loss") if "loss" in graph and not problem.has_own_loss else ():
        if name in problem.let:
            yield f"{name} does not replace the loss. If it is meant to, call it loss."
    is_single = graph.result.shape[1] == 1
    if is_single and problem.network == "attention":
        yield "A single key always gets a weight of 1. Put ; between the tokens' rows."
    elif is_single:
        yield f'{SINGLE_LOGIT}, as in --logits "2 0".'
    elif "logits" in problem.arrays:
        values = floats(problem.arrays["logits"])
        are_shares = ((values >= 0) & (values <= 1)).all() and (values % 1).any()
        if are_shares and (np.abs(values.sum(axis=-1) - 1) <= _NEARLY_ONE).all():
            yield "These logits add up to 1. If they are probabilities, use --probabilities."


def unused_settings(graph: Graph, shown: Iterable[str]) -> Iterator[str]:
    """Those that change none of the stages that are shown."""
    problem, used = graph.problem, graph.with_sources(*shown)
    if used & {"grad_logits"}:
        used |= graph.with_sources("loss")
    has_a_log = any(each.calls("log") for name, each in problem.let.items() if name in used)
    if problem.log_base != "e" and "nats in a unit" not in used and not has_a_log:
        yield "--log-base changes nothing here. It is the base of the cross-entropy, and of log(…)."
    combines_samples = "samples in the mean" in used and graph.result.has_rows
    if problem.reduction != "mean" and not combines_samples:
        yield "--reduction changes nothing here. It combines several samples' cross-entropies."
