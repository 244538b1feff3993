"""The loss, and the first step back from it."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from softmax_cli import limits
from softmax_cli.core.blocks.loss import UNITS
from softmax_cli.core.blocks.softmax import TINY
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Line, Lines, Section, Symbol, aside, line
from softmax_cli.document.maths import (
    Expression,
    Log,
    Product,
    Quotient,
    Sum,
    Tagged,
    minus,
    negative,
    plus,
)
from softmax_cli.document.sharpening import can_be_redone
from softmax_cli.lesson.section import section, which_samples, with_every_sample
from softmax_cli.lesson.softmax import of_the_others
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import calculating
from softmax_cli.maths.figures import whole
from softmax_cli.text import counted


def cross_entropy(view: View, stage: Stage) -> Section:
    problem, target = view.problem, view.values(view.needs(stage)[1])
    base = problem.log_base
    log = Symbol("ln", r"\ln") if base == "e" else Symbol(f"log{base}", rf"\log_{{{base}}}")
    if problem.has_hard_target:
        wanted = problem.classes.in_words(int(target[0].argmax()))
        why = f"The target is {wanted}: the less likely, the larger the loss."
        if stage.has_samples:
            why = "The less likely a sample's target, the larger its loss."
        rule = Symbol(f"L = -{log.plain}(p[target])", rf"L = -{log.tex} p_{{\mathrm{{target}}}}")
    else:
        why = "Each class's log-probability counts by its share y of the target."
        rule = Symbol(f"L = -Σ y × {log.plain}(p)", rf"L = -\sum_j y_j {log.tex} p_j")
        if (terms := np.count_nonzero(target[0])) > limits.FEW_CLASSES:
            why += f" Its {terms:,} terms are not shown."
    if len(view.samples.rest):
        why += f" Shown: {which_samples(view)}."
    lines = [loss_line(view, stage, row) for row in view.samples.shown]
    blocks = Lines("sample" if stage.has_samples else "", rule, lines)
    return Section(f"Cross-entropy loss, in {UNITS[base]}", [aside(why), blocks])


def loss_line(view: View, stage: Stage, row: int = 0) -> Line:
    logs, target, _ = view.needs(stage)
    wanted = np.flatnonzero(view.values(target)[row] != 0).tolist()
    working: list[Expression] = []
    if len(wanted) == 1 and view.values(target)[row, wanted[0]] == 1:
        working.append(negative(_log_probability(view, logs, wanted[0], row)))
    elif len(wanted) <= limits.FEW_CLASSES:
        terms = (
            Product(view.figure(target, j, row), _log_probability(view, logs, j, row))
            for j in wanted
        )
        working.append(Sum(tuple(("-", term) for term in terms)))
    name = view.symbol(stage)
    if stage.has_samples:
        name = view.entry(name, view.problem.samples, row)
    else:
        name = name._replace(plain=name.plain.replace("L", "loss"))
    return line(name, *working, view.figure(stage, 0, row))


def _log_probability(view: View, logs: Stage, j: int, row: int) -> Expression:
    """log p, or an equal form where p as shown is 1.000, or too small to work with."""
    base, (p, *softmax) = view.problem.log_base, view.needs(logs)
    shown = view.figure(p, j, row)
    if softmax and shown.rounded and shown.value == 1 and p.shape[-1] > 1:
        return Log(minus(whole(1), of_the_others(view, p, j, row)), base)
    if softmax and float(shown.value) < TINY and not view.problem.masked[row, j]:
        power, total = softmax
        nats = minus(view.figure(power, j, row), Log(view.figure(total, 0, row)))
        return nats if base == "e" else Quotient(nats, Log(whole(int(base))))
    return Log(shown, base)


def combined_loss(view: View, stage: Stage) -> Section:
    losses, count = view.needs(stage)
    values = view.values(losses)[:, 0]
    terms = [view.figure(losses, 0, row) for row in view.samples.shown]
    rest = Tagged(
        view.notation.result(view.samples.total_of_rest(values)),
        counted(len(view.samples.rest), "other"),
    )
    with calculating():
        total = view.notation.result(values.sum())
    is_mean = view.problem.reduction == "mean"
    total = total if is_mean else view.figure(stage)
    added = plus(*view.adding_up([*terms, rest] if len(view.samples.rest) else terms, total))
    if not is_mean:
        lines = [line(Symbol("loss", "L"), added, total)]
        rule = Symbol("L = Σ L[n]", r"L = \sum_n L_n")
        return section(view, stage, "Summed loss", "The samples' losses add up.", rule, lines)
    lines = [
        line(Symbol("sum", r"\textstyle\sum_n L_n"), added, total),
        line(Symbol("loss", "L"), Quotient(total, view.figure(count)), view.figure(stage)),
    ]
    rule = Symbol("L = Σ L[n] / N", r"L = \frac{1}{N} \sum_n L_n")
    return section(view, stage, "Mean loss", "Each of the N samples counts equally.", rule, lines)


def logits_gradient(view: View, stage: Stage) -> Section:
    p, target, *settings = view.needs(stage)
    divisors = [_divisor(view, each) for each in settings if view.values(each)[0, 0] != 1]

    def over_divisors(error: Expression) -> Expression:
        factors = [factor for factor, _ in divisors]
        return Quotient(error, reduce(Product, factors)) if factors else error

    def working(j: int) -> Iterator[Expression]:
        y = view.figure(target, j)
        usual = over_divisors(minus(view.figure(p, j), y))
        if can_be_redone(usual, view.figure(stage, j)):
            yield usual
        else:
            yield over_divisors(minus(minus(whole(1), of_the_others(view, p, j)), y))

    plain, tex = "p - y", "p - y"
    if divisors:
        under = " × ".join(symbol.plain for _, symbol in divisors)
        plain = f"({plain}) / " + (f"({under})" if len(divisors) > 1 else under)
        tex = rf"\frac{{{tex}}}{{{' '.join(symbol.tex for _, symbol in divisors)}}}"
    rule = Symbol(f"g = ∂L/∂z = {plain}", rf"g = \frac{{\partial L}}{{\partial z}} = {tex}")
    why = "Each probability, less its share y of the target."
    if stage.has_samples and view.problem.reduction == "mean":
        why += " The mean divides it by N."
    lines = view.lines(stage, working)
    if len(view.classes.rest):
        lines.append(line(Symbol(view.others, rf"\text{{{view.others}}}"), view.rest_of(stage)))
    worked = section(view, stage, "Gradient of the logits", why, rule, lines)
    return with_every_sample(view, stage, worked)


def _divisor(view: View, setting: Stage) -> tuple[Expression, Symbol]:
    if setting.is_a("log_base"):
        base = view.problem.log_base
        return Log(whole(int(base))), Symbol(f"ln({base})", rf"\ln {base}")
    letter = "T" if setting.is_a("temperature") else "N"
    return view.figure(setting), Symbol(letter, letter)
