"""The backward pass from a person's own loss, to the logits and any weights that it names."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

from softmax_cli import limits
from softmax_cli.core import equations
from softmax_cli.core.definition import Definition
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording, guess
from softmax_cli.maths.derivative import (
    ChainRule,
    Product,
    TooLarge,
    added_up,
    collected,
    softmax_row,
)
from softmax_cli.maths.formula import (
    Call,
    Entry,
    Formula,
    Named,
    entries_in,
    ln,
    nodes,
    number,
    step,
    with_parts,
)
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import Variable, symbol_for
from softmax_cli.networks.formula_names import subscripted
from softmax_cli.networks.lowering import StageMaker, for_each, over_the_one_sample, within_a_sample
from softmax_cli.ops.constant_factors import factors_omitted
from softmax_cli.ops.gradient import flipped, gradient_wording
from softmax_cli.ops.loss import adds_up_exactly, plain_gradient

_WHAT_A_STEP_MOVES = {"W1", "b1", "W2", "b2", "logits", "probabilities"}
# The network's own way back takes a term for each of these.
_IN_THE_LAYERS = ("W1", "b1", "z1", "hidden", "W2", "b2")
# These are differentiated as a person's own formulas are.
_BY_THEIR_FORMULAS = ("scaled", "entropy", "kl", "perplexity", "hinge", "hinges")
_AT_THE_SOFTMAX = ("logits", "probabilities", "log_probabilities", "ce", "losses")


def refuse_unfit_loss(net: Graph, definition: Definition, formula: Formula | None) -> None:
    """`formula` is None for a list or a bare number."""
    used = [entry.variable for entry in entries_in(formula)] if formula else []
    if not formula or not any(_reaches(net, each, _WHAT_A_STEP_MOVES) for each in used):
        fix = f'To have an answer marked, write --answer "loss = {definition.text or "…"}".'
        raise definition.error(f"a loss must depend on the logits or the weights. {fix}")
    if own := within_a_sample(formula):
        raise definition.error(f"it has {for_each(own)}, and must be one. Put it in sum(…).")
    if "n" in formula.axes and not formula.axes["n"].is_singleton_batch:
        raise definition.error(
            "it has a number for each sample. Put it in mean(…) or sum(…). Those take the classes "
            "first, so it may need two, as in mean(sum(…))."
        )


def own_loss_ignored(net: Graph, stage: Stage) -> Iterator[Mistake]:
    """For the loss, or the gradient of the logits."""
    if "target" not in net:
        return
    ce, is_the_loss = subscripted(net["ce"]), stage.name == "loss"
    yield Mistake(
        "own_loss_ignored",
        over_the_one_sample(ce, stage.subscripts) if is_the_loss else plain_gradient(net),
        "the plain cross-entropy is used" + ("" if is_the_loss else ", which gives p - y"),
        f"This problem's loss is {as_symbol(net['loss'].forms[0]).plain}.",
        stands_alone=True,
    )


def _reaches(net: Graph, variable: Variable, names: set[str]) -> bool:
    return not names.isdisjoint(net.with_sources(variable.name))


def own_loss_backward(steps: StageMaker) -> Stage | None:
    """The gradient of the logits, or None where it is just the cross-entropy's.

    The terms for any weights that the loss names go into the graph's `direct_gradients`.
    """
    net, terms = steps.net, _terms_of_the_network(steps)
    at_the_softmax = {name: collected(terms[name]) for name in _AT_THE_SOFTMAX if name in terms}
    is_plain = {name: each for name, each in at_the_softmax.items() if each} == {"ce": [Product()]}
    gradient = None if is_plain else _of_the_logits(steps, terms)
    for name in (each for each in _IN_THE_LAYERS if each in terms):
        owner = Stage(
            f"grad_{name}", "", None, wording=_wording(net, net[name]), user_formula="loss"
        )
        term = over_the_one_sample(_sum_of(steps, terms[name]), subscripted(net[name]).subscripts)
        net.direct_gradients[name] = steps.set_apart(term, owner, net[name])
    return gradient


def _terms_of_the_network(steps: StageMaker) -> dict[str, list[Product]]:
    """The chain rule through the user's formulas, as far as the network's own stages."""
    net, terms = steps.net, {"loss": [Product()]}
    for stage in reversed(net.leading_to("loss")):
        if stage.name not in terms or stage.name in (*_IN_THE_LAYERS, *_AT_THE_SOFTMAX):
            continue
        if not (stage.user_formula or stage.name in _BY_THEIR_FORMULAS):
            fault = f"it uses {stage.name}, which has no derivative here. Write it from z or p."
            raise net.problem.let["loss"].error(fault)
        for source, term in _terms_of_its_sources(steps, stage, terms.pop(stage.name)):
            terms.setdefault(source.name, []).append(term)
    return terms


def _terms_of_its_sources(
    steps: StageMaker, stage: Stage, terms: list[Product]
) -> Iterator[tuple[Variable, Product]]:
    formula = steps.written.get(stage.name) or stage.plain_formula
    return _chain_rule(steps).backward(
        formula, _as_one_term(steps, stage, terms), subscripted(stage)
    )


def _chain_rule(steps: StageMaker) -> ChainRule:
    varies = partial(_reaches, steps.net, names={*_WHAT_A_STEP_MOVES, "hidden"})
    return ChainRule(varies, steps.is_unbounded)


def _as_one_term(steps: StageMaker, stage: Stage, terms: list[Product]) -> Product:
    """The stage's gradient. If it is more than a multiple of something, it has lines."""
    first, *others = collected(terms) or [Product(Fraction(0))]
    factors = [factor for factor, _ in first.factors.values()]
    is_short = sum(bool(each.axes) for each in factors) < 2
    if not others and is_short and all(isinstance(each, Entry | Named) for each in factors):
        return first
    formula, wording = _sum_of(steps, terms), _wording(steps.net, stage)
    gradient = steps.stage(f"slope in {stage.name}", formula, wording, "loss", like=stage)
    if steps.is_unbounded(formula):
        steps.unbounded.add(gradient.name)
    marking = Marking(partial(factors_omitted, steps.net))
    gradient = steps.net.add(replace(gradient, visibility="hidden", marking=marking))
    return Product().times(subscripted(gradient))


