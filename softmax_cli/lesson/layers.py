"""The dense layers and the activation between them, going forward."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Line, Section, Symbol
from softmax_cli.document.maths import (
    Exp,
    Expression,
    Max,
    Quotient,
    Sum,
    Tanh,
    minus,
    plus,
    running_total,
    value_of,
)
from softmax_cli.lesson.section import feeds, is_wide, section, sum_of_products, with_every_sample
from softmax_cli.lesson.symbols import formula, indexed
from softmax_cli.lesson.view import View
from softmax_cli.maths.figures import Figure, whole

ACTIVATIONS = {"relu": "ReLU", "sigmoid": "sigmoid", "tanh": "tanh", "none": "none"}


def dot_products(view: View, stage: Stage) -> Section:
    """With the bias too, where the dot products are not a stage to answer."""
    dot = stage if stage.is_a("dot") else view.needs(stage)[0]
    inputs, weights, *_ = view.needs(dot)
    out, name = stage.axes[-1].noun, view.symbol(weights).plain
    place = "row" if weights.turned else "column"
    why = f"Each {out} weighs the {feeds(view, inputs)}s by its own {place} of {name}"
    why += "." if stage is dot else ", and adds its bias."
    is_final = stage is not dot or not view.plan.after(stage.name).is_a("bias")
    if is_final and out == "class":
        why += " The results are the logits."
    if is_wide(inputs):
        count = inputs.axes[-1].size
        why += f" Shown: the largest of its {count:,} products, and the sum of the rest."
    title = "Dot products" if out == "class" else "Hidden layer"
    worked = section(view, stage, title, why, layer_formula(view, stage), layer_lines(view, stage))
    return with_every_sample(view, stage, worked) if is_final else worked


def layer_formula(view: View, stage: Stage) -> Symbol:
    dot, *bias = [stage] if stage.is_a("dot") else view.needs(stage)
    inputs, weights, *_ = view.needs(dot)
    added = " + <b>" * len(bias)
    return formula(
        f"<z> = Σ <x> × <W>{added}",
        rf"<z> = \sum_i <x> \times <W>{added}",
        z=indexed(view.symbol(stage), "j"),
        x=indexed(view.symbol(inputs), "i"),
        W=indexed(view.symbol(weights), *weights.in_view(("i", "j"))),
        b=indexed(view.symbol(bias[0] if bias else stage), "j"),
    )


def layer_lines(view: View, stage: Stage) -> list[Line]:
    dot, *bias = [stage] if stage.is_a("dot") else view.needs(stage)
    inputs, weights, *products = view.needs(dot)
    tag = view.symbol(inputs).plain

    def working(j: int) -> Iterator[Expression]:
        added = [view.figure(each, j) for each in bias]
        total = view.figure(stage, j)
        if added and total.value.is_finite():
            total = view.notation.result(value_of(minus(total, *added)))
        left, right = (inputs, view.values(inputs)[0]), (weights, view.values(weights)[:, j])
        terms = sum_of_products(view, left, right, total, tag, is_long=is_wide(inputs))
        yield Sum((*terms.terms, *(("+", figure) for figure in added)))
        if products and len(terms.terms) > 1 and not is_wide(inputs):
            yield running_total(*map(view.notation.result, view.values(products[0])[0, :, j]))

    return view.lines(stage, working)


def bias_add(view: View, stage: Stage) -> Section:
    dot, bias = view.needs(stage)
    if not dot.listed:
        return dot_products(view, stage)
    lines = view.lines(stage, lambda j: [plus(view.figure(dot, j), view.figure(bias, j))])
    why = "The bias is each class's head start. The results are the logits."
    z, d, b = map(view.symbol, (stage, dot, bias))
    worked = section(view, stage, "Bias add", why, formula("<z> = <d> + <b>", z=z, d=d, b=b), lines)
    return with_every_sample(view, stage, worked)


class _Function(NamedTuple):
    does: str
    plain: str
    tex: str
    working: Callable[[Figure], Expression]


_FUNCTIONS = {
    "relu": _Function(
        "turns what is negative into 0",
        "max(0, <z>)",
        r"\max(0, <z>)",
        lambda z: Max((whole(0), z)),
    ),
    "sigmoid": _Function(
        "squeezes each value between 0 and 1",
        "1 / (1 + e^-<z>)",
        r"\frac{1}{1 + e^{-<z>}}",
        lambda z: Quotient(whole(1), plus(whole(1), Exp(z.negated()))),
    ),
    "tanh": _Function("squeezes each value between -1 and 1", "tanh(<z>)", r"\tanh(<z>)", Tanh),
}


def activation(view: View, stage: Stage) -> Section:
    (z,), name = view.needs(stage), ACTIVATIONS[view.problem.activation]
    does, plain, tex, working = _FUNCTIONS[view.problem.activation]
    rule = formula(f"<h> = {plain}", f"<h> = {tex}", h=view.symbol(stage), z=view.symbol(z))
    lines = view.lines(stage, lambda j: [working(view.figure(z, j))])
    worked = section(view, stage, f"Activation: {name}", f"It {does}.", rule, lines)
    return with_every_sample(view, stage, worked)
