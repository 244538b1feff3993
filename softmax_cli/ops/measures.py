"""What is read off the probabilities: the prediction, and each measure that is asked for."""

from collections.abc import Iterator

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.formula import (
    LOGS,
    Delta,
    Formula,
    exp,
    ln,
    maximum,
    total,
    weigh,
    with_roundable_terms,
)
from softmax_cli.maths.variable import Symbol, symbol_for
from softmax_cli.ops.logarithm import UNITS, at_target, logarithms
from softmax_cli.ops.logits import temperature_ignored
from softmax_cli.ops.loss import (
    Outputs,
    combined,
    minus_left_out,
    over_the_classes,
    swapped,
    what_y_is,
)
from softmax_cli.ops.softmax import Distribution, other_probabilities


def prediction(net: Graph) -> Stage:
    topic, forms = Topic("Result", extras="result"), [equations.prediction(net.result)]
    wording = Wording(symbol_for("prediction"), "the predicted class", topic, forms=forms)
    formula = equations.prediction(net.scores)
    stage = Stage("prediction", "n", formula, wording=wording, argmax_of=net.scores)
    net.in_the_result = (net.result.name,)
    return net.add(stage)


def entropy(net: Graph, outputs: Outputs) -> Stage:
    """H = -Σ p × ln p"""
    base, p, nats = net.problem.log_base, outputs.distribution.p, net["nats in a unit"][""]
    why = "It is 0 where one class is certain, and largest where all are equally likely."
    forms = [-total("j", weigh(p["nj"], log)) for log in logarithms(outputs.distribution, base)]
    stage = Stage(
        "entropy",
        "n",
        -with_roundable_terms(total("j", weigh(p["nj"], outputs.logs["nj"]) / nats)),
        wording=Wording(
            symbol_for("H"), "the entropy", Topic(f"Entropy, in {UNITS[base]}", why), forms=forms
        ),
        marking=Marking(lambda own: [minus_left_out(own)], unit=UNITS[base]),
        visibility="on request",
    )
    return net.add(stage)


def kl_divergence(net: Graph, outputs: Outputs, target: Stage) -> Stage:
    """KL = Σ y × ln(y / p)"""
    base, nats = net.problem.log_base, net["nats in a unit"][""]
    y, p, log_p, log = target["nj"], outputs.distribution.p["nj"], outputs.logs["nj"], LOGS[base]
    apart = [total("j", weigh(y, log(y) - each)) for each in logarithms(outputs.distribution, base)]
    forms = [total("j", weigh(y, log(y / p))), *apart]
    why = "How far the probabilities are from the target. It is 0 only where they are the same."
    topic = Topic(f"KL divergence, in {UNITS[base]}", why, what_y_is(target))

    def mistakes(own: Stage) -> list[Mistake]:
        reversed_kl = total("j", weigh(p, log_p - ln(y))) / nats
        return [swapped(reversed_kl), over_the_classes(own, target.shape[1])]

    stage = Stage(
        "kl",
        "n",
        with_roundable_terms(total("j", weigh(y, ln(y) - log_p) / nats)),
        wording=Wording(symbol_for("KL"), "the KL divergence", topic, forms=forms),
        marking=Marking(mistakes, unit=UNITS[base]),
        visibility="on request",
    )
    return net.add(stage)


def perplexity(net: Graph, loss: Stage) -> Stage:
    """perplexity = e^L, for the mean cross-entropy L in nats."""
    problem = net.problem
    mean: Formula = loss[loss.subscripts]
    if problem.log_base != "e":
        mean = mean * ln(int(problem.log_base))
    if loss.axes:
        # The sum is over the one sample.
        mean = total("n", mean)
    elif problem.reduction == "sum":
        mean = mean / net.result.shape[0]
    why = "The model is as unsure as one that picks among this many classes at random."
    done, instead = "2 is raised to a loss in nats", "Raise the logarithm's own base to the loss."
    stage = Stage(
        "perplexity",
        "",
        exp(mean),
        wording=Wording(symbol_for("perplexity"), "the perplexity", Topic("Perplexity", why)),
        marking=Marking(lambda _: [Mistake("wrong_log_base", exp(mean * ln(2)), done, instead)]),
        visibility="on request",
    )
    return net.add(stage)


def ratios(net: Graph, outputs: Outputs) -> Stage:
    """r[i,j] = p[i] / p[j]

    For one sample, which is what each sum is over.
    """
    p, logs = outputs.distribution.p, outputs.logs
    topic = Topic("Ratios", "How many times likelier class i is than class j.")
    stage = Stage(
        "ratios",
        "ij",
        total("n", p["ni"] / p["nj"]),
        wording=Wording(symbol_for("r"), "the ratios of the probabilities", topic),
        visibility="on request",
        # Two probabilities may both be too small for a double, while their ratio is not.
        stable=total("n", exp(logs["ni"] - logs["nj"])) if outputs.z else None,
        refuse=_refuse_undefined if net.problem.has_mask else None,
    )
    return net.add(stage)


def _refuse_undefined(values: Array) -> None:
    raise InputError("ratios: nothing can be divided by a probability of 0. Leave that class out.")


def hinge_loss(net: Graph, z: Stage, y: Stage) -> Stage:
    """hinge = Σ max(0, z[j] - z[target] + 1), over the other classes j.

    For targets of one class each.
    """
    shortfall = maximum(0, z["nj"] - at_target(z, y) + 1)
    why = "Each other class counts unless the target's logit is ahead of it by 1 or more."
    each = Stage(
        "hinges" if y.has_rows else "hinge",
        "n",
        total("j", weigh(1 - y["nj"], shortfall)),
        wording=Wording(
            symbol_for("hinge"), "the hinge loss", Topic("Hinge loss", why, what_y_is(y))
        ),
        visibility="on request",
    )
    return combined(net, net.add(each), "hinge", each.symbol)


def jacobian(net: Graph, distribution: Distribution) -> Stage:
    p, others, same = distribution.p, distribution.others, Delta("ij", distribution.p.axes[1])

    T = net["temperature"][""] if "temperature" in net else None

    def in_the_logits(derivative: Formula) -> Formula:
        # The sum is over the one sample.
        derivative = total("n", derivative)
        return equations.scale_backward(derivative, T) if T else derivative

    def mistakes(own: Stage) -> Iterator[Mistake]:
        done, instead = "only the diagonal is worked", "Every other entry is -p[i] × p[j]."
        yield Mistake("diagonal_only", own["ij"] * same, done, instead)
        if T:
            yield temperature_ignored(own["ij"] * T)

    formula = in_the_logits(equations.softmax_jacobian(p))
    # On the diagonal, 1 - p may be 1 - 0.999…, which the other classes' probabilities give in full.
    by_class = weigh(same, other_probabilities(p)) - weigh(1 - same, p["nj"])
    apart = in_the_logits(p["ni"] * by_class)
    stable = p["ni"] * (same * others["nj"] - (1 - same) * p["nj"]) if others else None
    why = "How fast each probability changes with each logit."
    wording = Wording(
        symbol_for("J"),
        "the Jacobian of the softmax",
        Topic("Jacobian", why, "δ is 1 where i = j, and 0 elsewhere.", extras="chain rule"),
        also_called=Symbol("∂p[i]/∂z[j]", r"\frac{\partial p_i}{\partial z_j}"),
        forms=[formula, apart] if others else (),
        is_symmetric=True,
        is_the_exercise=True,
    )
    stage = Stage(
        "jacobian",
        "ij",
        formula,
        wording=wording,
        marking=Marking(mistakes),
        visibility="on request",
        stable=stable and in_the_logits(stable),
    )
    return net.add(stage)
