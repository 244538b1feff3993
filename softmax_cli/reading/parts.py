"""The names of what can be asked and answered: a stage, as `p`, or one entry, as `p[dog]`."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from math import inf
from typing import Any

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part, Problem, entry_of, row_of
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError, about, did_you_mean, given_twice
from softmax_cli.maths.variable import Axis
from softmax_cli.networks import NETWORKS, refuse_if_lacking, stage_names
from softmax_cli.reading.axis_names import KnownNames, same_name
from softmax_cli.reading.classes import Classes, counted_index
from softmax_cli.reading.fields import RECIPES, how_to_write
from softmax_cli.reading.scanner import split_outside_brackets
from softmax_cli.reading.settings import one_decimal
from softmax_cli.text import folded, listed, plural, quoted

_OF_ONE_LAYER = ("wx+b", "xw+b", "wh+b", "hw+b")
_SHORT = {
    "classifier": {
        "z": "logits",
        "p": "probabilities",
        "y_hat": "probabilities",
        "ŷ": "probabilities",
        "L": "loss",
        "h": "hidden",
        "new_W": "new_W2",
        "new_b": "new_b2",
        "CE": "loss",
        **dict.fromkeys(["e^z", "exp(z)"], "exp"),
        **dict.fromkeys(["softmax(z)", "σ(z)"], "probabilities"),
        **dict.fromkeys(["δ", "delta"], "grad_logits"),
        **dict.fromkeys(_OF_ONE_LAYER, "logits"),
    },
    "attention": {"weights": "attention", "attention_weights": "attention"}
    | {"QK^T": "scores", "QKᵀ": "scores", "softmax(z)": "attention", "σ(z)": "attention"}
    | {"e^z": "exp", "exp(z)": "exp"},
}
# For the softmax's result. A sheet's header that says so may as well be the homework's title.
NOT_IN_A_HEADER = ("softmax", "probs")
# grad_W2 is also dW2, dW, grad_W and dL/dW.
_LETTERS = {"logits": ["z"], "hidden": ["h", "x"], "W2": ["W"], "b2": ["b"]}
_ENTRY = re.compile(r"([^\[(]*[^\[( ]) *+[\[(] *+(?:y *+= *+)?(.*[^ ]) *+[\])] *+", re.S)


_BETWEEN_INDEXES = re.compile(r"(?<! ) *+(?:,|\] *+\[) *+")


def spellings(graph: Graph) -> dict[str, str]:
    """For each folded spelling, its stage: the problem's own, and those that it might have had.

    A formula's name, exactly as it was written, wins over them all.
    """
    own = graph.problem.let
    known = network_spellings(graph.problem.network, *(n for n in graph.listed if n not in own))
    if not own:
        return known
    return {folded(name): name for name in own} | known | {name: name for name in own}


@cache
def network_spellings(network: str, *own: str) -> dict[str, str]:
    names = [*stage_names(network), *own]
    gradients = {
        prefix + letter: name
        for name in names
        if (of := name.removeprefix("grad_")) != name
        for letter in (of, *_LETTERS.get(of, ()))
        for prefix in ("d", "grad_", "dL/d", "∂L/∂")
    }
    known = _SHORT[network] | {name: name for name in names} | gradients
    return {folded(spelling): name for spelling, name in known.items()}


def stage_named(text: str, known: Mapping[str, str]) -> str | None:
    """The stage that a name or an entry's name belongs to, among the spellings that are known."""
    entry = _ENTRY.fullmatch(text)
    names = [text.strip(), *([entry[1].strip()] if entry else [])]
    meant = (known[each] for name in names for each in (name, folded(name)) if each in known)
    return next(meant, None)


def names_any_stage(text: str) -> bool:
    """For where no problem has been read."""
    return any(stage_named(text, network_spellings(network)) for network in NETWORKS)


def stages_printed_as(text: str, graph: Graph) -> list[str]:
    """By their name in the working, as A or J[0,1]. A sheet's headers are never read so."""
    printed = entry[1] if (entry := _ENTRY.fullmatch(text)) else text.strip()
    if folded(printed) in NOT_IN_A_HEADER:
        return [graph.result.name]
    stages = (stage for stage in reversed(list(graph)) if stage.can_be_answered)
    return [
        s.name for s in stages if printed == s.symbol.plain or folded(printed) == folded(s.name)
    ]


