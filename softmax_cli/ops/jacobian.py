"""How each probability of one sample moves with each logit."""

from collections.abc import Iterator

from softmax_cli.core.graph import Graph
from softmax_cli.core.mistake import Mistake
from softmax_cli.core.stage import Marking, Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.formula import Delta, Formula, total, weigh
from softmax_cli.maths.variable import Symbol, letter
from softmax_cli.ops.logits import temperature_ignored
from softmax_cli.ops.softmax import Distribution, other_shares


def jacobian(net: Graph, shares: Distribution) -> Stage:
    """J[i,j] = ∂p[i]/∂z[j] = p[i] × (δ[i,j] - p[j]) / T"""
    p, others, same = shares.p, shares.others, Delta("ij", shares.p.axes[1])

    def slopes(factor: Formula) -> Formula:
        # The sum is over the one sample.
        product = total("n", p["ni"] * factor)
        return product / net["temperature"][""] if "temperature" in net else product

    def mistakes(own: Stage) -> Iterator[Mistake]:
        done, instead = "only the diagonal is worked", "Every other entry is -p[i] × p[j]."
        yield Mistake("diagonal_only", own["ij"] * same, done, instead)
        if "temperature" in net:
            yield temperature_ignored(own["ij"] * net["temperature"][""])

    formula = slopes(same - p["nj"])
    # On the diagonal, 1 - p may be 1 - 0.999…, which the other classes' shares give in full.
    apart = slopes(weigh(same, other_shares(p)) - weigh(1 - same, p["nj"]))
    why = "How fast each probability changes with each logit."
    wording = Wording(
        letter("J"),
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
        stable=slopes(same * others["nj"] - (1 - same) * p["nj"]) if others else None,
    )
    return net.add(stage)
