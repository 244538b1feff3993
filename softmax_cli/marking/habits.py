"""The habits of rounding that students have on paper. A problem is simulated with each."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.figures import round_floats
from softmax_cli.maths.formula import EACH_TERM
from softmax_cli.ops.attention import ROOT


class Steps(NamedTuple):
    """The names of all that people may round on the way to a stage."""

    stages: tuple[str, ...]
    inputs: tuple[str, ...]
    # Figures within a stage that only some people work with, such as e or each term.
    parts: tuple[str, ...]

    @property
    def every_step(self) -> list[tuple[str, ...]]:
        """Some people write √d down as a step of its own, and others leave it in the calculator."""
        with_the_root = [(*self.stages, ROOT.plain)] if ROOT.plain in self.parts else []
        return [self.stages, *with_the_root]


class Habit(NamedTuple):
    # For each stage that is rounded, the digits that are kept. Any coarse stage comes first.
    digits: Mapping[str, int] = {}
    cuts: bool = False
    is_significant: bool = False
    # Whether 0.0004 is written so, and not as 0.00.
    keeps_tiny: bool = False
    takes_off_max: bool = True
    # The stages at which it goes on from the person's own figures. None is all of them.
    copies: Collection[str] | None = None
    # In half last digits: how far even and odd entries of those figures are moved.
    hidden_digits: tuple[int, int] = (0, 0)


class Habits:
    """Habits as columns with a row for each, so that numpy follows them all in one pass."""

    def __init__(self, habits: Iterable[Habit]) -> None:
        self.each = list(habits)
        self.takes_off_max = np.array([habit.takes_off_max for habit in self.each])
        self.hidden_digits = np.array([habit.hidden_digits for habit in self.each])
        self._columns: dict[str, Array] = {}

    def __len__(self) -> int:
        return len(self.each)

    def rounding(self, name: str) -> Array:
        """Of the habits that round this stage: their rows, and then what `round_floats` takes."""
        if name not in self._columns:
            rows = [
                (row, habit.digits[name], habit.is_significant, habit.cuts, habit.keeps_tiny)
                for row, habit in enumerate(self.each)
                if name in habit.digits
            ]
            self._columns[name] = np.array(rows, int).reshape(-1, 5).T
        return self._columns[name]

    def copying(self, name: str) -> Array:
        return np.array([habit.copies is None or name in habit.copies for habit in self.each])

    def written(self, name: str, values: Array) -> Array:
        """Values with an axis of mistakes and one of habits, as each habit writes them down."""
        columns = self.rounding(name)
        if not columns.size:
            return values
        digits, *manner = columns[1:].reshape(4, -1, *[1] * (values.ndim - 2))
        written = np.repeat(values, len(self) // values.shape[1], axis=1).astype(float, copy=False)
        rows = columns[0]
        written[:, rows] = round_floats(written[:, rows], digits, *(each > 0 for each in manner))
        return written


PLAIN = Habits([Habit()])
EITHER_SHIFT = Habits([Habit(), Habit(takes_off_max=False)])


def _with_either_shift(habits: Sequence[Habit]) -> Habits:
    return Habits(
        habit._replace(takes_off_max=shift) for habit in habits for shift in (True, False)
    )


@lru_cache
def on_paper(steps: Steps, decimals: int) -> Habits:
    """Rounding or cutting, at every step or at any one."""
    stages, inputs = steps.stages, steps.inputs
    any_one_step = [(name,) for name in steps.every_step[-1]]
    choices = [*steps.every_step, *any_one_step, (*stages, EACH_TERM), inputs, inputs + stages]
    habits = [Habit()]
    for cuts in (False, True):
        habits += [Habit(dict.fromkeys(stages, decimals), cuts, keeps_tiny=True)]
        habits += [Habit(dict.fromkeys(names, decimals), cuts) for names in choices]
    return _with_either_shift(habits)


@lru_cache
def coarse(steps: Steps, digits: tuple[int, ...], decimals: int) -> Habits:
    """One figure or every step, kept to so many digits. The plainest come first."""
    stages, parts = steps.stages, steps.parts
    habits = []
    for is_significant, count in product((False, True), digits):
        habits += [Habit({name: count}, is_significant=is_significant) for name in stages + parts]
        for names, keeps_tiny in product(steps.every_step, (False, True)):
            kept = dict.fromkeys(names, count)
            habits.append(Habit(kept, is_significant=is_significant, keeps_tiny=keeps_tiny))
    # The other steps may have been rounded too, to the answer's own decimals.
    for name, count in product(stages + parts, digits):
        habits += [Habit({name: count} | {other: decimals for other in stages if other != name})]
    return _with_either_shift(habits)


# The first of the usual habits, which go on from the working shown and round nothing.
UNROUNDED = slice(2)


@lru_cache
def usual(steps: Steps, decimals: int) -> Habits:
    """The few that a mistake is tried in."""
    stepwise = Habit(dict.fromkeys(steps.stages, decimals), keeps_tiny=True)
    with_products = Habit(dict.fromkeys((*steps.stages, EACH_TERM), decimals))
    return _with_either_shift([Habit(), Habit(copies=()), stepwise, with_products])


@lru_cache
def from_shown_work(choices: tuple[frozenset[str], ...], *, has_hidden_digits: bool) -> Habits:
    """With no rounding, going on from each choice of the person's figures."""
    hidden_digits = [(0, 0), *product((1, -1), repeat=2)] if has_hidden_digits else [(0, 0)]
    return Habits(
        Habit(copies=copies, hidden_digits=(even, odd))
        for copies in choices
        for even, odd in hidden_digits
    )
