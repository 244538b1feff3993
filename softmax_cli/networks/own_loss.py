"""The backward pass from a person's own loss, to the logits and any weights that it names."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from softmax_cli import limits
from softmax_cli.core import equations
from softmax_cli.core.definition import Definition
from softmax_cli.core.evaluation import Evaluation
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording, guess
from softmax_cli.maths.arithmetic import calculating, floats
from softmax_cli.maths.derivative import (
    ChainRule,
    Product,
    TooLarge,
    added_up,
    collected,
    softmax_row,
    structure,
)
from softmax_cli.maths.formula import (
    Call,
    Delta,
    Entry,
    Formula,
    Named,
    Reduce,
    entries_in,
    ln,
    nodes,
    number,
    times,
    with_parts,
)
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import EQUALS, Symbol, Variable, joined, symbol_for
from softmax_cli.networks.derivation import (
    Derivation,
    at_the_target,
    definitions,
    term_by_term,
    uses,
)
from softmax_cli.networks.formula_names import subscripted
from softmax_cli.networks.lowering import (
    StageMaker,
    for_each,
    over_the_one_sample,
    with_log_probabilities,
    within_a_sample,
)
from softmax_cli.ops.constant_factors import factors_omitted
from softmax_cli.ops.gradient import (
    derivative_symbol,
    flipped,
    gradient_wording,
    logits_gradient_wording,
)
from softmax_cli.ops.logarithm import at_target
from softmax_cli.ops.loss import adds_up_exactly, plain_gradient

_WHAT_A_STEP_MOVES = {"W1", "b1", "W2", "b2", "logits", "probabilities"}
# The network's own way back takes a term for each of these.
_IN_THE_LAYERS = ("W1", "b1", "z1", "hidden", "W2", "b2")
# These are differentiated as a person's own formulas are.
_BY_THEIR_FORMULAS = ("scaled", "entropy", "kl", "perplexity", "hinge", "hinges")
_AT_THE_SOFTMAX = ("logits", "probabilities", "log_probabilities", "ce", "losses")
_THE_SOFTMAX_HAS = "The softmax has this derivative:"
_ADD_UP = "δ is 1 where i = j, and 0 elsewhere. Each z[j] moves every p[i], so add up over i."
# The terms that reach the logits in one way, and how they are derived.
Route: TypeAlias = tuple[list[Product], Derivation]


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
    net = steps.net
    if has_a_zero := "logits" in net and not _can_divide_by_p(net):
        steps.written = {n: with_log_probabilities(net, each) for n, each in steps.written.items()}
    terms = _terms_of_the_network(steps)
    at_the_softmax = {name: collected(terms[name]) for name in _AT_THE_SOFTMAX if name in terms}
    is_plain = {name: each for name, each in at_the_softmax.items() if each} == {"ce": [Product()]}
    by_logarithms = has_a_zero and "log_probabilities" in terms
    gradient = None if is_plain else _of_the_logits(steps, terms, by_logarithms=by_logarithms)
    net.derivations["logits"] = (*_derivation(steps, net.scores), "Only ce depends on the logits.")
    for name in (each for each in _IN_THE_LAYERS if each in terms):
        stage, summed = net[name], _sum_of(steps, terms[name])
        wording = _wording(steps, stage, summed)
        owner = Stage(f"grad_{name}", "", None, wording=wording, user_formula="loss")
        term = over_the_one_sample(summed, subscripted(stage).subscripts)
        net.direct_gradients[name] = steps.set_apart(term, owner, stage)
        said = f"The loss uses {stage.symbol.plain} directly, which adds this term:"
        in_words = filter(None, [definitions(net, term)])
        with_factors = _with_its_factors(steps, stage, term)
        net.derivations[name] = (*_derivation(steps, stage), said, with_factors, *in_words)
    return gradient


@calculating()
def _can_divide_by_p(net: Graph) -> bool:
    """∂L/∂p may have 1 / p in it, which a mask or a vast gap of logits would make infinite."""
    return bool((floats(Evaluation(net)[net.result.name]) > sys.float_info.min).all())


def _derivation(steps: StageMaker, variable: Stage) -> Derivation:
    formulas = [
        (stage, _as_written(steps, stage))
        for stage in steps.net.leading_to("loss")[::-1]
        if stage.name in steps.written or stage.name in _BY_THEIR_FORMULAS[1:]
    ]
    users = [
        (stage, formula)
        for stage, formula in formulas
        if stage.name == "loss" or uses(formula, variable)
    ]
    return term_by_term(users, variable, _chain_rule(steps))


def _as_written(steps: StageMaker, stage: Stage) -> Formula:
    return steps.written.get(stage.name) or stage.plain_formula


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
    gradient = _as_one_term(steps, stage, terms)
    return _chain_rule(steps).backward(_as_written(steps, stage), gradient, subscripted(stage))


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
    return _with_lines(steps, stage, terms)


def _with_lines(steps: StageMaker, stage: Stage, terms: list[Product], entry: str = "") -> Product:
    """A stage for the gradient, or for that of one `entry` of each sample."""
    formula = _sum_of(steps, terms)
    wording = _wording(steps, stage, formula, entry)
    like = steps.net["prediction"] if entry else stage
    gradient = steps.stage(f"slope in {stage.name}", formula, wording, "loss", like)
    if steps.is_unbounded(formula):
        steps.unbounded.add(gradient.name)
    marking = Marking(partial(factors_omitted, steps.net))
    gradient = steps.net.add(replace(gradient, visibility="hidden", marking=marking))
    return Product().times(subscripted(gradient))


def _wording(steps: StageMaker, stage: Stage, gradient: Formula, entry: str = "") -> Wording:
    symbol = stage.symbol.indexed(entry) if entry else stage.symbol
    where = filter(None, [definitions(steps.net, gradient)])
    topic = Topic(f"Gradient of {symbol.plain}", derivation=(*_derivation(steps, stage), *where))
    return gradient_wording(steps.net, symbol, topic)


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


def _of_the_logits(
    steps: StageMaker, terms: Mapping[str, list[Product]], *, by_logarithms: bool
) -> Stage:
    net = steps.net
    through = _through_the_logarithms if by_logarithms else _through_the_softmax
    routes = [*_through_the_cross_entropy(steps, terms), *through(steps, terms)]
    of_the_scaled = [term for route, _ in routes for term in route]
    said = [each for _, derivation in routes for each in derivation]
    if "temperature" in net and routes:
        of_the_scaled = [term.over(net["temperature"][""]) for term in of_the_scaled]
    if "logits" in terms or not any(stage.phase == "gradients" for stage in net):
        said[:0] = _derivation(steps, net.scores if "logits" in terms else net.result)
    formula = _sum_of(steps, [*of_the_scaled, *terms.get("logits", ())])
    said.append(f"{definitions(net, formula)} The chain rule then gives:".strip())
    topic = Topic("Gradient of the logits", derivation=tuple(said))
    wording = logits_gradient_wording(net, topic)
    stage = steps.stage("grad_logits", formula, wording, "loss", like=net.result)

    def mistakes(own: Stage) -> Iterator[Mistake]:
        yield from (guess(number(0)), flipped(net, own))
        yield from (*own_loss_ignored(net, own), *factors_omitted(net, own))

    return net.add(replace(stage, marking=Marking(mistakes)))


def _through_the_cross_entropy(
    steps: StageMaker, terms: Mapping[str, list[Product]]
) -> Iterator[Route]:
    """Each sample's gives p - y."""
    net, base = steps.net, steps.net.problem.log_base
    each = "losses" if "losses" in net else "ce"
    own = list(terms.get(each, ()))
    if each == "losses" and "ce" in terms:
        own += [term for _, term in _terms_of_its_sources(steps, net["ce"], terms["ce"])]
    if own:
        p, y = net.result, net["target"]
        error = equations.cross_entropy_backward(p, y, y_sums_to_one=adds_up_exactly(y))
        error = error if base == "e" else error / ln(int(base))
        usual = _equation(net, net[each].symbol, error)
        term = _as_one_term(steps, net[each], own).times(error)
        yield [term], ("The cross-entropy has its usual derivative:", usual)