def read_part(text: str, graph: Graph) -> Part:
    """A letter may stand for two stages, as L does for loss and losses. Its indexes say which."""
    named = stage_named(text, spellings(graph))
    names = ([named] if named else []) + stages_printed_as(text, graph)
    if not names:
        raise unknown_stage(text, graph)
    fitting = (name for name in names if name in graph and _fits(text, graph[name]))
    return _part_of(next(fitting, names[0]), text, graph)


def unknown_stage(text: str, graph: Graph) -> InputError:
    name, network = text.partition("[")[0], graph.problem.network
    hint = did_you_mean(name, [*stage_names(network), *graph.listed, *_SHORT[network]])
    if folded(name) in RECIPES:
        recipe = how_to_write(folded(name))
        return InputError(f"{quoted(text)} is not a known stage.", option=recipe)
    results = listed(graph.results, "or", limit=7)
    return InputError(f"{quoted(text)} is not a known stage.{hint or f' Try {results}.'}")


def _fits(text: str, stage: Stage) -> bool:
    entry = _ENTRY.fullmatch(text)
    count = len(_BETWEEN_INDEXES.split(entry[2])) if entry else None
    return count in (None, len(stage.in_view(stage.axes)))


def _has_named_rows(stage: Stage) -> bool:
    """For each sample or token, that is."""
    return len(stage.axes) == 2 and (stage.has_rows or stage.axes[0].noun == "key")


def _part_of(name: str, text: str, graph: Graph) -> Part:
    # With two layers, x is not another name for hidden.
    if "W1" in graph and re.match(r"\w*[d_∂]x\b", text.split("/")[-1]):
        raise InputError(f"{quoted(text)}: the working stops at the gradient of W1.")
    if "W1" in graph and folded(text) in _OF_ONE_LAYER:
        raise InputError(f"{quoted(text)} may be either layer. Write z1 or logits.")
    refuse_if_lacking(graph, name)
    if folded(text) in spellings(graph) or not (entry := _ENTRY.fullmatch(text)):
        return Part(name, name)
    stage = graph[name]
    with about(text.strip()):
        if _has_named_rows(stage) and not _BETWEEN_INDEXES.search(entry[2]):
            return row_of(stage, read_index(stage.axes[0], entry[2], graph.problem))
        return entry_of(stage, _indexes(stage, entry[2], graph))


def _indexes(stage: Stage, text: str, graph: Graph) -> tuple[int, ...]:
    axes = stage.in_view(stage.axes)
    typed = _BETWEEN_INDEXES.split(text) if len(axes) > 1 else [text]
    if len(typed) != len(axes):
        wanted = ",".join(axis.noun for axis in axes)
        raise InputError(
            f"name an entry as {stage.name}[{wanted}]." if axes else "it is one number."
        )
    return tuple(
        read_index(axis, each, graph.problem) for axis, each in zip(axes, typed, strict=True)
    )


def read_index(axis: Axis, text: str, problem: Problem) -> int:
    if axis.noun == "class":
        classes = Classes(axis.size, KnownNames(problem.names), axis.count_from)
        return classes.index(text.strip("'\""))
    names = [*map(same_name, axis.names or ())]
    if names.count(same_name(text)) > 1:
        raise InputError(f"{quoted(text)} names several {plural(axis.noun)}. Give the index.")
    if same_name(text) in names:
        return names.index(same_name(text))
    return counted_index(text, axis)


def read_ask(value: Any, graph: Graph) -> dict[Part, Decimal | None]:
    """A list of names, each perhaps with =POINTS, or an object of points."""
    if isinstance(value, Mapping):
        pairs = [(name, [worth]) for name, worth in value.items()]
    elif isinstance(value, str | list | tuple) and all(isinstance(each, str) for each in value):
        texts = [value] if isinstance(value, str) else value
        names = (name for text in texts for name in split_outside_brackets(text, ","))
        pairs = [(name, rest) for name, *rest in (split_outside_brackets(n, "=") for n in names)]
    else:
        pairs = []
    if not pairs:
        raise InputError('give stages in a list, or with their points, as in {"loss": 2}.')
    points: dict[Part, Decimal | None] = {}
    for name, worth in pairs:
        part = read_part(str(name).strip(), graph)
        if part in points:
            raise given_twice(part.name, name)
        with about(part.name):
            wanted = "a number of points"
            points[part] = one_decimal(worth[0], lambda n: 0 <= n < inf, wanted) if worth else None
    return {part: points[part] for part in graph.in_order(points)}
