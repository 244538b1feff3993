"""Up to two dense layers, softmax and cross-entropy, the backward pass, and one step of descent."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from softmax_cli import limits
from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import (
    Marking,
    Mistake,
    Phase,
    Stage,
    Topic,
    Visibility,
    Wording,
    given,
    with_mistakes,
)
from softmax_cli.maths.formula import exp, largest, maximum
from softmax_cli.maths.variable import AND, Axis, AxisNoun, Symbol, applied, joined, symbol_for
from softmax_cli.ops import descent, logits, measures
from softmax_cli.ops.activation import activation, activation_backward
from softmax_cli.ops.dense import (
    as_matrices,
    inputs_backward,
    layer_in_one,
    layer_in_steps,
    parameters_backward,
    weighing,
)
from softmax_cli.ops.logarithm import UNITS, log_probabilities, nats_in_a_unit
from softmax_cli.ops.loss import Outputs, cross_entropy, cross_entropy_backward, is_hard, target
from softmax_cli.ops.measures import jacobian, prediction
from softmax_cli.ops.sampling import sampling
from softmax_cli.ops.softmax import Distribution, Variations, softmax

if TYPE_CHECKING:
    from softmax_cli.networks.user_formulas import OwnStages
# Where a problem may start, and what it then has one number for.
STARTS: dict[str, AxisNoun] = {
    "x": "input",
    "hidden": "unit",
    "logits": "class",
    "probabilities": "class",
}
# The keys of each layer's weights and bias, and what it has an output for.
_LAYERS: list[tuple[str, str, AxisNoun]] = [("W1", "b1", "unit"), ("W2", "b2", "class")]


def build(problem: Problem) -> Graph:
    net = Graph(problem)
    x = _start(net)
    net.layers = layers = list(_layers(net, x.axes[1]))
    if "temperature" in problem.arrays:
        logits.temperature(net)
    if "learning_rate" in problem.arrays:
        descent.learning_rate(net)
    outputs = _forward(net, x, layers)
    net.result, net.scores = outputs.distribution.p, outputs.z or outputs.distribution.p
    net.in_one_formula = _in_one_formula(net, x, layers) if outputs.z else None
    prediction(net)
    if problem.top_k or "top_p" in problem.arrays:
        sampling(net, net.result)
    nats_in_a_unit(net)
    measures.entropy(net, outputs)
    formulas = _user_formulas(net)

    def begin(phase: Phase) -> None:
        """A user's formula joins the first phase that has all that it names."""
        if formulas:
            formulas.add_those_ready()
        net.phase = phase

    begin("loss")
    _loss(net, outputs)
    if "loss" in net or problem.has_own_loss:
        begin("gradients")
        own_gradient = formulas.backward() if formulas and problem.has_own_loss else None
        _backward(net, x, own_gradient or cross_entropy_backward(net, outputs, net["target"]))
    if "loss" in net and "learning_rate" in net:
        begin("update")
        _update(net, x, formulas)
    if formulas:
        formulas.finish()
    net.conventions |= _conventions(net)
    return net


def _forward(net: Graph, x: Stage, layers: list[Layer], *, in_steps: bool = True) -> Outputs:
    if x.name == "probabilities":
        return Outputs(None, Distribution(x), log_probabilities(net, Distribution(x)))
    h = x
    if len(layers) == 2:
        h = activation(net, _hidden_layer(net, x, layers[0]))
    z = _output_layer(net, h, layers[-1], in_steps=in_steps) if layers else x
    distribution = _softmax(net, z)
    return Outputs(z, distribution, log_probabilities(net, distribution))


def _backward(net: Graph, x: Stage, grad_z: Stage) -> None:
    """The forward pass in reverse, from the gradient of the logits."""
    layers = net.layers
    if layers:
        h = net["hidden"]
        parameters_backward(net, h, layers[-1], net["logits"], grad_z)
        grad_h = inputs_backward(net, h, layers[-1].W, grad_z)
    if len(layers) == 2:
        grad_z1 = activation_backward(net, net["z1"], h, grad_h)
        parameters_backward(net, x, layers[0], net["z1"], grad_z1)


def _loss(net: Graph, outputs: Outputs) -> None:
    """And the measures that come with it."""
    if "target" in net.problem.arrays:
        y = target(net)
        loss = cross_entropy(net, outputs, y)
        measures.kl_divergence(net, outputs, y)
        measures.perplexity(net, loss)
        if outputs.z and is_hard(y):
            measures.hinge_loss(net, outputs.z, y)
    if net.result.shape[0] == 1 and net.result.shape[1] <= limits.JACOBIAN_CLASSES:
        measures.ratios(net, outputs)
        jacobian(net, outputs.distribution)


def _update(net: Graph, x: Stage, formulas: "OwnStages | None") -> None:
    stepped = [
        Layer(descent.update(net, W), b and descent.update(net, b)) for W, b, _ in net.layers
    ]
    renewed = {
        old.name: new
        for before, after in zip(net.layers, stepped, strict=True)
        for old, new in ((before.W, after.W), (before.b, after.b))
        if old and new
    }
    with net.restating(partial(descent.after_the_step, net)) as restated:
        outputs = _forward(net, x, stepped, in_steps=False)
        if "target" in net:
            cross_entropy(net, outputs, net["target"])
        if formulas and net.problem.has_own_loss:
            formulas.loss_again(renewed | restated)


