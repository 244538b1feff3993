"""Measures of the probabilities. Each is worked only when it is asked for, and has no gradient."""

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.formula import LOGS, exp, ln, maximum, total, weigh
from softmax_cli.maths.variable import letter
from softmax_cli.ops.logarithm import UNITS, at_target, logarithms
from softmax_cli.ops.loss import (
    Outputs,
    combined,
    minus_left_out,
    over_the_classes,
    swapped,
    what_y_is,
)


def entropy(net: Graph, outputs: Outputs) -> Stage:
    base, p = net.problem.log_base, outputs.shares.p
    why = "It is 0 where one class is certain, and largest where all are equally likely."
    stage = Stage(
        "entropy",
        "n",
        -total("j", weigh(p["nj"], outputs.logs["nj"])) / net["nats"][""],
        symbol=letter("H"),
        noun="the entropy",
        topic=Topic(f"Entropy, in {UNITS[base]}", why),
        visibility="on request",
        forms=[-total("j", weigh(p["nj"], log)) for log in logarithms(outputs.shares, base)],
        unit=UNITS[base],
    )
    stage.mistakes = [minus_left_out(stage)]
    return net.add(stage)


def kl_divergence(net: Graph, outputs: Outputs, target: Stage) -> Stage:
    base, nats = net.problem.log_base, net["nats"][""]
    y, p, log_p, log = target["nj"], outputs.shares.p["nj"], outputs.logs["nj"], LOGS[base]
    apart = [total("j", weigh(y, log(y) - each)) for each in logarithms(outputs.shares, base)]
    why = "How far the probabilities are from the target. It is 0 only where they are the same."
    stage = Stage(
        "kl",
        "n",
        total("j", weigh(y, ln(y) - log_p)) / nats,
        symbol=letter("KL"),
        noun="the KL divergence",
        topic=Topic(f"KL divergence, in {UNITS[base]}", why, what_y_is(target)),
        visibility="on request",
        forms=[total("j", weigh(y, log(y / p))), *apart],
        unit=UNITS[base],
    )
    stage.mistakes = [
        swapped(total("j", weigh(p, log_p - ln(y))) / nats),
        over_the_classes(stage, target.shape[1]),
    ]
    return net.add(stage)


def perplexity(net: Graph, loss: Stage) -> Stage:
    problem = net.problem
    in_nats = loss[loss.letters] * ln(int(problem.log_base)) if problem.log_base != "e" else None
    mean = in_nats or loss[loss.letters]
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
        symbol=letter("perplexity"),
        noun="the perplexity",
        topic=Topic("Perplexity", why),
        visibility="on request",
        mistakes=[Mistake("wrong_log_base", exp(mean * ln(2)), done, instead)],
    )
    return net.add(stage)


def ratios(net: Graph, outputs: Outputs) -> Stage:
    """For one sample, which is what each sum is over."""
    p, logs = outputs.shares.p, outputs.logs
    stage = Stage(
        "ratios",
        "ij",
        total("n", p["ni"] / p["nj"]),
        symbol=letter("r"),
        noun="the ratios of the probabilities",
        topic=Topic("Ratios", "How many times likelier class i is than class j."),
        visibility="on request",
        refuse=_refuse_undefined if net.problem.has_mask else None,
    )
    if outputs.z:
        # Two probabilities may both be too small for a double, while their ratio is not.
        stage.stable = total("n", exp(logs["ni"] - logs["nj"]))
    return net.add(stage)


def _refuse_undefined(values: Array) -> None:
    raise InputError("ratios: nothing can be divided by a probability of 0. Leave that class out.")


def hinge_loss(net: Graph, z: Stage, y: Stage) -> Stage:
    """For targets of one class each."""
    shortfall = maximum(0, z["nj"] - at_target(z, y) + 1)
    why = "Each other class counts unless the target's logit is ahead of it by 1 or more."
    each = Stage(
        "hinges" if y.has_rows else "hinge",
        "n",
        total("j", weigh(1 - y["nj"], shortfall)),
        symbol=letter("hinge"),
        noun="the hinge loss",
        topic=Topic("Hinge loss", why, what_y_is(y)),
        visibility="on request",
    )
    return combined(net, net.add(each), "hinge")
