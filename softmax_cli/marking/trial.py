"""One pass that works a problem as many people might: in each way, with each set of mistakes."""

import copy
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from softmax_cli.core.arithmetic import Array, total
from softmax_cli.core.blocks import dense
from softmax_cli.core.plan import Plan
from softmax_cli.core.rounding import round_floats
from softmax_cli.core.stage import Stage
from softmax_cli.core.working import Step, Working
from softmax_cli.marking.catalogue import Mistake
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.shift import Shifted
from softmax_cli.marking.ways import POINT_OF, Ways

Mistakes: TypeAlias = tuple[Mistake, ...]


class Page(NamedTuple):
    """What a person has written down so far, and may have gone on from."""

    claims: tuple[Claim, ...] = ()
    shift: Shifted = Shifted()


class Trial(Working):
    """Its rows are each set of mistakes in turn, worked in each of the ways."""

    def __init__(self, plan: Plan, ways: Ways, digits: int, suspects: Sequence[Mistakes]) -> None:
        super().__init__(plan)
        self.shape = len(suspects), len(ways)
        self.ways = ways.picked(np.tile(np.arange(len(ways)), len(suspects)))
        self.digits, self.page = digits, Page()
        self._unwritten: Trial | None = None
        made_by: dict[Mistake, list[int]] = defaultdict(list)
        for position, mistakes in enumerate(suspects):
            for mistake in mistakes:
                made_by[mistake].append(position)
        self._spoilers: dict[str, list[tuple[Mistake, Array]]] = defaultdict(list)
        for mistake in sorted(made_by, key=lambda mistake: mistake.rank):
            rows = np.add.outer(np.array(made_by[mistake]) * len(ways), np.arange(len(ways)))
            for site in mistake.sites:
                self._spoilers[site].append((mistake, rows.ravel()))

    def on(self, page: Page) -> Self:
        """The same trial, going on from a person's figures. It shares what those do not reach."""
        trial = copy.copy(self)
        Working.__init__(trial, self.plan)
        trial.page, trial._unwritten = page, self
        return trial

    def rows(self, claim: Claim) -> Array:
        """The entries claimed before their own rounding, as (mistakes, ways, entries)."""
        worked = claim.among(self.unrounded(claim.stage.name))
        return np.broadcast_to(worked, (len(self.ways), worked.shape[-1])).reshape(*self.shape, -1)

    def work(self, stage: Stage) -> Array:
        if self._unwritten and not self._is_reached(stage):
            return self._unwritten.unrounded(stage.name)
        by_hand = _BY_HAND.get(stage.kind)
        values = by_hand(Step(self, stage), self) if by_hand else super().work(stage)
        if spoilers := self._spoilers.get(stage.name):
            values = np.array(np.broadcast_to(values, (len(self.ways), *stage.shape)), float)
            for mistake, rows in spoilers:
                values[rows] = mistake.spoil(Step(self, stage, rows), values[rows])
        return values

    def keep(self, stage: Stage, values: Array) -> Array:
        if self._unwritten and not self._is_reached(stage):
            written = self._unwritten[stage.name]
        else:
            point = POINT_OF.get(stage.kind, "later")
            is_rounded = self.problem.is_small if point == "inputs" else stage.rounded
            written = self.written(values, point, len(stage.axes)) if is_rounded else values
        return self.on_the_page(stage, written, is_copied=True)

    def on_the_page(self, stage: Stage, values: Array, *, is_copied: bool) -> Array:
        """With the person's figures for those who copy them, and for all who did not get them."""
        copies = self.ways["from_page", POINT_OF.get(stage.kind, "later")][:, 0] & is_copied
        for claim in self.page.claims:
            if claim.stage.name == stage.name:
                worked = claim.among(self.unrounded(stage.name))
                differs = claim.distance(worked) > claim.unit + claim.leeway
                values = np.broadcast_to(values, (len(self.ways), *stage.shape)).astype(float, "C")
                own = values.reshape(len(self.ways), -1)[:, claim.at]
                np.copyto(own, claim.values, where=copies | differs)
        return values

    def written(self, values: Array, point: str, axes: int = 2) -> Array:
        """As each way writes the values down at this point."""
        digits, ways = self.ways["digits", point], self.ways
        rows = np.flatnonzero(np.isfinite(digits))
        if not len(rows):
            return values
        manner = ways.who("drops_digits_by", "significance"), ways.who("drops_digits_by", "cutting")
        habits = (digits, *manner, ways.who("keeps_tiny_values"))
        written = np.broadcast_to(values, (len(ways), *values.shape[-axes:])).astype(float, "C")
        written[rows] = round_floats(
            written[rows], *(h[rows].reshape(-1, *[1] * axes) for h in habits)
        )
        return written

    def _is_reached(self, stage: Stage) -> bool:
        sources = self.plan.sources(stage.name)
        is_shifted = stage.is_a("shift") or "shifted" in sources
        return any(claim.stage.name in sources for claim in self.page.claims) or (
            is_shifted and self.page.shift.amount is not None
        )


