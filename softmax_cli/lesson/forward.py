"""The forward pass, one section a stage."""

from collections.abc import Iterable

from softmax_cli import limits
from softmax_cli.document.blocks import Block, Line, Lines, Section, Symbol, aside, line
from softmax_cli.document.figures import whole
from softmax_cli.document.focus import products_for
from softmax_cli.document.maths import (
    Exp,
    Expression,
    Max,
    Product,
    Quotient,
    minus,
    plus,
    running_total,
)
from softmax_cli.lesson.view import View, weight_index


def dot_products(view: View) -> Section:
    hidden, layer = view.problem.inputs, view.solution.layer
    is_wide = len(hidden) > limits.FEW_UNITS

    def parts(j: int) -> Iterable[Expression]:
        products = products_for(view.solution, j)
        if is_wide:
            yield view.long_sum(products, "h", view.figure("dot_products", j))
        else:
            pairs = zip(hidden, layer.weights[:, j], strict=True)
            yield plus(*(Product(*map(view.notation.input, pair)) for pair in pairs))
            if len(hidden) > 1:
                yield running_total(*map(view.notation.result, products))
        yield view.figure("dot_products", j)

    place, index = "column" if layer.layout == "HxC" else "row", weight_index(layer)
    why = f"Each class weighs the activations by its own {place} of W2."
    if is_wide:
        why += f" Shown: the largest of its {len(hidden):,} products, and the sum of the rest."
    formula = Symbol(f"d[j] = Σ h[i] × W2[{index}]", rf"d_j = \sum_i h_i \times W_2[{index}]")
    return stage("Dot products", why, formula, view.lines("d", parts))


def bias_add(view: View) -> Section:
    bias = view.solution.layer.bias

    def parts(j: int) -> Iterable[Expression]:
        added = whole(0) if bias is None else view.notation.input(bias[j])
        return plus(view.figure("dot_products", j), added), view.figure("logits", j)

    why = "The bias is each class's head start. The results are the logits."
    return stage("Bias add", why, Symbol("z = d + b2", "z = d + b_2"), view.lines("z", parts))


def temperature(view: View) -> Section:
    divisor = view.notation.input(view.problem.temperature[0])
    lines = view.lines(
        "t", lambda j: (Quotient(view.figure("logits", j), divisor), view.figure("scaled", j))
    )
    effect = "above 1 evens out" if view.problem.temperature[0] > 1 else "below 1 sharpens"
    why = f"A temperature {effect} the probabilities."
    return stage("Temperature", why, Symbol("t = z / T", r"t = \frac{z}{T}"), lines)


def max_shift(view: View) -> Section:
    score, peak = score_letter(view), view.figure("max")
    scores = Max(tuple(map(view.score, view.classes.shown)))
    lines = [
        line(Symbol("max", rf"\max({score})"), scores, peak),
        *view.lines("s", lambda j: (minus(view.score(j), peak), view.figure("shifted", j))),
    ]
    why = "Taking off the largest keeps exp from overflowing, and changes no probability."
    formula = Symbol(f"s = {score} - max({score})", rf"s = {score} - \max({score})")
    return stage("Max shift", why, formula, lines)


def exponentials(view: View) -> Section:
    shift = view.solution.method.shift
    power = "s" if shift else score_letter(view)

    def parts(j: int) -> Iterable[Expression]:
        return Exp(view.figure("shifted", j) if shift else view.score(j)), view.figure("exp", j)

    why = "Exp leaves nothing negative, and keeps the order."
    return stage("Exp", why, Symbol(f"u = e^{power}", f"u = e^{{{power}}}"), view.lines("u", parts))


def normalize(view: View) -> Section:
    def parts(j: int) -> Iterable[Expression]:
        return Quotient(view.figure("exp", j), view.figure("sum")), view.figure("probabilities", j)

    why = "Dividing by the sum makes the values add up to 1."
    formula = Symbol("p = u / Σ u", r"p = \frac{u}{\sum u}")
    return stage("Normalize", why, formula, [sum_of_exponentials(view), *view.lines("p", parts)])


def sum_of_exponentials(view: View) -> Line:
    terms = view.terms_of("exp")
    working = [plus(*terms)] if len(terms) > 1 else []
    return line(Symbol("sum", r"\textstyle\sum u"), *working, view.figure("sum"))


def score_letter(view: View) -> str:
    return "t" if view.problem.has_temperature else "z"


def stage(
    title: str, why: str, formula: Symbol, lines: list[Line], heading: str = "class"
) -> Section:
    blocks: list[Block] = [aside(why), Lines(heading, formula, lines)]
    return Section(title, blocks)
