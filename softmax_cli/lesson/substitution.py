"""One entry's formula spelt out: figures for its letters, and each Σ term by term."""

from collections.abc import Mapping

import numpy as np

from softmax_cli import limits
from softmax_cli.core.stage import Stage
from softmax_cli.lesson.view import Split, View, descending
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.maths.formula import (
    Call,
    Delta,
    Entry,
    Formula,
    Named,
    Number,
    Pad,
    Reduce,
    Sign,
    Sum,
    Tagged,
    Terms,
    maximum,
    number,
    parts_of,
    terms_of,
    weigh,
    with_parts,
)
from softmax_cli.maths.lines import Line, exact_line, line, plainest
from softmax_cli.maths.variable import Index, Symbol

# Of a sum that is too long to show, this many terms are, and then the total of the others.
_LARGEST_TERMS = 3


class Substitution:
    def __init__(
        self, view: View, formula: Formula, at: Mapping[str, int], *, is_exact: bool = False
    ) -> None:
        self._view, self.formula, self._is_exact = view, formula, is_exact
        # Each entry that it shows, which is all that a reader needs to have worked before.
        self.uses: list[tuple[Stage, Index]] = []
        self.figures = self._substituted(formula, at)

    def _substituted(self, formula: Formula, at: Mapping[str, int]) -> Formula:
        match formula:
            case Entry(variable, subscripts):
                stage = self._view.graph[variable.name]
                index = tuple(at[each] for each in subscripts)
                self.uses.append((stage, index))
                exact = self._view.exact_entry(stage, index) if self._is_exact else None
                return exact.form if exact else Number(self._view.figure(stage, *index))
            case Reduce():
                return self._reduce(formula, at)
            case Pad(subscript, body, offset, _, fill):
                moved = {**at, subscript: at[subscript] + offset}
                is_inside = 0 <= moved[subscript] < body.axes[subscript].size
                return self._substituted(body, moved) if is_inside else number(fill)
            case Delta():
                return number(int(formula.is_one(at)))
            case Named(body=body):
                return self._substituted(body, at)
            case Sum(terms) if (kept := self._weighing_something(terms, at)) != terms:
                return self._substituted(Sum(kept), at) if kept else number(0)
            case Call(function, (weight, body)) if function is weigh and (
                size := self._values(weight, "", at).item()
            ) in (0, 1):
                return self._substituted(body, at) if size else number(0)
        match substituted := with_parts(formula, lambda part: self._substituted(part, at)):
            case Sum((("-", Number(figure)),)) if not figure.is_a_logarithm:
                return Number(figure.negated())
        return substituted

    def _weighing_something(self, terms: Terms, at: Mapping[str, int]) -> Terms:
        """A term with a weight of 0 is not written down."""

        def is_left_out(term: Formula) -> bool:
            is_weighed = isinstance(term, Call) and term.function is weigh
            return is_weighed and self._values(parts_of(term)[0], "", at) == 0

        return tuple((sign, term) for sign, term in terms if not is_left_out(term))

    def _reduce(self, reduction: Reduce, at: Mapping[str, int]) -> Formula:
        subscript, body = reduction.subscript, reduction.body
        at = {name: index for name, index in at.items() if name != subscript}
        split, is_by_size = self._terms_shown(reduction, at)
        terms = [self._substituted(body, {**at, subscript: index}) for index in split.shown]
        if not reduction.is_total and split.others:
            rest = descending(self._values(body, subscript, at))[len(split.shown)]
            terms.append(Tagged(self._substituted(body, {**at, subscript: rest}), split.others))
        if not reduction.is_total:
            return maximum(*terms)
        if reduction.is_over_a_matrix and not (is_by_size or split.others):
            terms = [
                -term if sign == "-" else term for row in terms for sign, term in terms_of(row)
            ]
        if is_by_size:
            axis = body.axes[subscript]
            tags = (f"{axis.noun} {n + axis.count_from}" for n in split.shown)
            terms = [*map(Tagged, terms, tags)]
        if split.others:
            notation = self._view.notation
            rest = split.total_of_others(self._values(body, subscript, at))
            # On paper a line must add up as it is shown, so the rest keeps all its digits.
            figure = notation.unrounded(rest) if notation.on_paper else notation.result(rest)
            terms.append(Tagged(Number(figure), split.others))
        first, *others = terms or [number(0)]
        return Sum((("+", first), *map(_with_its_sign, others))) if others else first

    def _terms_shown(self, reduction: Reduce, at: Mapping[str, int]) -> tuple[Split, bool]:
        """And whether they were chosen by their size."""
        view, subscript, body = self._view, reduction.subscript, reduction.body
        axis = body.axes[subscript]
        if reduction.is_total and isinstance(body, Call) and body.function is weigh:
            weights = np.broadcast_to(self._values(body.operands[0], subscript, at), axis.size)
            counting = np.flatnonzero(weights).tolist()
            if len(counting) <= limits.FEW_CLASSES:
                return Split(counting, len(counting)), False
        if not reduction.is_total and view.along(axis).others:
            largest = descending(self._values(body, subscript, at))[: len(view.along(axis).shown)]
            return Split(largest, axis.size), False
        is_short = not view.along(axis).others and axis.size <= limits.FEW_CLASSES
        if is_short or (isinstance(body, Entry) and axis in view.graph.result.axes):
            return view.along(axis), False
        sizes = np.abs(floats(self._values(body, subscript, at)))
        return Split(descending(sizes)[:_LARGEST_TERMS], axis.size), True

    def _values(self, formula: Formula, subscripts: str, at: Mapping[str, int]) -> Array:
        with calculating():
            return self._view.solution.evaluator.evaluate(formula, subscripts, at)


def _with_its_sign(term: Formula) -> tuple[Sign, Formula]:
    """0.32 - 0.18, for 0.32 + (-0.18)."""
    match term:
        case Number(figure) if figure.has_a_minus:
            return "-", Number(figure.negated())
        case Sum((("-", size),)):
            return "-", size
        case Tagged(body, tag):
            sign, size = _with_its_sign(body)
            return sign, Tagged(size, tag)
    return "+", term


def substitution_for(view: View, stage: Stage, index: Index) -> Substitution:
    at = stage.at(index)
    if view.exact_entry(stage, index):
        return Substitution(view, stage.forms[0], at, is_exact=True)
    substitutions = [Substitution(view, form, at) for form in stage.forms]
    forms = [each.figures for each in substitutions]
    return substitutions[plainest(forms, view.figure(stage, *index), view.notation.digits)]


def line_for(view: View, stage: Stage, index: Index, name: Symbol) -> tuple[Line, Formula]:
    """And the form that it is an instance of."""
    substitution, exact = substitution_for(view, stage, index), view.exact_entry(stage, index)
    working, figure = [substitution.figures], view.figure(stage, *index)
    if stage.wording.step_between:
        at = stage.at(index)
        between = Substitution(view, stage.wording.step_between, at, is_exact=bool(exact)).figures
        is_all_shown = isinstance(between, Sum) and not isinstance(between.terms[-1][1], Tagged)
        working += [between] if is_all_shown else []
    working = [part for part in working if not isinstance(part, Number)]
    if exact:
        decimal = figure if exact.is_irrational else None
        return exact_line(name, working, exact.form, decimal), substitution.formula
    return line(name, working, figure, view.notation.digits), substitution.formula
