"""A problem worked again as many students might: with each set of mistakes, and each habit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.evaluation import Evaluation
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage
from softmax_cli.marking.causes import Cause, Causes, starts_afresh
from softmax_cli.marking.habits import Habits
from softmax_cli.marking.response import Response
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.evaluator import Evaluator
from softmax_cli.maths.formula import Formula
from softmax_cli.maths.variable import Variable

# What is taken off the scores before exp: "max", or an amount for each sample or one for all.
Amount: TypeAlias = str | tuple[float, ...]
MAX_SHIFT: Amount = "max"
NO_SHIFT: Amount = (0.0,)


class ShownWork(NamedTuple):
    """What a person has written down, and may have gone on from."""

    responses: tuple[Response, ...] = ()
    # Where it shows. Otherwise each habit has its own.
    shift: Amount | None = None
    # Those of the responses that are wrong, and so may have had more digits in the calculator.
    wrong: tuple[Response, ...] = ()


class Simulation(Evaluation):
    """In floats. In front are an axis of mistakes and one of habits, and either may be 1 long."""

    def __init__(
        self,
        graph: Graph,
        inputs: Mapping[str, Array],
        habits: Habits,
        suspects: Sequence[Causes],
        shown_work: ShownWork,
    ) -> None:
        super().__init__(graph)
        self._inputs = inputs
        self.habits, self.shown_work, self._count = habits, shown_work, len(suspects)
        rows_of: dict[Cause, list[int]] = defaultdict(list)
        for row, causes in enumerate(suspects):
            for cause in causes:
                rows_of[cause].append(row)
        self._made_at: dict[str, list[tuple[Mistake, list[int]]]] = defaultdict(list)
        for cause, rows in rows_of.items():
            for name, mistake in cause.made.items():
                self._made_at[name].append((mistake, rows))

    @property
    def evaluator(self) -> Evaluator:
        def as_written(name: str, values: Array, subscripts: int) -> Array:
            return self.habits.written(name, _with_passes(values, subscripts))

        return Evaluator(lambda variable: self[variable.name], is_decimal=False, keep=as_written)

    def formula_of(self, stage: Stage) -> Formula:
        is_by_hand = self.problem.is_decimal and self.habits.rounding(stage.roundable).size
        return stage.by_hand if is_by_hand else stage.plain_formula

    def evaluate(self, stage: Stage) -> Array:
        values = self._inputs[stage.name] if stage.is_given else super().evaluate(stage)
        values = _with_passes(values, len(stage.axes))
        shift = stage.marking.shift
        if shift and shift.is_taken_here:
            values = self._with_their_shift(stage, self[shift.scores.name], values)
        if made := self._made_at.get(stage.name):
            shape = self._count, len(self.habits), *stage.shape
            values = np.array(np.broadcast_to(values, shape), float)
            for mistake, rows in sorted(made, key=lambda each: _turn(stage, each[0])):
                self._make(mistake, stage, values, rows)
        return values

    def keep(self, stage: Stage, values: Array) -> Array:
        values = self.habits.written(stage.name, values)
        for response in self.shown_work.responses:
            if response.stage is stage:
                values = self._copied(response, values)
        return values

    def _with_their_shift(self, stage: Stage, scores: Array, less_the_max: Array) -> Array:
        # An amount of their own was fitted to the first pass, and not to the one after the step.
        is_usual = self.shown_work.shift in (MAX_SHIFT, NO_SHIFT)
        amount = self.shown_work.shift if stage.is_listed or is_usual else None
        if isinstance(amount, tuple):
            return np.asarray(scores - np.array(amount)[:, None])
        if amount or self.habits.takes_off_max.all():
            return less_the_max
        return np.where(self.habits.takes_off_max[:, None, None], less_the_max, scores)

    def _make(self, mistake: Mistake, stage: Stage, values: Array, rows: list[int]) -> None:
        def in_these_rows(variable: Variable) -> Array:
            all_rows = values if variable is stage else self[variable.name]
            return all_rows[index] if len(all_rows) > 1 else all_rows

        index = slice(rows[0], rows[0] + 1) if len(rows) == 1 else np.array(rows)
        evaluator, at = Evaluator(in_these_rows, is_decimal=False), mistake.at
        if at is None:
            values[index] = evaluator.evaluate(mistake.formula, stage.subscripts)
        else:
            entry = (index, slice(None), *(at[each] for each in stage.subscripts))
            values[entry] = evaluator.evaluate(mistake.formula, "", at)

    def _copied(self, response: Response, values: Array) -> Array:
        habits, figures = self.habits, response.values
        if response in self.shown_work.wrong:
            hidden_digits = habits.hidden_digits[:, np.arange(figures.size) % 2]
            half_a_digit = np.minimum(response.unit, response.typed_unit) / 2 + response.leeway
            figures = figures + hidden_digits * half_a_digit
        values = np.repeat(values, len(habits) // values.shape[1], axis=1).astype(float, "C")
        is_copying = habits.copying(response.stage.name)[:, None]
        np.copyto(response.among(values), figures, where=is_copying)
        return values


def _with_passes(values: Array, subscripts: int) -> Array:
    return values.reshape((1,) * (2 + subscripts - values.ndim) + values.shape)


def _turn(stage: Stage, mistake: Mistake) -> int:
    """Of two mistakes in one stage: first any that starts afresh, then a slip, then any other."""
    if mistake.at is not None:
        return 1
    return 0 if starts_afresh(mistake, stage.name) else 2
