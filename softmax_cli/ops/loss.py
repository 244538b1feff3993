"""Cross-entropy, its mean or sum over the samples, and the first step back from it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from operator import mul
from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem, Reduction
from softmax_cli.core.stage import (
    Convention,
    Marking,
    Mistake,
    Stage,
    Topic,
    Visibility,
    Wording,
    given,
    guess,
)
from softmax_cli.errors import COUNTING_FROM_ONE
from softmax_cli.maths.arithmetic import floats
from softmax_cli.maths.formula import Formula, ln, maximum, number, row_by_row, total, weigh
from softmax_cli.maths.variable import Symbol, symbol_for
from softmax_cli.ops.gradient import add_gradient, flipped, logits_gradient_wording
from softmax_cli.ops.logarithm import KERAS_FLOOR, UNITS, logarithms
from softmax_cli.ops.logits import temperature_ignored
from softmax_cli.ops.softmax import Distribution, other_probabilities, others_of, softmax_of, twice


class Outputs(NamedTuple):
    """What a loss or a measure is taken of."""

    # None where the problem starts from probabilities.
    z: Stage | None
    distribution: Distribution
    logs: Stage


def target(net: Graph) -> Stage:
    """For each sample, the share of the target that each class has. N comes with it."""
    problem, (samples, _) = net.problem, net.result.axes
    wording, marking = Wording(symbol_for("y"), "target"), Marking(_other_targets)
    shares = problem.arrays["target"]
    y = net.add(given("target", shares, *net.result.axes, wording=wording, marking=marking))
    count, other = (samples.size, 1) if problem.reduction == "mean" else (1, samples.size)
    marking = Marking(lambda _: [_other_reduction(net, number(other))] if y.has_rows else [])
    N, wording = problem.constant(count), Wording(symbol_for("N"))
    net.add(given("samples in the mean", N, wording=wording, marking=marking))
    return y


def is_hard(y: Stage) -> bool:
    """Whether each sample's target is one class."""
    return y.given is not None and bool(((y.given == 0) | (y.given == 1)).all())


def what_y_is(y: Stage) -> str:
    if is_hard(y):
        return "y is 1 for the target class, and 0 for the others."
    return "y is each class's share of the target."


def adds_up_exactly(y: Stage) -> bool:
    """A soft target is used as given, and rounded shares such as 0.333 may miss 1."""
    return y.given is not None and np.allclose(floats(y.given).sum(axis=-1), 1, rtol=0, atol=1e-12)


def cross_entropy(net: Graph, outputs: Outputs, y: Stage) -> Stage:
    """It is evaluated in nats, and divided by ln 2 for bits."""
    base = net.problem.log_base
    title = f"Cross-entropy loss, in {UNITS[base]}"
    why = "Weigh each class's log-probability by its share of the target."
    topic = Topic(title, why, what_y_is(y))
    forms = [equations.cross_entropy(y, log) for log in logarithms(outputs.distribution, base)]
    if is_hard(y) and y.given is not None:
        wanted = y.axes[1].in_words(int(y.given[0].argmax()))
        why = f"The target is {wanted}. The lower its probability, the larger the loss."
        why = "The lower the target's probability, the larger the loss." if y.has_rows else why
        topic = Topic(title, why)
        forms = [-log for log in logarithms(outputs.distribution, base, y)]

    name, symbol, noun = "loss", symbol_for("L"), "the loss"
    visibility: Visibility = "question"
    if net.problem.has_own_loss:
        name, symbol, noun, visibility = "ce", symbol_for("ce"), "the cross-entropy", "json"
    own_symbol = symbol_for("losses") if y.has_rows and net.problem.has_own_loss else symbol
    each = Stage(
        "losses" if y.has_rows else name,
        "n",
        equations.cross_entropy(y, outputs.logs["nj"]) / net["nats in a unit"][""],
        wording=Wording(own_symbol, noun, topic, forms=forms),
        marking=Marking(partial(_loss_mistakes, net, outputs, y), unit=UNITS[base]),
        visibility=visibility,
    )
    return combined(net, net.add(each), name, symbol)


def combined(net: Graph, each: Stage, name: str, symbol: Symbol) -> Stage:
    """The mean or the sum over the samples."""
    if not each.has_rows:
        return each
    noun = each.wording.noun
    added, is_mean = total("n", each["n"]), net.problem.reduction == "mean"
    why = "Take the mean over the samples." if is_mean else "Add up the samples' losses."
    title = f"{'Mean' if is_mean else 'Summed'} {noun.removeprefix('the ')}"
    topic = Topic(title, why, _what_n_is(net))
    stage = Stage(
        name,
        "",
        equations.mean_loss(each, net["samples in the mean"]),
        wording=each.wording._replace(symbol=symbol, topic=topic, forms=[] if is_mean else [added]),
        marking=Marking(unit=each.marking.unit),
        visibility=each.visibility,
    )
    return net.add(stage)


