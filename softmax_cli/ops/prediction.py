"""The likeliest class."""

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage, Topic
from softmax_cli.maths.arithmetic import leaders
from softmax_cli.maths.formula import Computed
from softmax_cli.maths.variable import letter


def prediction(net: Graph) -> Stage:
    """In a tie, the first."""

    def likeliest(among: Stage) -> Computed:
        return Computed(lambda rows: leaders(rows).argmax(axis=-1), "nj", "n", (among["nj"],))

    stage = Stage(
        "prediction",
        "n",
        likeliest(net.scores),
        symbol=letter("prediction"),
        noun="the predicted class",
        topic=Topic("Result", extras="result"),
        forms=[likeliest(net.result)],
        picks_among=net.scores,
    )
    net.in_the_result = (net.result.name,)
    return net.add(stage)
