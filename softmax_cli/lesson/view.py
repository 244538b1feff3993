"""A solution as it is shown: which entries of each axis, and with what figures."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.evaluation import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.document import Matrix
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.maths.figures import Figure, Notation, is_long
from softmax_cli.maths.formula import Number
from softmax_cli.maths.printing import as_symbol, tex_number
from softmax_cli.maths.variable import Axis, Index, Symbol, joined
from softmax_cli.ops.loss import is_hard
from softmax_cli.text import counted, plural

if TYPE_CHECKING:
    from softmax_cli.lesson.exact import ExactEntry, ExactForms

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part

DEFAULT_TOP = 10
# How many of a long run of units, weights or samples are shown.
HANDFUL = 5
# Enough of an input to tell whether it was typed or stored.
_ENTRIES_LOOKED_AT = 100


class Style(NamedTuple):
    # Whether it may advise options. A page is handed in, and so names none.
    names_options: bool
    # Whether it has all that would be copied out: each matrix, and each of a few samples.
    is_complete: bool
    # Whether it is set as a document, with its result first, typeset figures and column vectors.
    is_typeset: bool


SCREEN = Style(names_options=True, is_complete=False, is_typeset=False)
PAGE = Style(names_options=False, is_complete=True, is_typeset=True)


class Split(NamedTuple):
    """The indexes along an axis that are shown, and how many there are in all."""

    shown: list[int]
    size: int

    @property
    def others(self) -> str:
        """As in "989 others", or nothing if all are shown."""
        return counted(self.size - len(self.shown), "other") if len(self.shown) < self.size else ""

    def total_of_others(self, values: Array) -> Any:
        with calculating():
            return np.delete(values, self.shown).sum()


class View:
    def __init__(
        self,
        solution: Solution,
        top: int | None = None,
        style: Style = SCREEN,
        digits: int | None = None,
    ):
        self.solution, self.graph, self.problem = solution, solution.graph, solution.problem
        self.style = style
        self.notation = Notation(digits or solution.digits, solution.method.round_steps)
        # The samples and the classes, or the queries and the keys.
        self.rows, self.columns = self.graph.result.axes
        # Those that the lines are for.
        self.worked_rows = [self.graph.worked_row]
        self._splits = {self.columns: self._likeliest(top)}
        self._is_stored: dict[str, bool] = {}

    @property
    def is_large(self) -> bool:
        """Whether there are so many classes that one table must stand for several stages."""
        return self.columns.size > limits.FEW_CLASSES and bool(self.along(self.columns).others)

    @cached_property
    def exact(self) -> "ExactForms | None":
        if not self.solution.method.exact:
            return None
        from softmax_cli.lesson.exact import ExactForms

        asked = (self.graph[part.stage] for part in self.problem.ask)
        return ExactForms(self.solution, [*self.solution.unasked, *asked])

    def exact_entry(self, stage: Stage, index: Index) -> "ExactEntry | None":
        return self.exact.entry(stage, index) if self.exact and stage in self.exact else None

    @cached_property
    def target_classes(self) -> list[int]:
        """That of each sample. It is empty where there is no target, or a soft one."""
        if "target" not in self.graph or not is_hard(self.graph["target"]):
            return []
        return list(self.solution["target"].argmax(axis=-1).tolist())

    def work_every_row_if_few(self) -> None:
        if self.rows.size <= limits.WORKED_ON_A_PAGE and not self.is_large:
            self.worked_rows = list(range(self.rows.size))

    def along(self, axis: Axis) -> Split:
        """All of a short axis. Of a long one: the first samples, or the largest units."""
        if axis not in self._splits:
            shown = list(range(axis.size))
            if axis.is_rows and axis.size > limits.FEW_SAMPLES:
                shown = sorted({*shown[:HANDFUL], self.graph.worked_row})
            elif not axis.is_rows and axis.size > limits.FEW_UNITS:
                stages = (stage for stage in self.graph if stage.axes == (self.rows, axis))
                if first := next(stages, None):
                    values = self.solution[first.name][self.graph.worked_row]
                    shown = descending(np.abs(floats(values)))
                shown = shown[:HANDFUL]
            self._splits[axis] = Split(shown, axis.size)
        return self._splits[axis]

    def ranking(self, row: int) -> list[int]:
        """The classes or keys, from the likeliest."""
        return descending(self.solution[self.graph.scores.name][row])

    def figure(self, stage: Stage, *index: int) -> Figure:
        """An input is shown as it was typed, wherever it is only repeated."""
        value = self.solution.entry(stage, index)
        while stage.picked_from:
            stage = stage.picked_from
        if stage.given is None:
            return self.notation.result(value)
        if stage.name not in self._is_stored:
            self._is_stored[stage.name] = any(map(is_long, stage.given.flat[:_ENTRIES_LOOKED_AT]))
        return self.notation.input(value, among_long=self._is_stored[stage.name])

    def cell(self, stage: Stage, *index: int, with_decimal: bool = True) -> Figure:
        """For a table or a matrix: the figure or its exact form, as in e^2 ≈ 7.389."""
        figure, entry = self.figure(stage, *index), self.exact_entry(stage, index)
        if entry is None:
            return figure
        if isinstance(entry.form, Number):
            return entry.form.figure
        form = as_symbol(entry.form)
        if with_decimal and entry.is_irrational and not stage.is_given:
            form = joined(form, Symbol(f" ≈ {figure.text}", rf" \approx {tex_number(figure)}"))
        return Figure(form.plain, figure.value, tex=form.tex)

    def matrices(
        self, stage: Stage, caption: str, indexes: Sequence[Sequence[int]] = ()
    ) -> list[Matrix]:
        """Laid out as it came in, with these indexes along each axis, or else those shown.

        Irrational exact forms are followed by a second matrix, of their decimals.
        """
        *front, columns = indexes or [self.along(axis).shown for axis in stage.axes] or [[0]]
        rows = [
            [(*row, column)[: len(stage.axes)] for column in columns] for row in product(*front)
        ]
        grid = list(zip(*rows, strict=True)) if self.turns(stage) else rows

        def matrix(caption: str, figure: Callable[..., Figure]) -> Matrix:
            figures = [[figure(stage, *index) for index in row] for row in grid]
            return Matrix(stage.symbol, caption, figures, self.problem.count_from)

        entries = (self.exact_entry(stage, index) for row in grid for index in row)
        has_decimals = not stage.is_given and any(each and each.is_irrational for each in entries)
        forms = matrix(caption, partial(self.cell, with_decimal=False))
        return [forms, matrix("in decimals", self.figure)] if has_decimals else [forms]

    def turns(self, stage: Stage) -> bool:
        """Whether it is shown transposed. On a page a vector is a column where W · h needs one."""
        if len(stage.in_view(stage.axes)) > 1:
            return stage.is_transposed
        problem, has_rows = self.problem, self.graph.result.has_rows
        are_columns = problem.by_column if has_rows else problem.layout == "CxH"
        fits = stage.size <= limits.ROWS_ON_A_PAGE
        return are_columns and fits and bool(self.graph.layers) and self.style.is_typeset

    def for_row(self, row: int) -> str:
        """The end of a title, as in ", for sample 2". A single sample needs none."""
        return f", for {self.rows.in_words(row)}" if self.rows.size > 1 else ""

    def which_rows(self) -> str:
        shown, rows = self.along(self.rows), counted(self.rows.size, self.rows.noun)
        if shown.others:
            return f"{len(shown.shown)} of {rows}"
        return f"both {plural(self.rows.noun)}" if self.rows.size == 2 else f"all {rows}"

    def _likeliest(self, top: int | None) -> Split:
        """All classes in their order, or the likeliest and then the target."""
        count, row = self.columns.size, self.graph.worked_row
        top = top or (DEFAULT_TOP if count > limits.FEW_CLASSES else count)
        if min(top, count) > limits.SHOWN_CLASSES:
            raise InputError(
                f"the tables show at most {counted(limits.SHOWN_CLASSES, self.columns.noun)}. "
                "Lower --top, or use --json, which has them all."
            )
        if top >= count:
            return Split(list(range(count)), count)
        shown = self.ranking(row)[:top]
        if (target := self.problem.arrays.get("target")) is not None:
            wanted = descending(target[row])[: max(top, DEFAULT_TOP)]
            shown += [index for index in wanted if target[row, index] and index not in shown]
        if len(shown) == count - 1:
            # A row for one other would save nothing.
            shown += {*range(count)} - {*shown}
        return Split(shown, count)


class QuestionView(View):
    """For somebody who has to work from the inputs, and so needs them unrounded."""

    def __init__(self, solution: Solution, top: int | None = None) -> None:
        super().__init__(solution, top, PAGE)

    def figure(self, stage: Stage, *index: int) -> Figure:
        if stage.is_given:
            return self.notation.unabridged(self.solution.entry(stage, index))
        return super().figure(stage, *index)


def descending(values: Array) -> list[int]:
    with calculating():
        return list(np.argsort(-values, kind="stable").tolist())


def asked_for(graph: Graph, part: Part) -> str:
    """As in "the gradient of W2"."""
    stage = graph[part.stage]
    noun = f"the {stage.wording.noun}" if stage.is_given else stage.wording.noun
    if part.index is None:
        is_one_each = stage.has_rows and len(stage.axes) == 1
        return f"{noun} of each {stage.axes[0].noun}" if is_one_each else noun
    if part.is_row:
        return f"{noun}, for {stage.axes[0].in_words(part.index[0])} only"
    indexes = zip(stage.in_view(stage.axes), stage.in_view(part.index), strict=True)
    return f"{noun}, for {' and '.join(axis.in_words(n) for axis, n in indexes)} only"
