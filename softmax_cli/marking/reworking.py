"""One pass that works a problem as many people might: with each set of mistakes, in each way."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.mistake import Mistake
from softmax_cli.core.stage import Stage
from softmax_cli.core.working import Working
from softmax_cli.marking.causes import Cause, Causes, starts_afresh
from softmax_cli.marking.habits import Ways
from softmax_cli.marking.response import Claim
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.evaluation import Evaluator
from softmax_cli.maths.formula import Formula
from softmax_cli.maths.variable import Variable

# What is taken off the scores before exp: "max", or an amount for each sample or one for all.
Amount: TypeAlias = str | tuple[float, ...]
MAX_SHIFT: Amount = "max"
NO_SHIFT: Amount = (0.0,)


class Page(NamedTuple):
    """What a person has written down, and may have gone on from."""

    claims: tuple[Claim, ...] = ()
    # Where it shows. Otherwise each way has its own.
    shift: Amount | None = None
    # Those of the claims that are wrong, and so may have had more digits in the calculator.
    wrong: tuple[Claim, ...] = ()


class Trial(Working):
    """In floats. In front are an axis of mistakes and one of ways, and either may be 1 long."""

    def __init__(self, graph: Graph, ways: Ways, hypotheses: Sequence[Causes], page: Page) -> None:
        super().__init__(graph)
        self.ways, self.page, self._count = ways, page, len(hypotheses)
        rows_of: dict[Cause, list[int]] = defaultdict(list)
        for row, causes in enumerate(hypotheses):
            for cause in causes:
                rows_of[cause].append(row)
        self._made_at: dict[str, list[tuple[Mistake, list[int]]]] = defaultdict(list)
        for cause, rows in rows_of.items():
            for name, mistake in cause.made.items():
                self._made_at[name].append((mistake, rows))

    @property
    def evaluator(self) -> Evaluator:
        def as_written(name: str, values: Array, letters: int) -> Array:
            return self.ways.written(name, _with_passes(values, letters))

        return Evaluator(lambda variable: self[variable.name], is_exact=False, keep=as_written)

    def formula_of(self, stage: Stage) -> Formula:
        is_by_hand = self.problem.is_exact and self.ways.rounding(stage.roundable).size
        return stage.by_hand if is_by_hand else stage.in_full

    def work(self, stage: Stage) -> Array:
        values = _with_passes(
            stage.in_floats if stage.is_given else super().work(stage), len(stage.axes)
        )
        shift = stage.marking.shift
        if shift and shift.is_taken_here:
            values = self._with_their_shift(stage, self[shift.scores.name], values)
        if made := self._made_at.get(stage.name):
            values = np.array(
                np.broadcast_to(values, (self._count, len(self.ways), *stage.shape)), float
            )
            for mistake, rows in sorted(made, key=lambda each: _turn(stage, each[0])):
                self._make(mistake, stage, values, rows)
        return values

    def keep(self, stage: Stage, values: Array) -> Array:
        values = self.ways.written(stage.name, values)
        for claim in self.page.claims:
            if claim.stage is stage:
                values = self._copied(claim, values)
        return values

    def _with_their_shift(self, stage: Stage, scores: Array, less_the_max: Array) -> Array:
        # An amount of their own was fitted to the first pass, and not to the one after the step.
        is_usual = self.page.shift in (MAX_SHIFT, NO_SHIFT)
        amount = self.page.shift if stage.is_listed or is_usual else None
        if isinstance(amount, tuple):
            return np.asarray(scores - np.array(amount)[:, None])
        if amount or self.ways.takes_off_max.all():
            return less_the_max
        return np.where(self.ways.takes_off_max[:, None, None], less_the_max, scores)

    def _make(self, mistake: Mistake, stage: Stage, values: Array, rows: list[int]) -> None:
        def in_these_rows(variable: Variable) -> Array:
            all_rows = values if variable is stage else self[variable.name]
            return all_rows[index] if len(all_rows) > 1 else all_rows

        index = slice(rows[0], rows[0] + 1) if len(rows) == 1 else np.array(rows)
        evaluator, at = Evaluator(in_these_rows, is_exact=False), mistake.at
        if at is None:
            values[index] = evaluator.work(mistake.formula, stage.letters)
        else:
            place = (index, slice(None), *(at[each] for each in stage.letters))
            values[place] = evaluator.work(mistake.formula, "", at)

    def _copied(self, claim: Claim, values: Array) -> Array:
        ways, figures = self.ways, claim.values
        if claim in self.page.wrong:
            nudges = ways.nudges[:, np.arange(figures.size) % 2]
            figures = figures + nudges * (
                np.minimum(claim.unit, claim.typed_unit) / 2 + claim.leeway
            )
        values = np.repeat(values, len(ways) // values.shape[1], axis=1).astype(float, "C")
        np.copyto(claim.among(values), figures, where=ways.copying(claim.stage.name)[:, None])
        return values


def _with_passes(values: Array, letters: int) -> Array:
    return values.reshape((1,) * (2 + letters - values.ndim) + values.shape)


def _turn(stage: Stage, mistake: Mistake) -> int:
    """Of two mistakes in one stage: first any that starts afresh, then a slip, then any other."""
    if mistake.at is not None:
        return 1
    return 0 if starts_afresh(mistake, stage.name) else 2