def _user_formulas(net: Graph) -> "OwnStages | None":
    """Only a problem that has some loads their code."""
    if not net.problem.let:
        return None
    from softmax_cli.networks.user_formulas import OwnStages

    return OwnStages(net)


def _start(net: Graph) -> Stage:
    problem = net.problem
    start = next(key for key in STARTS if key in problem.arrays)
    values = problem.arrays[start]
    symbol = net.symbol_for(start, "z" if start == "logits" else start[0])
    samples = problem.axis("sample", len(values), is_rows=True)
    across = problem.axis(STARTS[start], values.shape[1])
    is_called_x = start == "x" or start in problem.own_letters
    noun = "inputs" if is_called_x else {"hidden": "hidden activations"}.get(start, start)
    marking = Marking(adds_up_to_one=start == "probabilities")
    if start == "logits":
        marking = Marking(partial(logits.logit_mistakes, net))
    visibility: Visibility = "json" if across.noun == "class" else "hidden"
    wording = Wording(symbol, noun)
    stage = given(start, values, samples, across, wording=wording, marking=marking)
    return net.add(replace(stage, visibility=visibility))


def _layers(net: Graph, ins: Axis) -> Iterator[Layer]:
    problem = net.problem

    def parameter(name: str, noun: str, *axes: Axis) -> Stage:
        wording, values = Wording(net.symbol_for(name), noun), problem.arrays[name]
        is_transposed = len(axes) == 2 and problem.layout == "CxH"
        return net.add(given(name, values, *axes, wording=wording, is_transposed=is_transposed))

    for weights, bias, noun in _LAYERS:
        if weights in problem.arrays:
            outs = problem.axis(noun, problem.arrays[weights].shape[1])
            rows = problem.unnamed_axis(ins.noun, ins.size + 1) if problem.bias_in_weights else ins
            W = parameter(weights, "weights", rows, outs)
            b = parameter(bias, "biases", outs) if bias in problem.arrays else None
            yield Layer(W, b, bias)
            ins = outs


def _hidden_layer(net: Graph, x: Stage, layer: Layer) -> Stage:
    which = net.problem.activation
    why = weighing(net, x, layer.W) + (" Then add its bias." if layer.b else "")
    topic, in_brief = Topic("Hidden layer", why), as_matrices(net, x, layer)
    wording = Wording(symbol_for("z1"), "z1, before the activation", topic, in_brief=in_brief)
    z = layer_in_one(net, "z1", x, layer, wording)
    z = replace(z, visibility="tables" if which == "none" else "question")
    return net.add(z)


def _output_layer(net: Graph, x: Stage, layer: Layer, *, in_steps: bool) -> Stage:
    if in_steps:
        z = layer_in_steps(net, x, layer)
    else:
        wording = Wording(symbol_for("z"), "the logits", Topic("Output layer"))
        z = layer_in_one(net, "logits", x, layer, wording)
    return net.add(with_mistakes(z, partial(logits.logit_mistakes, net)))


def _softmax(net: Graph, z: Stage) -> Distribution:
    scores, stable_shift = z, None
    if "temperature" in net:
        scores = logits.over_temperature(net, z, net["temperature"])
        # Subtract first: the division may be inexact, and large logits would drown their gap.
        stable_shift = (z["nj"] - largest("j", z["nj"])) / net["temperature"][""]

    def through_a_relu(u: Stage) -> list[Mistake]:
        """The logits may be written down rightly, and go through one only on their way into exp."""
        return [logits.relu_on_logits(u["nj"] * exp(maximum(0, -scores["nj"])))]

    variations = Variations(stable_shift, exp_mistakes=through_a_relu)
    return softmax(net, scores, logits.VOCABULARY, variations)


def _in_one_formula(net: Graph, x: Stage, layers: list[Layer]) -> Symbol:
    """As in p = softmax(h · W2 + b2). A hidden layer's comes first."""
    hidden_layer: list[Symbol | str] = []
    if len(layers) == 2:
        z1, x = as_matrices(net, x, layers[0]), net["hidden"]
        name = net.problem.activation
        hidden_layer = [x.symbol, " = ", z1 if name == "none" else applied(name, z1), AND]
    z = as_matrices(net, x, layers[-1]) if layers else x.symbol
    if "temperature" in net:
        z = joined("(", z, ") / T") if layers else joined(z, " / T")
    return joined(*hidden_layer, "p = ", applied("softmax", z))


def _conventions(net: Graph) -> dict[str, str]:
    problem = net.problem
    scores = "z / T), where T is the temperature." if "scaled" in net else "z)."
    base = "natural" if problem.log_base == "e" else f"to base {problem.log_base}"
    said = {
        "exp": f"The probabilities are p = softmax({scores}",
        "nats in a unit": f"Logarithms are {base}, which gives {UNITS[problem.log_base]}.",
        "grad_W1": "Lay out a gradient as its weights are laid out.",
        "grad_W2": "Lay out a gradient as its weights are laid out.",
    }
    if not problem.has_own_loss:
        loss = "The loss" if "L" in problem.let else "The loss L"
        said |= dict.fromkeys(["loss", "losses", "grad_logits"], f"{loss} is the cross-entropy.")
    if net.result.has_rows:
        whole = "ce" if problem.has_own_loss else "The loss"
        said["samples in the mean"] = f"{whole} is the {problem.reduction} of the samples' losses."
    return said
