"""The way back from a person's own loss, as far as the logits and any weights that it names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from softmax_cli import limits
from softmax_cli.core import equations
from softmax_cli.core.definition import Definition
from softmax_cli.core.graph import Graph
from softmax_cli.core.mistake import guess
from softmax_cli.core.stage import GradientTerm, Marking, Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.derivative import ChainRule, TooLarge, softmax_row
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
    with_i_for_j,
    with_parts,
)
from softmax_cli.maths.product import IsUnbounded, Product, added_up, collected
from softmax_cli.maths.variable import Variable, letter
from softmax_cli.networks.formulas.lowering import for_each, within_a_sample
from softmax_cli.networks.formulas.names import whole
from softmax_cli.networks.formulas.steps import StageMaker, over_the_one_sample
from softmax_cli.ops.gradient import flipped, gradient_wording
from softmax_cli.ops.loss import adds_up_exactly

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
    if "n" in formula.axes and not formula.axes["n"].is_spare:
        raise definition.error(
            "it has a number for each sample. Put it in mean(…) or sum(…). Those take the classes "
            "first, so it may need two, as in mean(sum(…))."
        )


def _reaches(net: Graph, variable: Variable, names: set[str]) -> bool:
    return not names.isdisjoint(net.with_sources(variable.name))


@dataclass
class WayBack:
    """The `backward` of the loss. Each formula on the way gets a stage for its own gradient."""

    net: Graph
    written: Mapping[str, Formula]
    steps: StageMaker
    is_unbounded: IsUnbounded

    def __post_init__(self) -> None:
        varies = partial(_reaches, self.net, names={*_WHAT_A_STEP_MOVES, "hidden"})
        self._rule = ChainRule(varies, self.is_unbounded)
        self._terms = defaultdict[str, list[Product]](list)

    def __call__(self, loss: Stage, seed: Stage) -> list[tuple[Stage, Stage | GradientTerm]]:
        try:
            return list(self._gradients(loss))
        except TooLarge:
            fault = "its derivative grows too long to show. Give parts of it names of their own."
            raise self.net.problem.let["loss"].error(fault) from None

    def _gradients(self, loss: Stage) -> Iterator[tuple[Stage, Stage | GradientTerm]]:
        net, terms = self.net, self._terms
        terms[loss.name].append(Product())
        for stage in reversed(net.leading_to(loss.name)):
            if stage.name not in terms or stage.name in (*_IN_THE_LAYERS, *_AT_THE_SOFTMAX):
                continue
            if not (stage.written_as or stage.name in _BY_THEIR_FORMULAS):
                fault = f"it uses {stage.name}, which has no derivative here. Write it from z or p."
                raise net.problem.let["loss"].error(fault)
            self._hand_on(stage)
        yield net.scores, self._of_the_logits()
        for name in (each for each in _IN_THE_LAYERS if each in terms):
            owner = Stage(
                f"grad_{name}", "", None, wording=self._wording(net[name]), written_as="loss"
            )
            term = over_the_one_sample(self._sum_of(terms[name]), whole(net[name]).letters)
            term = self.steps.set_apart(term, owner, net[name])
            yield net[name], partial(_with_its_letters, term)

    def _hand_on(self, stage: Stage) -> None:
        formula = self.written.get(stage.name) or stage.in_full
        gradient = self._as_one_term(stage, self._terms.pop(stage.name))
        for source, term in self._rule.back(formula, gradient, whole(stage)):
            self._terms[source.name].append(term)

    def _as_one_term(self, stage: Stage, terms: list[Product]) -> Product:
        """The stage's gradient. If it is more than a multiple of something, it has lines."""
        first, *others = collected(terms) or [Product(Fraction(0))]
        factors = [factor for factor, _ in first.factors.values()]
        is_short = sum(bool(each.axes) for each in factors) < 2
        if not others and is_short and all(isinstance(each, Entry | Named) for each in factors):
            return first
        gradient = self.steps.stage(
            f"slope in {stage.name}", self._sum_of(terms), self._wording(stage), "loss", like=stage
        )
        return Product().times(whole(self.net.add(replace(gradient, visibility="hidden"))))

    def _wording(self, stage: Stage) -> Wording:
        why = f"Differentiate each formula that uses {stage.symbol.plain}, by the chain rule."
        return gradient_wording(
            self.net, stage.symbol, Topic(f"Gradient of {stage.symbol.plain}", why)
        )

    def _sum_of(self, terms: list[Product]) -> Formula:
        formula = added_up(terms, self.is_unbounded)
        if formula.size > limits.DERIVATIVE_SIZE:
            raise TooLarge
        return self._in_the_workings_terms(formula)

    def _in_the_workings_terms(self, formula: Formula) -> Formula:
        """softmax(z) is p, and the nats in a bit are ln(2)."""
        net = self.net
        match formula:
            case Call(function, (Entry(variable),)) if function is softmax_row:
                if (
                    variable is net.scores
                    and variable is not net.result
                    and "temperature" not in net
                ):
                    return net.result["nj"]
            case Entry(variable) if variable is net["nats in a unit"]:
                return ln(int(net.problem.log_base))
        return with_parts(formula, self._in_the_workings_terms)

    def _of_the_logits(self) -> Stage:
        net = self.net
        reached = {name: collected(self._terms.get(name, ())) for name in _AT_THE_SOFTMAX}
        reached = {name: terms for name, terms in reached.items() if terms}
        if reached == {"ce": [Product()]}:
            ce = net["ce"]
            assert ce.backward
            ((_, usual),) = ce.backward(ce, ce)
            assert isinstance(usual, Stage)
            return usual
        of_the_scaled = [*self._through_the_cross_entropy(), *self._through_the_softmax()]
        if "temperature" in net:
            of_the_scaled = [term.over(net["temperature"][""]) for term in of_the_scaled]
        why = "Go back through the softmax." if of_the_scaled else "Use the chain rule."
        formula = self._sum_of([*of_the_scaled, *self._terms.get("logits", ())])
        has_a_step = any(isinstance(n, Call) and n.function is step for n in nodes(formula))
        where = "step is 1 above 0, and 0 elsewhere." if has_a_step else ""
        topic = Topic("Gradient of the logits", why, where)
        wording = gradient_wording(net, letter("z"), topic, short="g")
        stage = self.steps.stage(
            "grad_logits",
            formula,
            wording._replace(noun="the gradient of the logits"),
            "loss",
            like=net.result,
        )
        marking = Marking(lambda own: [guess(number(0)), flipped(net, own)])
        return net.add(replace(stage, marking=marking))

    def _through_the_cross_entropy(self) -> Iterator[Product]:
        """Each sample's gives p - y."""
        net, base = self.net, self.net.problem.log_base
        if "ce" in self._terms and "losses" in net:
            self._hand_on(net["ce"])
        each = "losses" if "losses" in net else "ce"
        if each in self._terms:
            gradient = self._as_one_term(net[each], self._terms[each])
            p, y = net.result, net["target"]
            error = equations.cross_entropy_backward(p, y, y_sums_to_one=adds_up_exactly(y))
            term = gradient.times(error)
            yield term if base == "e" else term.over(ln(int(base)))

    def _through_the_softmax(self) -> Iterator[Product]:
        """A loss that takes ln p goes back from there, so that nothing is divided by a tiny p."""
        p, logs = self.net.result, self.net["log_probabilities"]
        in_p = self._terms.get(p.name, [])
        if logs.name in self._terms:
            terms = [*self._terms[logs.name], *(term.weighed_by(p["nj"]) for term in in_p)]
            gradient = self._as_one_term(logs, terms)
            in_all = gradient.summed("j", p.axes[1], self.is_unbounded)
            yield from (
                gradient,
                Product(Fraction(-1)).times(p["nj"]).times(self._sum_of([in_all])),
            )
        elif in_p:
            yield self._rule.through_a_softmax(p["nj"], self._as_one_term(p, in_p))


def _with_its_letters(term: Formula, letters: str) -> Formula:
    """The gradient of a layer's inputs runs along i."""
    return with_i_for_j(term) if letters == "ni" else term