def _wording(net: Graph, stage: Stage) -> Wording:
    why = f"Differentiate each formula that uses {stage.symbol.plain}, by the chain rule."
    return gradient_wording(net, stage.symbol, Topic(f"Gradient of {stage.symbol.plain}", why))


def _sum_of(steps: StageMaker, terms: list[Product]) -> Formula:
    formula = added_up(terms, steps.is_unbounded)
    if formula.size > limits.DERIVATIVE_SIZE:
        raise TooLarge
    return _in_the_workings_terms(steps.net, formula)


def _in_the_workings_terms(net: Graph, formula: Formula) -> Formula:
    """softmax(z) is p, and the nats in a bit are ln(2)."""
    match formula:
        case Call(function, (Entry(variable),)) if function is softmax_row:
            if variable is net.scores and variable is not net.result and "temperature" not in net:
                return net.result["nj"]
        case Entry(variable) if variable is net["nats in a unit"]:
            return ln(int(net.problem.log_base))
    return with_parts(formula, partial(_in_the_workings_terms, net))


def _of_the_logits(steps: StageMaker, terms: Mapping[str, list[Product]]) -> Stage:
    net = steps.net
    of_the_scaled = [*_through_the_cross_entropy(steps, terms), *_through_the_softmax(steps, terms)]
    if "temperature" in net:
        of_the_scaled = [term.over(net["temperature"][""]) for term in of_the_scaled]
    why = "Go back through the softmax." if of_the_scaled else "Use the chain rule."
    formula = _sum_of(steps, [*of_the_scaled, *terms.get("logits", ())])
    has_a_step = any(isinstance(n, Call) and n.function is step for n in nodes(formula))
    where = "step is 1 above 0, and 0 elsewhere." if has_a_step else ""
    wording = gradient_wording(
        net, symbol_for("z"), Topic("Gradient of the logits", why, where), "g"
    )
    wording = wording._replace(noun="the gradient of the logits")
    stage = steps.stage("grad_logits", formula, wording, "loss", like=net.result)

    def mistakes(own: Stage) -> Iterator[Mistake]:
        yield from (guess(number(0)), flipped(net, own))
        yield from (*own_loss_ignored(net, own), *factors_omitted(net, own))

    return net.add(replace(stage, marking=Marking(mistakes)))


def _through_the_cross_entropy(
    steps: StageMaker, terms: Mapping[str, list[Product]]
) -> Iterator[Product]:
    """Each sample's gives p - y."""
    net, base = steps.net, steps.net.problem.log_base
    each = "losses" if "losses" in net else "ce"
    own = list(terms.get(each, ()))
    if each == "losses" and "ce" in terms:
        own += [term for _, term in _terms_of_its_sources(steps, net["ce"], terms["ce"])]
    if own:
        p, y = net.result, net["target"]
        error = equations.cross_entropy_backward(p, y, y_sums_to_one=adds_up_exactly(y))
        term = _as_one_term(steps, net[each], own).times(error)
        yield term if base == "e" else term.over(ln(int(base)))


def _through_the_softmax(
    steps: StageMaker, terms: Mapping[str, list[Product]]
) -> Iterator[Product]:
    """A loss that takes ln p goes back from there, so that nothing is divided by a tiny p."""
    p, logs = steps.net.result, steps.net["log_probabilities"]
    in_p = terms.get(p.name, [])
    if logs.name in terms:
        in_logs = [*terms[logs.name], *(term.weighed_by(p["nj"]) for term in in_p)]
        gradient = _as_one_term(steps, logs, in_logs)
        in_all = gradient.summed("j", p.axes[1], steps.is_unbounded)
        yield gradient
        yield Product(Fraction(-1)).times(p["nj"]).times(_sum_of(steps, [in_all]))
    elif in_p:
        yield _chain_rule(steps).through_a_softmax(p["nj"], _as_one_term(steps, p, in_p))
