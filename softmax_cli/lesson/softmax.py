"""From logits to probabilities, one section a stage, and how the one moves with the other."""

from collections.abc import Iterator

from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Line, Lines, Section, Symbol, aside, line
from softmax_cli.document.focus import split
from softmax_cli.document.maths import Exp, Expression, Max, Product, Quotient, minus, plus
from softmax_cli.document.sharpening import can_be_redone
from softmax_cli.lesson.section import section
from softmax_cli.lesson.symbols import formula, indexed
from softmax_cli.lesson.view import View
from softmax_cli.maths.figures import Figure, whole

# The Jacobian is symmetric, so this many classes take 10 lines.
_JACOBIAN_WORKED_WHOLE = 4


def temperature(view: View, stage: Stage) -> Section:
    logits, heat = view.needs(stage)
    divisor = view.figure(heat)
    lines = view.lines(stage, lambda j: [Quotient(view.figure(logits, j), divisor)])
    effect = "above 1 evens out" if view.values(heat)[0, 0] > 1 else "below 1 sharpens"
    why = f"A temperature {effect} the probabilities."
    return section(view, stage, "Temperature", why, Symbol("t = z / T", r"t = \frac{z}{T}"), lines)


def max_shift(view: View, stage: Stage) -> Section:
    scores, largest = view.needs(stage)
    z, peak = view.symbol(scores), view.figure(largest)
    among = Max(tuple(view.figure(scores, j) for j in view.classes.shown))
    lines = [
        line(formula("max", r"\max(<z>)", z=z), among, peak),
        *view.lines(stage, lambda j: [minus(view.figure(scores, j), peak)]),
    ]
    why = "Taking off the largest keeps exp from overflowing, and changes no probability."
    rule = formula("s = <z> - max(<z>)", r"s = <z> - \max(<z>)", z=z)
    return section(view, stage, "Max shift", why, rule, lines)


def exponentials(view: View, stage: Stage) -> Section:
    (power,) = view.needs(stage)
    lines = view.lines(stage, lambda j: [Exp(view.figure(power, j))])
    why = "Exp leaves nothing negative, and keeps the order."
    rule = formula("u = e^<s>", "u = e^{<s>}", s=view.symbol(power))
    return section(view, stage, "Exp", why, rule, lines)


def normalize(view: View, stage: Stage) -> Section:
    exps, total = view.needs(stage)
    lines = view.lines(stage, lambda j: [Quotient(view.figure(exps, j), view.figure(total))])
    why = "Dividing by the sum makes the values add up to 1."
    rule = Symbol("p = u / Σ u", r"p = \frac{u}{\sum u}")
    return section(view, stage, "Normalize", why, rule, [sum_line(view, total), *lines])


def sum_line(view: View, stage: Stage) -> Line:
    total = view.figure(stage)
    terms = view.adding_up(view.terms_of(view.needs(stage)[0]), total)
    working = [plus(*terms)] if len(terms) > 1 else []
    return line(Symbol("sum", r"\textstyle\sum u"), *working, total)


def of_the_others(view: View, p: Stage, j: int, row: int = 0) -> Figure:
    """1 - p[j], with its own digits where p[j] is too near 1 to show them."""
    return view.notation.result(split(p.shape[-1], [j]).total_of_rest(view.values(p)[row]))


def jacobian(view: View, stage: Stage) -> Section:
    p, *heat = view.needs(stage)
    classes = view.classes.shown

    def forms(i: int, j: int) -> Iterator[Expression]:
        for factor in (minus(whole(int(i == j)), view.figure(p, j)), of_the_others(view, p, j)):
            product = Product(view.figure(p, i), factor)
            yield Quotient(product, view.figure(heat[0])) if heat else product

    def worked(i: int, j: int) -> Line:
        result, (usual, near_one) = view.figure(stage, j, i), forms(i, j)
        is_usual = i != j or can_be_redone(usual, result)
        return line(indexed(view.symbol(stage), i, j), usual if is_usual else near_one, result)

    rows = classes if len(classes) <= _JACOBIAN_WORKED_WHOLE else classes[:1]
    lines = [worked(i, j) for n, i in enumerate(rows) for j in classes[n:]]
    over = " / T" * len(heat)
    rule = Symbol(
        f"J[i,j] = ∂p[i]/∂z[j] = p[i] × (δ[i,j] - p[j]){over}",
        rf"J[i,j] = \frac{{\partial p_i}}{{\partial z_j}} = p_i (\delta_{{ij}} - p_j){over}",
    )
    why = "How each probability moves with each logit. δ is 1 where i = j, and 0 elsewhere."
    caption = "for the classes shown" if len(view.classes.rest) else "the same when transposed"
    blocks: list[Block] = [
        aside(why),
        Lines("entry", rule, lines),
        view.matrix(stage, caption, classes, classes),
    ]
    if view.problem.target is not None:
        blocks += _why_p_less_y(view, over)
    return Section("Jacobian", blocks)


def _why_p_less_y(view: View, over: str) -> list[Block]:
    loss = "the loss" if view.problem.log_base == "e" else "the loss in nats"
    gap = ("(p[j] - y[j])", "(p_j - y_j)") if over else ("p[j] - y[j]", "p_j - y_j")
    return [
        aside(f"For {loss}, the slope -y/p cancels J's factor p, and the shares y add up to 1:"),
        Symbol(
            f"∂L/∂z[j] = -Σ y[i] / p[i] × J[i,j] = -Σ y[i] × (δ[i,j] - p[j]){over}"
            f" = {gap[0]}{over}",
            r"\frac{\partial L}{\partial z_j} = -\sum_i \frac{y_i}{p_i} J[i,j]"
            rf" = -\sum_i y_i (\delta_{{ij}} - p_j){over} = {gap[1]}{over}",
        ),
    ]
