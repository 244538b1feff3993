"""The likeliest class."""

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.variable import symbol_for


def prediction(net: Graph) -> Stage:
    topic, forms = Topic("Result", extras="result"), [equations.prediction(net.result)]
    wording = Wording(symbol_for("prediction"), "the predicted class", topic, forms=forms)
    stage = Stage(
        "prediction", "n", equations.prediction(net.scores), wording=wording, argmax_of=net.scores
    )
    net.in_the_result = (net.result.name,)
    return net.add(stage)
