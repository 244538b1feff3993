"""How each probability of one sample moves with each logit."""

from collections.abc import Iterator

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic
from softmax_cli.maths.formula import Delta, Formula, total, weigh
from softmax_cli.maths.variable import Symbol, letter
from softmax_cli.ops.logits import temperature_ignored
from softmax_cli.ops.softmax import Distribution, other_shares


def jacobian(net: Graph, shares: Distribution) -> Stage:
    p, others, same = shares.p, shares.others, Delta("ij", shares.p.axes[1])

    def slopes(factor: Formula) -> Formula:
        # The sum is over the one sample.
        product = total("n", p["ni"] * factor)
        return product / net["temperature"][""] if "temperature" in net else product

    why = "How fast each probability changes with each logit."
    stage = Stage(
        "jacobian",
        "ij",
        slopes(same - p["nj"]),
        symbol=letter("J"),
        also_called=Symbol("∂p[i]/∂z[j]", r"\frac{\partial p_i}{\partial z_j}"),
        noun="the Jacobian of the softmax",
        topic=Topic("Jacobian", why, "δ is 1 where i = j, and 0 elsewhere.", extras="chain rule"),
        visibility="on request",
        is_symmetric=True,
    )
    if others:
        stage.stable = slopes(same * others["nj"] - (1 - same) * p["nj"])
        apart = weigh(same, other_shares(p)) - weigh(1 - same, p["nj"])
        stage.forms = [*stage.forms, slopes(apart)]

    def mistakes() -> Iterator[Mistake]:
        done, instead = "only the diagonal is worked", "Every other entry is -p[i] × p[j]."
        yield Mistake("diagonal_only", stage["ij"] * same, done, instead)
        if "temperature" in net:
            yield temperature_ignored(stage["ij"] * net["temperature"][""])

    stage.mistakes = mistakes()
    return net.add(stage)
