"""The way back through the layers and the activation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Lines, Matrix, Section, Table, Words, aside, line
from softmax_cli.document.focus import HANDFUL, largest_entries
from softmax_cli.document.maths import (
    Exp,
    Expression,
    Product,
    Quotient,
    minus,
    plus,
    running_total,
)
from softmax_cli.document.sharpening import can_be_redone
from softmax_cli.lesson.layers import ACTIVATIONS
from softmax_cli.lesson.section import feeds, section, sum_of_products, with_every_sample
from softmax_cli.lesson.symbols import formula, indexed, inline_partial, letter, partial
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.maths.figures import whole

# A matrix of up to this many weights has a line for each.
_FEW_WEIGHTS = 12


def bias_gradient(view: View, stage: Stage) -> Section:
    (g,) = view.needs(stage)
    bias = letter(view.plan, stage.gradient_of)
    title, own = f"Gradient of {bias.plain}", "logit" if g.axes[-1].noun == "class" else "unit"
    names = {"db": partial(bias), "g": view.symbol(g)}
    if g.has_samples:

        def working(j: int) -> Iterator[Expression]:
            terms = view.values(g)[:, j]
            if len(view.samples.rest):
                yield view.long_sum(terms, "sample ", view.figure(stage, j))
            else:
                yield running_total(*map(view.notation.result, terms))

        why = f"A bias adds straight onto its {own} in every sample, so their gradients add up."
        rule = formula("<db> = Σ <g>", r"<db> = \sum_n <g>", **names)
        lines = view.lines(stage, working, inline_partial(bias))
        return section(view, stage, title, why, rule, lines)
    why = f"A bias adds straight onto its {own}, so their gradients are the same."
    rule, columns = formula("<db> = <g>", **names), view.columns(stage)
    if len(columns.rest) and stage.size > limits.FEW_UNITS:
        return Section(title, [aside(why), Words(f"{rule.plain}, as above.")])
    caption = "for the classes shown" if len(columns.rest) else ""
    row = view.matrix(stage, caption, [0], columns.shown)
    return Section(title, [aside(why), row._replace(name=rule)])


class Corner(NamedTuple):
    """The part of a weights' gradient that is shown. The whole may be too large to build."""

    rows: list[int]
    columns: list[int]
    values: Array
    # The entries that get a line, as places in `values`.
    worked: list[tuple[int, int]]


def corner_of(view: View, gradient: Stage) -> Corner:
    inputs, g = view.needs(gradient)
    rows = largest_entries(np.abs(floats(view.values(inputs))).max(axis=0)).shown
    columns = view.columns(g).shown
    with calculating():
        values = gradient.work(view.values(inputs)[:, rows], view.values(g)[:, columns])
        values = view.solution.keep(gradient, values)
    # In the order that the weights came in, or by size where only the largest are worked.
    places = sorted(np.ndindex(values.shape), key=gradient.in_view)
    few = _FEW_WEIGHTS // 2 if g.has_samples else _FEW_WEIGHTS
    if len(places) > few or values.size < gradient.size:
        places = sorted(places, key=lambda place: -abs(float(values[place])))[:HANDFUL]
    return Corner(rows, columns, values, [(a, b) for a, b in places])


def weights_gradient(view: View, stage: Stage) -> Section:
    inputs, g = view.needs(stage)
    weights, corner = letter(view.plan, stage.gradient_of), corner_of(view, stage)
    lines = []
    for a, b in corner.worked:
        i, j, total = corner.rows[a], corner.columns[b], view.notation.result(corner.values[a, b])
        left, right = (inputs, view.values(inputs)[:, i]), (g, view.values(g)[:, j])
        terms = sum_of_products(
            view, left, right, total, "sample ", is_long=bool(len(view.samples.rest))
        )
        lines.append(line(inline_partial(indexed(weights, *stage.in_view((i, j)))), terms, total))
    why = f"A weight's gradient is its {feeds(view, inputs)} times its {g.axes[-1].noun}'s gradient"
    why += ", added up over the samples." if g.has_samples else "."
    if len(lines) < stage.size:
        why += f" Worked here: {len(lines)} of {stage.size:,}."
    rule = formula(
        "<dW> = Σ <x> × <g>" if g.has_samples else "<dW> = <x> × <g>",
        r"<dW> = \sum_n <x> \times <g>" if g.has_samples else "",
        dW=partial(indexed(weights, *stage.in_view(("i", "j")))),
        x=indexed(view.symbol(inputs), *inputs.in_view(("n", "i"))),
        g=indexed(view.symbol(g), *g.in_view(("n", "j"))),
    )
    blocks: list[Block] = [aside(why), Lines("weight", rule, lines)]
    if corner.values.size == stage.size:
        rows = [list(map(view.notation.result, row)) for row in stage.laid_out(corner.values)]
        blocks.append(Matrix(partial(weights), f"laid out as {weights.plain} is", rows))
    return Section(f"Gradient of {weights.plain}", blocks)


