"""A question to hand out: the inputs, the conventions and what is asked, with no answer."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from softmax_cli.core.blocks.loss import UNITS
from softmax_cli.core.problem import Part
from softmax_cli.core.solution import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Document, Section, Table, Words
from softmax_cli.lesson.inputs import heading, inputs
from softmax_cli.lesson.layers import ACTIVATIONS, layer_formula
from softmax_cli.lesson.symbols import letter
from softmax_cli.lesson.view import View
from softmax_cli.maths.figures import Figure
from softmax_cli.text import counted, points

_BY_KIND = {
    "products": "the products of each weight and its input",
    "dot": "the dot products",
    "scale": "the logits over the temperature",
    "max": "the largest logit",
    "shift": "the shifted logits",
    "exp": "the exponentials",
    "sum": "the sum of the exponentials",
    "log": "the natural logarithms of the probabilities",
    "prediction": "the predicted class",
    "filter": "the probabilities after the cut",
    "jacobian": "the Jacobian of the softmax",
    "cross_entropy": "the loss",
    "reduce": "the loss",
}


def asked_for(view: View, part: Part) -> str:
    """As in "the gradient of W2"."""
    stage = view.plan[part.stage]
    words = _in_words(view, stage)
    if part.place is None:
        return words + " of each sample" * (stage.has_samples and stage.size == stage.shape[0])
    places = zip(stage.in_view(stage.axes), stage.in_view(part.place), strict=True)
    return f"{words}, for {' and '.join(axis.in_words(n) for axis, n in places)} only"


def _in_words(view: View, stage: Stage) -> str:
    name = view.symbol(stage).plain
    if stage.phase == "gradients":
        letters = letter(view.plan, stage.gradient_of).plain
        return f"the gradient of {'the logits' if stage.is_a('error') else letters}"
    if stage.phase == "update":
        return f"the {name}"
    if stage.axes[-1].noun == "unit":
        is_first = stage.kind in ("dot", "bias")
        return f"{name}, before the activation" if is_first else f"the hidden activations {name}"
    words = f"the {stage.role}" if stage.role else _BY_KIND[stage.kind]
    return words + " after the step" * (stage.phase == "after")


def question(solution: Solution, parts: Sequence[Part]) -> Document:
    view, problem = View(solution, 1, on_screen=False), solution.problem
    stages = [stage for part in parts for stage in solution.plan.leading_to(part.stage)]
    worth = [problem.ask.get(part, Decimal(1)) for part in parts]
    rows = [
        (_with_its_name(view, part), Figure(points(each), each))
        for part, each in zip(parts, worth, strict=True)
    ]
    total = sum(worth, Decimal(0))
    task = f"Give each answer to {counted(solution.digits, 'decimal')}, and keep more as you work."
    task += f" In all: {points(total)} point{'s' * (total != 1)}."
    return [
        *heading(problem),
        inputs(view),
        Section("Conventions", list(_conventions(view, stages))),
        Section("Find", [Table(["what", "points"], rows), Words(task)]),
    ]


def _with_its_name(view: View, part: Part) -> str:
    """The name that an answer goes by, where the words do not already have it."""
    words = asked_for(view, part)
    return words if re.search(rf"\b{re.escape(part.name)}\b", words) else f"{words} ({part.name})"


def _conventions(view: View, stages: Sequence[Stage]) -> Iterator[Block]:
    """Only those that the stages rest on."""
    problem, kinds = view.problem, {stage.kind for stage in stages}
    for name in ("z1", "logits") if problem.layers else ():
        if name in view.plan:
            stage = view.plan[name]
            yield layer_formula(view, view.needs(stage)[0] if stage.is_a("copy") else stage)
    said = {
        "activation": f"The hidden activations are h = {ACTIVATIONS[problem.activation]}(z1).",
        "normalize": f"The probabilities are p = softmax({'z / T' if 'scale' in kinds else 'z'})"
        + (", where T is the temperature." if "scale" in kinds else "."),
        "filter": "Top-k goes before top-p, and both keep every class that ties at the cut.",
        "target": f"The loss is the cross-entropy, in {UNITS[problem.log_base]}"
        + (" (natural logarithm)." if problem.log_base == "e" else "."),
        "count": f"The loss is the {problem.reduction} of the samples' losses.",
        "slope": "The ReLU's slope at 0 is 0." * (problem.activation == "relu"),
        "weight_gradient": "Lay out a gradient as its weights are laid out.",
        "update": "Take one step of gradient descent.",
    }
    sentences = [sentence for kind, sentence in said.items() if kind in kinds and sentence]
    yield Words(" ".join([*sentences, "Indexes count from 0."]))
