"""The loss, and the way back from it."""

from collections.abc import Iterable

import numpy as np

from softmax_cli import limits
from softmax_cli.core.steps import TINY
from softmax_cli.document.blocks import Block, Lines, Matrix, Section, Symbol, Words, aside, line
from softmax_cli.document.figures import whole
from softmax_cli.document.focus import (
    corner_of_weights_gradient,
    largest_entries,
    shares_of_hidden_gradient,
    split,
)
from softmax_cli.document.maths import (
    Expression,
    Log,
    Product,
    Quotient,
    Sum,
    minus,
    negative,
    plus,
)
from softmax_cli.lesson.forward import stage
from softmax_cli.lesson.view import View, weight_index
from softmax_cli.text import counted

_UNITS = {"e": "nats", "2": "bits", "10": "base-10 units"}
_FEW_WEIGHTS = 12
_UNITS_SHOWN = 5


def loss(view: View) -> Section:
    problem, target = view.problem, view.solution.target
    base = problem.log_base
    log = Symbol("ln", r"\ln") if base == "e" else Symbol(f"log{base}", rf"\log_{{{base}}}")
    wanted = [int(j) for j in np.flatnonzero(target != 0)]
    parts: list[Expression] = []
    if len(wanted) == 1 and target[wanted[0]] == 1:
        why = f"The target is {problem.in_words(wanted[0])}: the less likely, the larger the loss."
        formula = Symbol(f"L = -{log.plain}(p[target])", rf"L = -{log.tex} p_{{\mathrm{{target}}}}")
        parts.append(negative(_log_probability(view, wanted[0])))
    else:
        why = "Each class's log-probability counts by its share y of the target."
        formula = Symbol(f"L = -Σ y × {log.plain}(p)", rf"L = -\sum_j y_j {log.tex} p_j")
        if len(wanted) <= limits.FEW_CLASSES:
            terms = (
                Product(view.notation.input(target[j]), _log_probability(view, j)) for j in wanted
            )
            parts.append(Sum(tuple(("-", term) for term in terms)))
        else:
            why += f" Its {len(wanted):,} terms are not shown."
    title = f"Cross-entropy loss, in {_UNITS[base]}"
    return stage(title, why, formula, [line(Symbol("loss", "L"), *parts, view.figure("loss"))], "")


def _log_probability(view: View, j: int) -> Expression:
    """log p, or an equal form where p as shown is 1.000, or too small to work with."""
    base, solution = view.problem.log_base, view.solution
    p = view.figure("probabilities", j)
    if p.rounded and p.value == 1 and view.problem.classes > 1:
        others = split(view.problem.classes, [j]).total_of_rest(solution["probabilities"])
        return Log(minus(whole(1), view.notation.result(others)), base)
    if float(p.value) < TINY and np.isfinite(float(solution["shifted"][j])):
        power = view.figure("shifted", j) if solution.method.shift else view.score(j)
        nats = minus(power, Log(view.figure("sum")))
        return nats if base == "e" else Quotient(nats, Log(whole(int(base))))
    return Log(p, base)


def logits_gradient(view: View) -> Section:
    problem = view.problem
    divisors: list[tuple[Expression, Symbol]] = []
    if problem.has_temperature:
        divisors.append((view.notation.input(problem.temperature[0]), Symbol("T", "T")))
    if problem.log_base != "e":
        base = problem.log_base
        divisors.append((Log(whole(int(base))), Symbol(f"ln({base})", rf"\ln {base}")))

    def parts(j: int) -> Iterable[Expression]:
        error = minus(view.figure("probabilities", j), view.notation.input(view.solution.target[j]))
        factors = [factor for factor, _ in divisors]
        if not factors:
            yield error
        else:
            yield Quotient(error, Product(*factors) if len(factors) > 1 else factors[0])
        yield view.figure("grad_logits", j)

    plain, tex = "p - y", "p - y"
    if divisors:
        under = " × ".join(symbol.plain for _, symbol in divisors)
        plain = f"({plain}) / " + (f"({under})" if len(divisors) > 1 else under)
        tex = rf"\frac{{{tex}}}{{{' '.join(symbol.tex for _, symbol in divisors)}}}"
    formula = Symbol(f"g = ∂L/∂z = {plain}", f"g = {_partial('z')} = {tex}")
    why = "Each probability, less its share y of the target."
    lines = view.lines("g", parts)
    if len(view.classes.rest):
        name = Symbol(view.others, rf"\text{{{view.others}}}")
        lines.append(line(name, view.rest_of("grad_logits")))
    return stage("Gradient of the logits", why, formula, lines)


