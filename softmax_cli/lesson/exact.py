"""A solution's figures as fractions, roots, logarithms and powers of e."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from softmax_cli.core.evaluation import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.maths.algebra import Algebra, Exact, NoShortForm, from_decimal
from softmax_cli.maths.arithmetic import Inexact, Typed, as_decimal
from softmax_cli.maths.formula import Computed, Formula, Number, entries_in, nodes
from softmax_cli.maths.lines import figures_in
from softmax_cli.maths.variable import Index, Variable


class ExactEntry(NamedTuple):
    value: Exact
    form: Formula

    @property
    def is_irrational(self) -> bool:
        return not self.value.is_Number


class ExactForms:
    """Of the `wanted` stages and what they are shown from, up to the first that is too long."""

    def __init__(self, solution: Solution, wanted: Iterable[Stage]) -> None:
        self._solution, self._graph = solution, solution.graph
        self._algebra = Algebra(self._value_of)
        self._entries: dict[str, dict[Index, ExactEntry]] = {}
        self.gives_way_at: Stage | None = None
        needed = {stage.name for stage in wanted}
        for stage in reversed(list(self._graph)):
            if stage.name in needed:
                forms = [*stage.forms[:1], *filter(None, [stage.wording.step_between])]
                needed.update(entry.variable.name for form in forms for entry in entries_in(form))
        for stage in (each for each in self._graph if each.name in needed and not each.argmax_of):
            try:
                self._entries[stage.name] = self._evaluated(stage)
            except NoShortForm:
                self.gives_way_at = stage
                break

    def __contains__(self, stage: Stage) -> bool:
        return stage.name in self._entries

    def entry(self, stage: Stage, index: Index) -> ExactEntry:
        return self._entries[stage.name][index]

    def _value_of(self, variable: Variable, index: Index) -> Exact:
        return self._entries[variable.name][index].value

    def _evaluated(self, stage: Stage) -> dict[Index, ExactEntry]:
        in_decimals = self._is_from_decimals(stage)
        return {
            index: ExactEntry(
                *self._algebra.tidied(self._at(stage, index), in_decimals=in_decimals)
            )
            for index in np.ndindex(stage.shape)
        }

    def _at(self, stage: Stage, index: Index) -> Exact:
        number = as_decimal(self._solution[stage.name][index])
        if stage.is_given and isinstance(number, Typed) and number.form:
            return self._algebra.evaluate(number.form, {})
        if stage.is_given and isinstance(number, Inexact):
            raise NoShortForm
        if stage.is_given or number.is_infinite():
            return from_decimal(number)
        if isinstance(stage.forms[0], Computed):
            # A cut keeps an entry as it is, or makes it 0. Anything else of the kind is 0 or 1.
            kept = stage.picked_from if number else None
            return self._value_of(kept, index) if kept else from_decimal(number)
        return self._algebra.evaluate(stage.forms[0], stage.at(index))

    def _is_from_decimals(self, stage: Stage) -> bool:
        """Then 1.64 stays 1.64, and is never 41/25."""
        stages = self._graph.leading_to(stage.name)
        inputs = (each for each in stages if each.wording.noun)
        numbers = (
            number for each in inputs if each.given is not None for number in each.given.flat
        )
        own = (each for each in stages if each.user_formula)
        written = (figure for each in own for form in each.forms for figure in figures_in(form))
        return any(map(_has_decimals, [*numbers, *(figure.value for figure in written)]))


def _has_decimals(number: Decimal) -> bool:
    if isinstance(number, Typed) and number.form:
        figures = (node.figure for node in nodes(number.form) if isinstance(node, Number))
        return any(_has_decimals(figure.value) for figure in figures)
    return number != number.to_integral_value()