def _sum_of_products(step: Step, trial: Trial) -> Array:
    """People round each product before they add, in any stage that is a sum of them."""
    stage, (first, second, *products) = step.stage, step.operands
    if products or not trial.problem.is_small or not trial.ways.who("rounds_terms").any():
        return stage.work(first, second, *products)
    if stage.is_a("weight_gradient"):
        first = first.swapaxes(-1, -2)
    elif stage.is_a("input_gradient"):
        second = trial.problem.without_bias(second).swapaxes(-1, -2)
    return np.asarray(trial.written(dense.products(first, second), "terms", 3).sum(axis=-2))


def _shift(step: Step, trial: Trial) -> Array:
    (scores, peak), other = step.operands, trial.page.shift.amount
    if other is None or step.stage.phase == "after":
        other = np.where(np.isfinite(scores), scores, np.inf).min(axis=-1, keepdims=True)
    taken_off = np.where(trial.ways.who("shift", "other"), other, 0)
    return np.asarray(scores - np.where(trial.ways.who("shift", "max"), peak, taken_off))


def _sum(step: Step, trial: Trial) -> Array:
    exps = step.stage.needs[0]
    held = trial.on_the_page(trial.plan[exps], trial.unrounded(exps), is_copied=False)
    return total(np.where(trial.ways.who("adds_before_rounding"), held, step.operand(0)))


def _normalize(step: Step, trial: Trial) -> Array:
    (exps, whole), ways = step.operands, trial.ways
    p: Array = exps / whole
    if ways.who("finds_p_by", "dividing").all():
        return p
    by_logs = np.exp(step.before("exp").operand(0) - trial.written(np.log(whole), "divisor"))
    p = np.where(ways.who("finds_p_by", "log_sum_exp"), by_logs, p)
    p = np.where(
        ways.who("finds_p_by", "reciprocal"), exps * trial.written(1 / whole, "divisor"), p
    )
    # One probability as 1 less the others: the last for half of those who do, and any for the rest.
    classes = p.shape[-1]
    is_odd = np.arange(classes) == np.minimum(ways["class"] * 2 * classes // 1, classes - 1)
    cuts = ways.who("drops_digits_by", "cutting")
    others = round_floats(np.where(is_odd, 0, p), trial.digits, cut=cuts, keep_tiny=False)
    # A masked class gets nothing, however the others were rounded.
    return np.where(ways.who("finds_p_by", "one_less") & is_odd & (exps > 0), 1 - total(others), p)


def _log(step: Step, trial: Trial) -> Array:
    logs = step.stage.work(*step.operands)
    if not step.follows("exp"):
        return logs
    _, power, whole = step.operands
    from_sum = power - trial.written(np.log(whole), "divisor")
    return np.where(trial.ways.who("finds_log_by", "log_sum_exp"), from_sum, logs)


# How people's habits change a kind of stage.
_BY_HAND: dict[str, Callable[[Step, Trial], Array]] = {
    "dot": _sum_of_products,
    "weight_gradient": _sum_of_products,
    "input_gradient": _sum_of_products,
    "shift": _shift,
    "exp": lambda step, trial: np.exp(step.operand(0) * np.log(trial.ways["e"])),
    "sum": _sum,
    "normalize": _normalize,
    "log": _log,
}