def bias_gradient(view: View) -> Section:
    why = "A bias adds straight onto its logit, so their gradients are the same."
    name = Symbol("∂L/∂b2 = g", f"{_partial('b_2')} = g")
    if view.is_large:
        return Section("Gradient of b2", [aside(why), Words("∂L/∂b2 = g, as above.")])
    row = [view.figure("grad_b2", j) for j in view.classes.shown]
    caption = "for the classes shown" if len(view.classes.rest) else ""
    return Section("Gradient of b2", [aside(why), Matrix(name, caption, [row])])


def weights_gradient(view: View) -> Section:
    problem, solution = view.problem, view.solution
    layer, classes = solution.layer, view.classes.shown
    units = largest_entries(problem.inputs, _UNITS_SHOWN).shown
    values = corner_of_weights_gradient(solution, units, classes)
    # Places in the order that W2 came in, or by size where only the largest are worked.
    places = [(a, b) for a in range(len(units)) for b in range(len(classes))]
    places.sort(key=lambda place: layer.place(*place))
    why = "A weight's gradient is its activation times its class's gradient."
    if len(places) > _FEW_WEIGHTS or len(places) < layer.weights.size:
        places = sorted(places, key=lambda place: -abs(float(values[place])))[:_UNITS_SHOWN]
        why += f" Worked here: {len(places)} of {layer.weights.size:,}."
    lines = []
    for a, b in places:
        i, j = units[a], classes[b]
        index = weight_index(layer, i, j)
        product = Product(view.notation.input(problem.inputs[i]), view.figure("grad_logits", j))
        name = Symbol(f"W2[{index}]", rf"\partial L / \partial W_2[{index}]")
        lines.append(line(name, product, view.notation.result(values[a, b])))
    index = weight_index(layer)
    formula = Symbol(
        f"∂L/∂W2[{index}] = h[i] × g[j]", rf"{_partial(f'W_2[{index}]')} = h_i \times g_j"
    )
    blocks: list[Block] = [aside(why), Lines("weight", formula, lines)]
    if values.size == layer.weights.size:
        rows = [[view.notation.result(value) for value in row] for row in layer.laid_out(values)]
        blocks.append(Matrix(Symbol("∂L/∂W2", _partial("W_2")), "laid out as W2 is", rows))
    return Section("Gradient of W2", blocks)


def hidden_gradient(view: View) -> Section:
    solution = view.solution
    layer = solution.layer
    units = largest_entries(solution["grad_hidden"], _UNITS_SHOWN)
    is_long = bool(len(view.classes.rest)) or view.problem.classes > limits.FEW_CLASSES

    def terms(i: int) -> Expression:
        if is_long:
            return view.long_sum(
                shares_of_hidden_gradient(solution, i), "g", view.figure("grad_hidden", i)
            )
        weights = map(view.notation.input, layer.weights[i])
        return plus(*(Product(w, view.figure("grad_logits", j)) for j, w in enumerate(weights)))

    lines = [
        line(
            Symbol(f"h[{i}]", rf"\partial L / \partial h_{{{i}}}"),
            terms(i),
            view.figure("grad_hidden", i),
        )
        for i in units.shown
    ]
    why = "An activation feeds every class, so it gathers a share of each gradient."
    if len(units.rest):
        why += f" Shown: the {len(lines)} largest of {counted(len(layer.weights), 'gradient')}."
    index = weight_index(layer)
    formula = Symbol(
        f"∂L/∂h[i] = Σ W2[{index}] × g[j]", rf"{_partial('h_i')} = \sum_j W_2[{index}] \times g_j"
    )
    return stage("Gradient of the hidden activations", why, formula, lines, "unit")


def _partial(variable: str) -> str:
    return rf"\frac{{\partial L}}{{\partial {variable}}}"
