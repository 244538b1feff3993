"""The names of what can be asked and answered: a stage, as `p`, or one entry, as `p[dog]`."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from softmax_cli.core.known_stages import STAGES, lacking
from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Axis, Stage
from softmax_cli.errors import InputError, about, given_twice, not_known
from softmax_cli.reading.classes import Classes
from softmax_cli.reading.names import KnownNames, same_name
from softmax_cli.reading.settings import one_decimal
from softmax_cli.text import counted, folded, quoted

_SHORT = {
    "z": "logits",
    "p": "probabilities",
    "y_hat": "probabilities",
    "ŷ": "probabilities",
    "L": "loss",
    "h": "hidden",
    "new_W": "new_W2",
    "new_b": "new_b2",
}
# grad_W2 is also dW2, dW, grad_W and dL/dW.
_LETTERS = {"logits": ["z"], "hidden": ["h", "x"], "W2": ["W"], "b2": ["b"]}
SPELLINGS = {name: name for name in STAGES} | _SHORT
SPELLINGS |= {
    prefix + letter: name
    for name in STAGES
    if (of := name.removeprefix("grad_")) != name
    for letter in (of, *_LETTERS.get(of, ()))
    for prefix in ("d", "grad_", "dL/d", "∂L/∂")
}
FOLDED = {folded(spelling): name for spelling, name in SPELLINGS.items()}
_ENTRY = re.compile(r"(.+?) *[\[(] *(?:y *= *)?(.+?) *[\])] *", re.S)

_HOW_TO_GET = {
    "a hidden layer": "Give x, W1 and an activation",
    "a layer": "Give hidden and W2 in place of the logits",
    "logits": "This problem starts after them",
    "a temperature": "Add one, as in --temperature 2",
    "a target": "Add one, as in --target 0",
    "a learning rate": "Add one, as in --lr 0.1",
    "top-k or top-p": "Add one, as in --top-k 2",
    "a bias of its own": "A bias that is left out, or is among the weights, has no such stage",
    "several samples": "For one, use loss",
    "one sample": "Pick it with --sample K",
    "a smaller problem": "It would have too many entries",
}


def stage_named(text: str) -> str | None:
    """The stage that a name or an entry's name belongs to, in any problem."""
    entry = _ENTRY.fullmatch(text)
    return FOLDED.get(folded(text)) or (FOLDED.get(folded(entry[1])) if entry else None)


def read_part(text: str, plan: Plan) -> Part:
    name = stage_named(text)
    if name is None:
        raise not_known(text, "stage", {each: each for each in STAGES} | _SHORT)
    # With two layers, x is not another name for hidden.
    if len(plan.problem.layers) > 1 and re.match(r"\w*[d_∂]x\b", text.split("/")[-1]):
        raise InputError(f"{quoted(text)}: the working stops at the gradient of W1.")
    stage = required(name, plan)
    if folded(text) in FOLDED or not (entry := _ENTRY.fullmatch(text)):
        return Part(name, name)
    with about(text.strip()):
        return entry_of(stage, _indexes(stage, entry[2], plan))


def required(name: str, plan: Plan) -> Stage:
    if name not in plan or not plan[name].listed:
        need = lacking(plan.problem, name)
        raise InputError(f"{name}: this stage needs {need}. {_HOW_TO_GET[need]}.")
    return plan[name]


def entry_of(stage: Stage, indexes: tuple[int, ...]) -> Part:
    """`indexes` are as people see the stage."""
    axes = stage.in_view(tuple(range(len(stage.axes))))
    place = dict(zip(axes, indexes, strict=True))
    name = ",".join(stage.axes[axis].name_of(index) for axis, index in place.items())
    at = tuple(place.get(axis, 0) for axis in range(len(stage.axes)))
    return Part(f"{stage.name}[{name}]", stage.name, at)


def _indexes(stage: Stage, text: str, plan: Plan) -> tuple[int, ...]:
    axes = stage.in_view(stage.axes)
    typed = re.split(r" *(?:,|\] *\[) *", text) if len(axes) > 1 else [text]
    if len(typed) != len(axes):
        wanted = ",".join(axis.noun for axis in axes)
        raise InputError(
            f"name an entry as {stage.name}[{wanted}]." if axes else "it is one number."
        )
    return tuple(_index(axis, each, plan) for axis, each in zip(axes, typed, strict=True))


def _index(axis: Axis, text: str, plan: Plan) -> int:
    if axis.noun == "class":
        return Classes(axis.size, KnownNames(plan.problem.names)).index(text.strip("'\""))
    names = [*map(same_name, axis.names or ())]
    if same_name(text) in names:
        return names.index(same_name(text))
    if text not in map(str, range(axis.size)):
        raise InputError(
            f"there is no {axis.noun} {text}: the {counted(axis.size, axis.noun)} count from 0."
        )
    return int(text)


def read_ask(value: Any, plan: Plan) -> dict[Part, Decimal]:
    """A list of names, each perhaps with =POINTS, or an object of points."""
    if isinstance(value, Mapping):
        pairs = list(value.items())
    elif isinstance(value, str | list | tuple) and all(isinstance(each, str) for each in value):
        texts = [value] if isinstance(value, str) else value
        names = (name for text in texts for name in re.split(r",(?![^\[(]*[\])])", text))
        pairs = [(*re.split(r"=(?![^\[(]*[\])])", name), 1)[:2] for name in names]
    else:
        pairs = []
    if not pairs:
        raise InputError('give stages in a list, or with their points, as in {"loss": 2}.')
    points: dict[Part, Decimal] = {}
    for name, worth in pairs:
        part = read_part(str(name).strip(), plan)
        if part in points:
            raise given_twice(part.name, name)
        with about(part.name):
            points[part] = one_decimal(worth, lambda n: 0 <= n < float("inf"), "a number of points")
    return {part: points[part] for part in plan.in_order(points)}
