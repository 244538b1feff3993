"""What every gradient has: its name, its symbol and a sign that may be flipped."""

from dataclasses import replace

from softmax_cli.core.graph import Graph
from softmax_cli.core.mistake import Mistake
from softmax_cli.core.stage import Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.variable import Symbol, letter


def gradient_wording(of: Symbol, topic: Topic, short: str = "") -> Wording:
    """A gradient that later formulas use may have a `short` letter too."""
    in_full = Symbol(f"∂L/∂{of.plain}", rf"\partial L / \partial {of.tex}")
    noun = f"the gradient of {of.plain}"
    if short:
        return Wording(letter(short), noun, topic, also_called=in_full)
    return Wording(in_full, noun, topic)


def add_gradient(net: Graph, stage: Stage) -> Stage:
    """With any terms that other users of its source have handed back."""
    terms = net.gradient_terms.pop(stage.name.removeprefix("grad_"), [])
    if not terms:
        return net.add(stage)
    assert stage.formula
    formula = sum((term(stage.letters) for term in terms), stage.formula)
    # Every other form of it is now only a part.
    wording = stage.wording._replace(forms=(), heading=None, as_matrices=None)
    return net.add(replace(stage, formula=formula, wording=wording, stable=None, picked_from=None))


def flipped(g: Stage) -> Mistake:
    return Mistake(
        "gradient_sign",
        -g[g.letters],
        "the sign of the gradient is flipped",
        "It is p - y, not y - p. The minus sign belongs to the update step.",
    )