def _through_the_softmax(steps: StageMaker, terms: Mapping[str, list[Product]]) -> Iterator[Route]:
    """As a course does it: the derivative in p, the softmax's own, and the two joined."""
    net, p = steps.net, steps.net.result
    from_logs = (term.over(p["nj"]) for term in terms.get("log_probabilities", ()))
    if not (in_p := collected([*terms.get(p.name, ()), *from_logs])):
        return
    if of_the_target := at_the_target(in_p):
        derivative = at_target(p, net["target"]) * (net["target"]["nj"] - p["nj"])
        gradient = _with_lines(steps, p, of_the_target, "target")
        own = _equation(net, p.symbol.indexed("target"), derivative)
        yield [gradient.times(derivative)], (_THE_SOFTMAX_HAS, own)
        return
    own = _equation(net, p.symbol.indexed("i"), equations.softmax_jacobian(p))
    term = _chain_rule(steps).through_a_softmax(p["nj"], _with_lines(steps, p, in_p))
    yield [term], (_THE_SOFTMAX_HAS, own, _ADD_UP)


def _through_the_logarithms(
    steps: StageMaker, terms: Mapping[str, list[Product]]
) -> Iterator[Route]:
    """Where some p is 0, a loss that takes ln p goes back from there, and divides by no p."""
    net, p, logs = steps.net, steps.net.result, steps.net["log_probabilities"]
    in_logs = [*terms[logs.name], *(term.weighed_by(p["nj"]) for term in terms.get(p.name, ()))]
    gradient = _with_lines(steps, logs, in_logs)
    in_all = _sum_of(steps, [gradient.summed("j", p.axes[1], steps.is_unbounded)])
    own = _equation(net, logs.symbol.indexed("i"), Delta("ij", p.axes[1]) - p["nj"])
    taken_off = Product(Fraction(-1)).times(p["nj"]).times(in_all)
    yield [gradient, taken_off], (_THE_SOFTMAX_HAS, own, _ADD_UP)


def _equation(net: Graph, of: Symbol, derivative: Formula) -> Symbol:
    """In the logits, and so over the temperature. An entry i comes with the logit j."""
    is_indexed, z = "i" in derivative.axes, symbol_for("z")
    if "temperature" in net:
        derivative = equations.scale_backward(derivative, net["temperature"][""])
    name = derivative_symbol(of, z.indexed("j") if is_indexed else z)
    return joined(name, EQUALS, as_symbol(derivative, is_indexed=is_indexed))


def _with_its_factors(steps: StageMaker, stage: Stage, term: Formula) -> Symbol:
    """As in 0.01 × 2 × W2 = 0.02 × W2, for a constant times a sum of powers."""
    for part in nodes(steps.written["loss"]):
        match part:
            case Call(function, (weight, Reduce() as summed)) if (
                function is times and not weight.axes
            ):
                own = [t for it, t in _chain_rule(steps).backward(summed, Product()) if it is stage]
                apart = weight * _sum_of(steps, own)
                if any(each.coefficient != 1 for each in own) and structure(
                    _sum_of(steps, [Product().times(apart)])
                ) == structure(term):
                    return joined(as_symbol(apart), EQUALS, as_symbol(term))
    return as_symbol(term)
