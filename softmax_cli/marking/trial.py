"""One pass that works a problem as many people might: with each set of mistakes, in each way."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.blocks import dense
from softmax_cli.core.plan import Plan
from softmax_cli.core.stage import Stage
from softmax_cli.core.working import Step, Working
from softmax_cli.marking.catalogue import Mistake
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.ways import TERMS, Ways
from softmax_cli.maths.arithmetic import Array

Mistakes: TypeAlias = tuple[Mistake, ...]
# What is taken off the scores before exp: "max", or an amount for each sample or one for all.
Shift: TypeAlias = str | tuple[float, ...]
MAX_SHIFT: Shift = "max"
NO_SHIFT: Shift = (0.0,)


class Page(NamedTuple):
    """What a person has written down, and may have gone on from."""

    claims: tuple[Claim, ...] = ()
    # Where it shows. Otherwise each way has its own.
    shift: Shift | None = None
    # Those of the claims that are wrong, and so may have had more digits in the calculator.
    wrong: tuple[Claim, ...] = ()


class Trial(Working):
    """Every value has two axes in front, for the mistakes and the ways. Either may be 1 long."""

    def __init__(self, plan: Plan, ways: Ways, suspects: Sequence[Mistakes], page: Page) -> None:
        super().__init__(plan)
        self.ways, self.page, self._count = ways, page, len(suspects)
        made_by: dict[Mistake, list[int]] = defaultdict(list)
        for row, mistakes in enumerate(suspects):
            for mistake in mistakes:
                made_by[mistake].append(row)
        self._made_at: dict[str, list[tuple[Mistake, Array]]] = defaultdict(list)
        for mistake in sorted(made_by, key=lambda mistake: mistake.rank):
            for site in mistake.sites:
                self._made_at[site].append((mistake, np.array(made_by[mistake])))

    def work(self, stage: Stage) -> Array:
        values = self._by_hand(Step(self, stage))
        if stage.is_given:
            values = values[None, None]
        if made := self._made_at.get(stage.name):
            shape = (self._count, len(self.ways), *stage.shape)
            values = np.array(np.broadcast_to(values, shape), float)
            for mistake, rows in made:
                values[rows] = mistake.spoil(Step(self, stage, rows), values[rows])
        return values

    def _by_hand(self, step: Step) -> Array:
        stage, ways = step.stage, self.ways
        if stage.is_a("shift"):
            scores, peak = step.operands
            shift = None if stage.phase == "after" else self.page.shift
            if isinstance(shift, tuple):
                return np.asarray(scores - np.array(shift)[:, None])
            return np.asarray(scores - peak * (ways.takes_off_max | bool(shift))[:, None, None])
        if stage.is_a("exp") and ways.rounding("e").size:
            return np.asarray(ways.written("e", np.full((1, 1, 1, 1), np.e)) ** step.operand(0))
        if stage.is_a("normalize") and ways.rounding("1/sum").size:
            return np.asarray(step.operand(0) * ways.written("1/sum", 1 / step.operand(1)))
        is_sum = (
            stage.kind in ("dot", "weight_gradient", "input_gradient") and len(stage.needs) == 2
        )
        if not (is_sum and self.problem.is_small and ways.rounding(TERMS).size):
            if (
                stage.is_a("dot")
                and not self.problem.is_small
                and step.operand(1).shape[:2] == (1, 1)
            ):
                return stage.work(step.operand(0), step.operand(1)[0, 0], *step.operands[2:])
            return stage.work(*step.operands)
        first, second = step.operands
        if stage.is_a("weight_gradient"):
            first = first.swapaxes(-1, -2)
        elif stage.is_a("input_gradient"):
            second = self.problem.without_bias(second).swapaxes(-1, -2)
        return np.asarray(ways.written(TERMS, dense.products(first, second)).sum(-2))

    def keep(self, stage: Stage, values: Array) -> Array:
        values = self.ways.written(stage.name, values)
        for claim in self.page.claims:
            if claim.stage.name == stage.name:
                values = self._copied(claim, values)
        return values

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
