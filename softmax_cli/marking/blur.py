"""How far a stage moves when the figures before it are each a little off, either way."""

from collections.abc import Callable

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.core.stage import Stage
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.key import Key
from softmax_cli.marking.trial import Page, Trial
from softmax_cli.marking.ways import plain_way, scattered

# Enough nudges to come near the worst of them. A large layer has room only for the fewest.
_MOST_NUDGES, _FEWEST_NUDGES = 48, 8
# For each type of float: the share of a value that storing it may lose, and its smallest number.
_FLOATS = {"float32": (2**-24, 2**-149), "float16": (2**-11, 2**-24), "bfloat16": (2**-8, 2**-133)}
# float32 can lose more than this from huge logits, but the result is then no longer right.
_WORST_FLOAT32 = 1e-3


class _Blurred(Trial):
    blur: Callable[[Stage, Array], Array | float]

    def keep(self, stage: Stage, values: Array) -> Array:
        values = super().keep(stage, values)
        amount = self.blur(stage, values)
        if not np.any(amount):
            return values
        position = [each.name for each in self.plan].index(stage.name)
        luck = scattered(len(self.ways) + position, stage.size)[position:]
        signs = np.sign(luck - 0.5).reshape(-1, *stage.shape)
        signs[0] = 0
        return np.asarray(values + signs * np.nan_to_num(amount, posinf=0))


def _sway(
    key: Key,
    claim: Claim,
    page: Page,
    blur: Callable[[Stage, Array], Array | float],
) -> Array:
    count = min(max(key.room(claim.stage.name), _FEWEST_NUDGES), _MOST_NUDGES)
    trial = _Blurred(key.plan, plain_way(page.shift.how, count), claim.digits, [()])
    trial.page, trial.blur = page, blur
    (rows,) = trial.rows(claim)
    return np.asarray(np.nan_to_num(np.abs(rows - rows[0]), posinf=0).max(axis=0))


def from_a_program(key: Key, claim: Claim, page: Page) -> Array:
    """The noise of the floats that a program worked in, and of the inputs that it printed."""
    problem = key.problem
    kinds = {"float32", claim.answer.stored_as or "float32", *problem.stored_as}
    lost, smallest = (max(_FLOATS[kind][n] for kind in kinds) for n in (0, 1))

    def stored(stage: Stage, values: Array) -> Array | float:
        if stage.kind in ("dot", "input_gradient"):
            # Each term of a sum adds noise of its own, however small the total comes out.
            terms = key.plan[stage.needs[0]].shape[-1]
            return float(lost * np.abs(values).max() * (np.sqrt(terms) if lost < 1e-6 else 1))
        is_shared = stage.is_a("weights") and not problem.is_small
        return 0.0 if is_shared or stage.kind in ("target", "max") else lost * np.abs(values)

    size = np.abs(np.nan_to_num(claim.values, posinf=0, neginf=0))
    noise = 2 * (_sway(key, claim, page, stored) + lost * size + smallest)
    if kinds == {"float32"}:
        noise = np.minimum(noise, _WORST_FLOAT32 * np.maximum(size, 1))
    if problem.printed:
        noise += _sway(key, claim, page, lambda s, _: problem.printed.get(s.name, 0.0))
        noise += problem.printed.get(claim.stage.name, 0.0)
    return np.asarray(noise)


def from_hidden_digits(key: Key, claim: Claim, page: Page, wrong: list[Claim]) -> Array:
    """A wrong figure may have had more digits in the calculator than it has on the page."""

    def half_a_digit(stage: Stage, values: Array) -> Array:
        amounts = np.zeros(stage.size)
        for each in wrong:
            if each.stage.name == stage.name:
                amounts[each.at] = each.unit / 2 + each.leeway
        return amounts.reshape(stage.shape)

    return _sway(key, claim, page, half_a_digit)
