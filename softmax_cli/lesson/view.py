"""A solution as it is shown: which entries, under what names, with what figures."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from softmax_cli import limits
from softmax_cli.core.solution import Solution
from softmax_cli.core.stage import Axis, Stage
from softmax_cli.document.blocks import Line, Matrix, Symbol, line
from softmax_cli.document.focus import Split, first_samples, largest_entries, likeliest_classes
from softmax_cli.document.maths import (
    Expression,
    Sum,
    Tagged,
    gives,
    minus,
    running_total,
    value_of,
)
from softmax_cli.lesson.symbols import symbol
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.figures import Figure, Notation, is_long, whole
from softmax_cli.text import counted

_LARGEST_TERMS = 3
# Enough of an input to tell whether it was typed or stored.
_ENTRIES_LOOKED_AT = 100


class View:
    """The first sample is the one that is worked. A page to hand in is not `on_screen`."""

    def __init__(self, solution: Solution, top: int | None = None, *, on_screen: bool = True):
        self.solution, self.plan, self.problem = solution, solution.plan, solution.problem
        self.on_screen = on_screen
        self.notation = Notation(solution.digits, solution.method.round_steps)
        self.classes = likeliest_classes(solution, top)
        self.samples = first_samples(self.problem.samples.size)
        self._has_long_entries = cache(
            lambda name: any(map(is_long, solution[name].flat[:_ENTRIES_LOOKED_AT]))
        )

    @property
    def is_large(self) -> bool:
        """Whether there are so many classes that one table must stand for several stages."""
        return self.problem.classes.size > limits.FEW_CLASSES and bool(len(self.classes.rest))

    @property
    def others(self) -> str:
        return counted(len(self.classes.rest), "other")

    def needs(self, stage: Stage) -> list[Stage]:
        return [self.plan[name] for name in stage.needs]

    def symbol(self, stage: Stage) -> Symbol:
        return symbol(self.plan, stage)

    def values(self, stage: Stage) -> Array:
        return self.solution[stage.name]

    def figure(self, stage: Stage, column: int = 0, row: int = 0) -> Figure:
        is_peak = stage.is_a("exp") and self.solution.method.shift
        if is_peak and not self.solution[stage.needs[0]][row, column]:
            return whole(1)
        return self.figure_of(stage, self.values(stage)[row, column])

    def figure_of(self, stage: Stage, value: Any) -> Figure:
        """An input is shown as it was typed, wherever it is only repeated."""
        while stage.kind in ("copy", "max", "with_one"):
            stage = self.plan[stage.needs[0]]
        if stage.is_given:
            return self.notation.input(value, among_long=self._has_long_entries(stage.name))
        return self.notation.result(value)

    def matrix(
        self, stage: Stage, caption: str, rows: Sequence[int], columns: Sequence[int]
    ) -> Matrix:
        """Laid out as it came in."""
        figures = [[self.figure(stage, column, row) for column in columns] for row in rows]
        laid_out = list(zip(*figures, strict=True)) if stage.turned else figures
        return Matrix(self.symbol(stage), caption, laid_out)

    def columns(self, stage: Stage) -> Split:
        if stage.axes[-1].noun == "class":
            return self.classes
        return largest_entries(self.values(stage)[0])

    def lines(
        self,
        stage: Stage,
        working: Callable[[int], Iterable[Expression]],
        name: Symbol | None = None,
    ) -> list[Line]:
        """A line for each entry shown, from its `working` to its value."""
        axis, name = stage.axes[-1], name or self.symbol(stage)
        return [
            line(self.entry(name, axis, j), *working(j), self.figure(stage, j))
            for j in self.columns(stage).shown
        ]

    def entry(self, name: Symbol, axis: Axis, index: int) -> Symbol:
        below = axis.name_of(index) if fit_for_maths(axis.names) else str(index)
        below = below if below.isdigit() else rf"\mathrm{{{below}}}"
        tex = f"{name.tex}[{below}]" if "_" in name.tex else f"{name.tex}_{{{below}}}"
        return Symbol(axis.name_of(index), tex)

    def rest_of(self, stage: Stage) -> Figure:
        return self.notation.result(self.classes.total_of_rest(self.values(stage)[0]))

    def terms_of(self, stage: Stage) -> list[Figure | Tagged]:
        """The stage's value for each class shown, then for all the others together."""
        terms: list[Figure | Tagged] = [self.figure(stage, j) for j in self.classes.shown]
        if len(self.classes.rest):
            terms.append(Tagged(self.rest_of(stage), self.others))
        return terms

    def long_sum(self, terms: Array, tag: str, total: Figure) -> Sum:
        """A sum too long to show: its largest terms, and the total of the others."""
        split = largest_entries(terms, _LARGEST_TERMS, few=0)
        shown = [Tagged(self.notation.result(terms[i]), f"{tag}{i}") for i in split.shown]
        rest = Tagged(self.notation.result(split.total_of_rest(terms)), "rest")
        return running_total(*self.adding_up([*shown, rest] if len(split.rest) else shown, total))

    def adding_up(self, terms: Sequence[Figure | Tagged], total: Figure) -> list[Figure | Tagged]:
        """On paper a line must add up as shown, so "the rest" takes on the others' rounding."""
        *shown, rest = terms
        is_sound = gives(running_total(*terms), total, self.notation.digits)
        if is_sound or not (self.notation.on_paper and shown and isinstance(rest, Tagged)):
            return list(terms)
        figure = self.notation.result(value_of(minus(total, running_total(*shown))))
        return [*shown, rest._replace(figure=figure)]


def fit_for_maths(names: tuple[str, ...] | None) -> bool:
    """Other names stay out of the maths, where no escaping suits every renderer."""
    return all(re.fullmatch("[A-Za-z0-9]{1,10}", name) for name in names or ())