def input_gradient(view: View, stage: Stage) -> Section:
    g, weights = view.needs(stage)
    source = view.plan[stage.gradient_of]
    h, what = view.symbol(source), feeds(view, source)
    is_long = bool(len(view.classes.rest)) or g.shape[-1] > limits.FEW_CLASSES
    by_unit = view.problem.without_bias(view.values(weights))
    lines = []
    for i in view.columns(stage).shown:
        left, right, total = (weights, by_unit[i]), (g, view.values(g)[0]), view.figure(stage, i)
        terms = sum_of_products(view, left, right, total, "g", is_long=is_long)
        lines.append(line(inline_partial(indexed(h, i)), terms, total))
    row = "i+1" if view.problem.bias_in_weights == "first" else "i"
    rule = formula(
        "<dh> = Σ <W> × g[j]",
        r"<dh> = \sum_j <W> \times g_j",
        dh=partial(indexed(h, "i")),
        W=indexed(view.symbol(weights), *weights.in_view((row, "j"))),
    )
    why = f"An {what} feeds every class, so it gathers a share of each gradient."
    title = "Gradient of the " + ("hidden activations" if what == "activation" else "inputs")
    return with_every_sample(view, stage, section(view, stage, title, why, rule, lines), partial(h))


def slope(view: View, stage: Stage) -> Section:
    (z, h), function = view.needs(stage), view.problem.activation
    title = f"Slope of the {ACTIVATIONS[function]}"
    if function == "relu":
        axis, name = stage.axes[-1], view.symbol(z).plain
        rows = [
            (axis.name_of(j), view.figure(z, j), view.figure(stage, j))
            for j in view.columns(stage).shown
        ]
        why = f"It is 1 where {name} is above 0, and 0 elsewhere."
        return Section(title, [aside(why), Table([axis.noun, name, "slope"], rows)])

    def working(j: int) -> Iterator[Expression]:
        value, before = view.figure(h, j), view.figure(z, j)
        usual: Expression = Product(value, minus(whole(1), value))
        power: Expression = before if before.value < 0 else before.negated()
        if function == "tanh":
            usual, power = minus(whole(1), Product(value, value)), Product(whole(2), power)
        # Far from 0, h as shown has lost the slope, and an equal form in z has it.
        top = Exp(power) if function == "sigmoid" else Product(whole(4), Exp(power))
        in_z = Quotient(top, Product(*[plus(whole(1), Exp(power))] * 2))
        yield usual if can_be_redone(usual, view.figure(stage, j)) else in_z

    rule = formula(
        "<s> = h × (1 - h)" if function == "sigmoid" else "<s> = 1 - h × h", s=view.symbol(stage)
    )
    why = "How fast each activation moves with what went into it."
    return section(view, stage, title, why, rule, view.lines(stage, working))


def through_the_activation(view: View, stage: Stage) -> Section:
    gradient, slopes = view.needs(stage)
    z, h = map(view.symbol, view.needs(slopes))
    lines = view.lines(stage, lambda j: [Product(view.figure(gradient, j), view.figure(slopes, j))])
    names = {"g": view.symbol(stage), "dz": partial(z), "dh": partial(h), "s": view.symbol(slopes)}
    rule = formula("<g> = <dz> = <dh> × <s>", **names)
    why = "The slope says how much of each gradient gets back through the activation."
    worked = section(view, stage, f"Gradient of {z.plain}", why, rule, lines)
    return with_every_sample(view, stage, worked)
