"""What every gradient has: its name, its symbol and a sign that may be flipped."""

from dataclasses import replace

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic, Wording, with_mistakes
from softmax_cli.maths.formula import Formula, Number, Sum, number, terms_of, with_i_for_j
from softmax_cli.maths.variable import Symbol, symbol_for
from softmax_cli.ops.constant_factors import factors_omitted


def derivative_symbol(of: Symbol, by: Symbol) -> Symbol:
    return Symbol(f"∂{of.plain}/∂{by.plain}", rf"\partial {of.tex} / \partial {by.tex}")


def gradient_wording(net: Graph, of: Symbol, topic: Topic, short: str = "") -> Wording:
    """A gradient that later formulas use may have a `short` letter too."""
    long_symbol, noun = derivative_symbol(net["loss"].symbol, of), f"the gradient of {of.plain}"
    if short:
        return Wording(symbol_for(short), noun, topic, also_called=long_symbol)
    return Wording(long_symbol, noun, topic)


def logits_gradient_wording(net: Graph, topic: Topic) -> Wording:
    wording = gradient_wording(net, symbol_for("z"), topic, short="g")
    return wording._replace(noun="the gradient of the logits")


def add_gradient(net: Graph, stage: Stage) -> Stage:
    """With the term of an own loss that also uses its source directly."""
    of = stage.name.removeprefix("grad_")
    if of in net.derivations and stage.wording.topic:
        derived = stage.wording.topic._replace(derivation=net.derivations[of])
        stage = replace(stage, wording=stage.wording._replace(topic=derived))
    direct = net.direct_gradients.get(of, number(0))
    # The gradient of a layer's inputs runs along i.
    direct = with_i_for_j(direct) if stage.subscripts == "ni" else direct
    terms = [(sign, term) for sign, term in terms_of(direct) if not _is_zero(term)]
    if not terms:
        return net.add(stage)
    assert stage.formula
    omitted = Mistake(
        "penalty_omitted",
        stage.plain_formula,
        f"{stage.wording.noun} has only what comes back through the logits",
        "The loss also has a term of its own in it. Add that term's slope.",
    )
    # Every other form of it is now only a part.
    wording = stage.wording._replace(forms=(), heading=None, as_matrices=None)
    formula = Sum((*terms_of(stage.formula), *terms))
    whole = replace(
        stage, formula=formula, wording=wording, stable=None, picked_from=None, user_formula="loss"
    )

    return net.add(with_mistakes(whole, lambda own: [omitted, *factors_omitted(net, own)]))


def _is_zero(term: Formula) -> bool:
    return isinstance(term, Number) and not term.figure.value


def flipped(net: Graph, g: Stage) -> Mistake:
    usual = "" if net.problem.has_own_loss else "It is p - y, not y - p. "
    return Mistake(
        "gradient_sign",
        -g[g.subscripts],
        "the sign of the gradient is flipped",
        f"{usual}The minus sign belongs to the update step.",
    )
