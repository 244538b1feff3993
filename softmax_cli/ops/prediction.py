"""The likeliest class."""

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.arithmetic import leaders
from softmax_cli.maths.formula import Computed
from softmax_cli.maths.variable import letter


def prediction(net: Graph) -> Stage:
    """prediction = argmax z

    In a tie, the first.
    """

    def likeliest(among: Stage) -> Computed:
        return Computed(lambda rows: leaders(rows).argmax(axis=-1), "nj", "n", (among["nj"],))

    topic, forms = Topic("Result", extras="result"), [likeliest(net.result)]
    wording = Wording(letter("prediction"), "the predicted class", topic, forms=forms)
    stage = Stage("prediction", "n", likeliest(net.scores), wording=wording, picks_among=net.scores)
    net.in_the_result = (net.result.name,)
    return net.add(stage)
