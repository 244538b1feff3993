"""A formula in index notation as a stage, with a step before it for each sum that it repeats."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.core.wording import Topic, Wording
from softmax_cli.maths.derivative import exponents_of_log_sum_exp, softmax_row
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Entry,
    Formula,
    Named,
    Reduce,
    entries_in,
    exp,
    largest,
    ln,
    nodes,
    total,
    with_parts,
    with_roundable_terms,
)
from softmax_cli.maths.product import structure
from softmax_cli.maths.variable import symbol_for
from softmax_cli.networks.formulas.lowering import with_log_probabilities


class StageMaker:
    """A sum that has had its line once is not evaluated again."""

    def __init__(self, net: Graph) -> None:
        self.net = net
        # Each formula before any of it is set apart, which is how it is differentiated.
        self.written: dict[str, Formula] = {}
        # The stages that may be infinite.
        self.unbounded = {"log_probabilities"}
        self._made: dict[Hashable, Stage] = {}
        self._counts = Counter[tuple[Topic | None, str]]()

    def is_unbounded(self, formula: Formula) -> bool:
        """Whether it has a logarithm or a masked logit, which a factor of 0 is to drop."""
        return any(
            (isinstance(part, Call) and part.function in LOGS.values() and bool(entries_in(part)))
            or (isinstance(part, Entry) and part.variable.name in self.unbounded)
            for part in nodes(formula)
        )

    def stage(
        self,
        name: str,
        written: Formula,
        wording: Wording,
        user_formula: str,
        like: Stage | None = None,
    ) -> Stage:
        """It has the axes of its formula, or those of the stage that it is `like`.

        Its steps are in the graph, and it is the caller's to add.
        """
        axes = like[like.subscripts].axes if like else written.axes
        subscripts = like.subscripts if like else "".join(each for each in "nij" if each in axes)
        owner = Stage(name, subscripts, None, wording=wording, user_formula=user_formula)
        shown = self.set_apart(over_the_one_sample(written, subscripts), owner, like)
        evaluated = with_log_probabilities(self.net, shown)
        forms = [shown] if structure(shown) == structure(evaluated) else [shown, evaluated]
        matrices = (entry.variable for entry in entries_in(written) if entry.variable.is_matrix)
        return replace(
            owner,
            formula=with_roundable_terms(evaluated),
            wording=wording._replace(forms=forms, heading=written),
            axes=tuple(axes[each] for each in subscripts),
            is_transposed=len(subscripts) > 1 and any(each.is_transposed for each in matrices),
        )

    def set_apart(self, formula: Formula, owner: Stage, like: Stage | None = None) -> Formula:
        """With each sum in a step, if it is within another or is the same in several lines."""
        lines = _varying_in(like[like.subscripts] if like else formula)
        return self._within(self._written_out(formula), owner, lines, is_in_a_sum=False)

    def _within(
        self, formula: Formula, owner: Stage, lines: set[str], is_in_a_sum: bool
    ) -> Formula:
        recurse = partial(self._within, owner=owner, lines=lines, is_in_a_sum=is_in_a_sum)
        match formula:
            case Named():
                return formula
            case Call(function) if function is softmax_row:
                return self._step(formula, "softmax", owner)
            case Call() if not self.net.problem.is_decimal and (
                z := exponents_of_log_sum_exp(formula)
            ):
                z_max = self._step(largest("j", z), "max", owner)
                return z_max + ln(recurse(total("j", exp(z - z_max))))
            case Reduce(each, body, is_total) if not body.axes[each].is_singleton_batch:
                if is_in_a_sum or _varying_in(formula) < lines or structure(formula) in self._made:
                    return self._step(formula, "sum" if is_total else "max", owner)
                is_in_a_sum = not formula.is_over_a_matrix
                return with_parts(formula, partial(recurse, is_in_a_sum=is_in_a_sum))
        return with_parts(formula, recurse)

    def _written_out(self, formula: Formula) -> Formula:
        """Exact decimals have room for any power of e. In floats the largest is taken off first."""
        if isinstance(formula, Call) and formula.function is softmax_row:
            (x,) = formula.operands
            exponentials = exp(x if self.net.problem.is_decimal else x - largest("j", x))
            return exponentials / total("j", exponentials)
        return formula

    def _step(self, formula: Formula, kind: str, owner: Stage) -> Entry:
        key = structure(formula)
        if key not in self._made:
            self._counts[owner.wording.topic, kind] += 1
            count = self._counts[owner.wording.topic, kind]
            symbol = symbol_for(kind if count == 1 else f"{kind} {count}")
            wording = Wording(symbol, f"the {kind}", owner.wording.topic)
            step = self.stage(
                f"{kind} {count} in {owner.name}", formula, wording, owner.user_formula
            )
            self._made[key] = self.net.add(replace(step, visibility="hidden"))
        step = self._made[key]
        return step[step.subscripts]


def over_the_one_sample(formula: Formula, subscripts: str) -> Formula:
    """For a stage with no axis of samples. Such a sum is never printed."""
    return total("n", formula) if "n" in formula.axes and "n" not in subscripts else formula


def _varying_in(formula: Formula) -> set[str]:
    return {each for each, axis in formula.axes.items() if not axis.is_singleton_batch}