def _what_n_is(net: Graph) -> str:
    is_used = net.result.has_rows and net.problem.reduction == "mean"
    return f"N is the number of samples, {net.result.shape[0]:,}." if is_used else ""


def cross_entropy_backward(net: Graph, outputs: Outputs, y: Stage) -> Stage:
    """Through the softmax too, in one piece: g = ∂L/∂z = (p - y) / (T × ln(base) × N)"""
    p, others = outputs.distribution.p, outputs.distribution.others
    why, where = "Subtract the target from the probabilities.", f"{what_y_is(y)} {_what_n_is(net)}"
    error, also_right = equations.cross_entropy_backward(p, y), None
    # For the winner p - y may be 0.999… - 1, which the other classes' probabilities give in full.
    forms = [error, 1 - other_probabilities(p) - y["nj"]] if others else [error]
    stable = p["nj"] * others_of(y["nj"]) - y["nj"] * others["nj"] if others else None
    if not adds_up_exactly(y):
        why += " These shares do not add up to exactly 1, so p is scaled to match."
        said = "Worked from p - y, as for a target that adds up to 1, which is just as right."
        also_right = Mistake("also_right", _over_the_factors(net, error), said)
        error = equations.cross_entropy_backward(p, y, y_sums_to_one=False)
        forms = [error]
    topic = Topic("Gradient of the logits", why, where.strip())
    forms = [_over_the_factors_shown(net, form) for form in forms]
    wording = logits_gradient_wording(net, topic)._replace(forms=forms)
    stage = Stage(
        "grad_logits",
        "nj",
        _over_the_factors(net, error),
        wording=wording,
        marking=Marking(
            partial(_error_mistakes, net, outputs, y),
            also_right=(lambda _: also_right) if also_right else None,
        ),
        stable=_over_the_factors(net, stable) if stable else None,
    )
    return add_gradient(net, stage)


def _factors(net: Graph) -> list[Stage]:
    names = ("temperature", "nats in a unit", "samples in the mean")
    return [net[name] for name in names if name in net]


def plain_gradient(net: Graph) -> Formula:
    """That of the cross-entropy, in the logits."""
    return _over_the_factors(net, equations.cross_entropy_backward(net.result, net["target"]))


def _over_the_factors(net: Graph, error: Formula) -> Formula:
    """Even those that are 1, since a mistake may make them something else."""
    return equations.scale_backward(error, reduce(mul, [factor[""] for factor in _factors(net)]))


def _over_the_factors_shown(net: Graph, error: Formula) -> Formula:
    shown = [
        ln(int(net.problem.log_base)) if factor.name == "nats in a unit" else factor[""]
        for factor in _factors(net)
        if not factor.is_always_one
    ]
    return equations.scale_backward(error, reduce(mul, shown)) if shown else error


def _error_mistakes(net: Graph, outputs: Outputs, y: Stage, g: Stage) -> Iterator[Mistake]:
    p = outputs.distribution.p
    yield twice(_over_the_factors(net, softmax_of(p["nj"]) - y["nj"]))
    if outputs.z:
        yield _without_softmax(_over_the_factors(net, outputs.z["nj"] - y["nj"]))
    right = g["nj"]
    if "temperature" in net:
        yield temperature_ignored(right * net["temperature"][""])
    yield Mistake(
        "target_only",
        row_by_row(lambda errors, rows: errors * (rows != 0), right, y["nj"]),
        "only the true class gets a gradient",
        "Every other class has one too: p - 0.",
    )
    yield Mistake(
        "extra_derivative",
        right * p["nj"] * (1 - p["nj"]),
        "p - y is multiplied by p(1 - p)",
        "p - y already has the softmax's derivative in it.",
    )
    yield from averaged_twice(net, g)
    yield guess(number(0))
    yield flipped(net, g)


def averaging_mistakes(net: Graph, stage: Stage) -> Iterator[Mistake]:
    """For a gradient that adds up the samples' shares."""
    samples, right = net.result.shape[0], stage[stage.subscripts]
    if net.problem.has_own_loss:
        return
    if samples > 1:
        is_mean = net.problem.reduction == "mean"
        yield _other_reduction(net, right * samples if is_mean else right / samples)
    yield from averaged_twice(net, stage)


