"""How each probability of one sample moves with each logit."""

from collections.abc import Iterator

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.mistake import Mistake
from softmax_cli.core.stage import Marking, Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.formula import Delta, Formula, total, weigh
from softmax_cli.maths.variable import Symbol, symbol_for
from softmax_cli.ops.logits import temperature_ignored
from softmax_cli.ops.softmax import Distribution, other_probabilities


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
    apart = in_the_logits(
        p["ni"] * (weigh(same, other_probabilities(p)) - weigh(1 - same, p["nj"]))
    )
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
