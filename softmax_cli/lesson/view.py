"""A solution as it is shown: which classes, under what names, with what figures."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, is_exact
from softmax_cli.core.problem import Layer
from softmax_cli.core.solution import Solution
from softmax_cli.document.blocks import Line, Symbol, line
from softmax_cli.document.figures import Figure, Notation, whole
from softmax_cli.document.focus import largest_entries, likeliest_classes
from softmax_cli.document.maths import Expression, Sum, Tagged, minus, running_total, value_of
from softmax_cli.text import counted


class View:
    def __init__(self, solution: Solution, top: int | None = None) -> None:
        self.solution = solution
        self.problem = solution.problem
        self.notation = Notation(solution.method.digits, solution.method.round_steps)
        self.classes = likeliest_classes(solution, top)
        labels = self.problem.labels or ()
        # Other labels stay out of the maths, where no escaping suits every renderer.
        self.labels_in_maths = all(re.fullmatch("[A-Za-z0-9]{1,10}", name) for name in labels)

    @property
    def is_large(self) -> bool:
        """Whether there are so many classes that one table must stand for several stages."""
        return self.problem.classes > limits.FEW_CLASSES and bool(len(self.classes.rest))

    @property
    def others(self) -> str:
        return counted(len(self.classes.rest), "other")

    def figure(self, stage: str, index: Any = 0) -> Figure:
        value = self.solution[stage][index]
        repeats_a_logit = stage == "logits" or (stage == "max" and not self.problem.has_temperature)
        if repeats_a_logit and self.problem.layer is None:
            return self.notation.input(value)
        if stage == "exp" and self.solution.method.shift and not self.solution["shifted"][index]:
            return whole(1)
        return self.notation.result(value)

    def score(self, index: int) -> Figure:
        return self.figure("scaled" if self.problem.has_temperature else "logits", index)

    def rest_of(self, stage: str) -> Figure:
        return self.notation.result(self.classes.total_of_rest(self.solution[stage]))

    def terms_of(self, stage: str) -> list[Expression]:
        """The stage's value for each class shown, then for all the others together."""
        terms: list[Expression] = [self.figure(stage, index) for index in self.classes.shown]
        if len(self.classes.rest):
            terms.append(Tagged(self.rest_of(stage), self.others))
        return terms

    def class_symbol(self, letter: str, index: int) -> Symbol:
        subscript = self.problem.name_of(index) if self.labels_in_maths else str(index)
        if not subscript.isdigit():
            subscript = rf"\mathrm{{{subscript}}}"
        return Symbol(self.problem.name_of(index), f"{letter}_{{{subscript}}}")

    def lines(self, letter: str, parts: Callable[[int], Iterable[Expression]]) -> list[Line]:
        return [
            line(self.class_symbol(letter, index), *parts(index)) for index in self.classes.shown
        ]

    def long_sum(self, terms: Array, letter: str, total: Figure) -> Sum:
        """A sum too long to show: its largest terms, and the total of the others."""
        split = largest_entries(terms, few=0)
        shown = [Tagged(self.notation.result(terms[i]), f"{letter}{i}") for i in split.shown]
        rest = self.notation.result(split.total_of_rest(terms))
        if self.notation.on_paper and not is_exact(terms):
            # On paper the line must add up as shown, so the rest takes on the terms' rounding.
            rest = self.notation.result(value_of(minus(total, running_total(*shown))))
        return running_total(*shown, *([Tagged(rest, "rest")] if len(split.rest) else []))


def weight_index(layer: Layer, unit: int | str = "i", of_class: int | str = "j") -> str:
    """What goes in the brackets of W2[i,j]."""
    return ",".join(map(str, layer.place(unit, of_class)))