def averaged_twice(net: Graph, stage: Stage) -> Iterator[Mistake]:
    if net.result.has_rows and net.problem.reduction == "mean" and not net.problem.has_own_loss:
        yield Mistake(
            "averaged_twice",
            stage[stage.subscripts] / net.result.shape[0],
            "the gradient is divided by the number of samples twice",
            "The gradient of the logits already has the mean's 1/N in it.",
        )


def _other_reduction(net: Graph, formula: Formula) -> Mistake:
    reduction = net.problem.reduction
    other: Reduction = "sum" if reduction == "mean" else "mean"
    advice = f"If your course differs, add --reduction {other}."
    return Mistake(
        "wrong_reduction",
        formula,
        f"the samples are {'added up and not averaged' if reduction == 'mean' else 'averaged'}",
        f"This problem takes their {reduction}, in the loss and its gradients alike.",
        Convention(advice, lambda problem: replace(problem, reduction=other)),
    )


def _other_targets(y: Stage) -> Iterator[Mistake]:
    assert y.given is not None
    classes, wanted = y.axes[1], int(y.given[0].argmax())
    instead = "Use the true class, whichever was predicted."

    def moved(places: int) -> Formula:
        return row_by_row(lambda rows: np.roll(rows, places, axis=-1), y["nj"])

    def only(index: int) -> Formula:
        return row_by_row(lambda rows: rows * 0 + (np.arange(classes.size) == index), y["nj"])

    if y.has_rows:
        done = "a neighbouring class is taken as the target"
        yield from (Mistake("wrong_target", moved(places), done, instead) for places in (-1, 1))
    neighbours = {max(wanted - 1, 0), (wanted + 1) % classes.size}
    others = range(classes.size) if classes.size <= limits.FEW_CLASSES else neighbours
    for index in others:
        mistake = Mistake(
            "wrong_target",
            only(index),
            f"{classes.in_words(index)} {'' if is_hard(y) else 'alone '}is taken as the target",
            instead if is_hard(y) else "Weigh every class by its share of the target.",
        )
        if classes.may_count_from_one and is_hard(y) and index == wanted - 1:
            hint = f"The target is class {wanted}, counting from 0."
            from_one = Convention(str(COUNTING_FROM_ONE), Problem.counted_from_one)
            mistake = mistake._replace(instead=hint, convention=from_one)
        yield mistake


def _without_softmax(formula: Formula) -> Mistake:
    done = "a logit is used as if it were a probability"
    instead = "Put the logits through softmax first."
    return Mistake("logits_as_probabilities", formula, done, instead)


def _loss_mistakes(net: Graph, outputs: Outputs, target: Stage, loss: Stage) -> Iterator[Mistake]:
    p, y, classes = outputs.distribution.p["nj"], target["nj"], target.shape[1]

    def from_terms(terms: Formula) -> Formula:
        return -total("j", terms) / net["nats in a unit"][""]

    turned = [p * ln(softmax_of(y)), p * ln(maximum(y, KERAS_FLOOR))]
    if outputs.z:
        yield _without_softmax(from_terms(weigh(y, ln(outputs.z["nj"]))))
        turned.append(outputs.z["nj"] * ln(softmax_of(y)))
    for terms in (y * p, y * (p - 1)):
        instead = "The loss is -log p, of the target's probability p."
        yield Mistake("log_omitted", -total("j", terms), "the logarithm is left out", instead)
    binary = weigh(y, ln(p)) + weigh(1 - y, ln(1 - p))
    for terms in (binary, binary / classes):
        yield Mistake(
            "binary_cross_entropy",
            from_terms(terms),
            "the formula for two outcomes is used, with its (1 - y) log(1 - p) terms",
            "After a softmax, only the -y log p terms count.",
        )
    yield Mistake(
        "all_classes_summed",
        from_terms(ln(p)),
        "-log p is added up over every class",
        "Only the target's probability counts.",
    )
    yield from (swapped(from_terms(terms)) for terms in turned)
    yield over_the_classes(loss, classes)
    yield minus_left_out(loss)


def over_the_classes(stage: Stage, classes: int) -> Mistake:
    done = f"{stage.wording.noun} is divided by the number of classes"
    instead = "A mean is over samples, never classes."
    return Mistake("loss_over_classes", stage["n"] / classes, done, instead)


def minus_left_out(stage: Stage) -> Mistake:
    done = f"the minus sign of {stage.wording.noun} is left out"
    return Mistake("loss_sign", -stage["n"], done, "It is made of -log p, which is never negative.")


def swapped(formula: Formula) -> Mistake:
    return Mistake(
        "arguments_swapped",
        formula,
        "the target and the prediction change places",
        "Take the logarithm of the probabilities, and weigh it by the target.",
    )
