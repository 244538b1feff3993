"""The answer key: one problem's true stages, and its trials."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from softmax_cli.core.arithmetic import Array, floats
from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import Method, Solution
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError
from softmax_cli.marking.catalogue import Mistake, guesses, mistakes, slips
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.trial import Mistakes, Trial
from softmax_cli.marking.ways import ways

# How many numbers one stage may come to, over all the rows of a trial.
BUDGET = 2_000_000
# A class's papers need a trial for each number of digits, and few kinds of trial besides.
_TRIALS_KEPT = 64


class Key:
    """What is worked here is kept, so that a whole class is marked for little more than one."""

    def __init__(self, problem: Problem) -> None:
        self.solution = Solution(problem, Method())
        self.problem, self.plan = problem, Plan(problem.in_floats())
        self.truth: Callable[[str], Array] = cache(self._truth)
        self.room: Callable[[str], int] = cache(self._room)
        self.suspects: Callable[[str, int | None], list[Mistake]] = cache(self._suspects)
        self.is_within_floats: Callable[[str], bool] = cache(self._is_within_floats)
        self._kept_trial = lru_cache(_TRIALS_KEPT if problem.is_small else 0)(self._trial)

    @cached_property
    def unshifted(self) -> Solution:
        """The working without the max shift, unless the exponentials would not fit in a double."""
        try:
            return Solution(self.problem, Method(shift=False))
        except InputError:
            return self.solution

    def trial(self, claim: Claim, count: int, suspects: Sequence[Mistakes]) -> Trial:
        """Each set of mistakes, in the first `count` ways of someone who writes such digits."""
        return self._kept_trial(claim.digits, count, tuple(suspects))

    def _trial(self, digits: int, count: int, suspects: tuple[Mistakes, ...]) -> Trial:
        return Trial(self.plan, ways(digits, count), digits, suspects)

    def _truth(self, name: str) -> Array:
        if self.plan[name].phase == "gradients":
            self.solution.refuse_overflow([self.solution.plan[name]])
        return floats(self.solution[name])

    def _room(self, name: str) -> int:
        """How many rows a trial of this stage may have."""
        return BUDGET // max(map(self._size, self.plan.leading_to(name)))

    def _size(self, stage: Stage) -> int:
        # A large layer's weights are never rounded, so every row shares them.
        return 1 if stage.is_a("weights") and not self.problem.is_small else stage.size

    def _suspects(self, name: str, in_output: int | None) -> list[Mistake]:
        known = [*mistakes(self.plan, name), *guesses(self.plan, name)]
        return known if in_output == -1 else [*known, *slips(self.plan, name, in_output)]

    def _is_within_floats(self, name: str) -> bool:
        """Trials are worked in float64, which logits such as 1e20 + 1 are past."""
        plain = self._kept_trial(0, 1, ((),)).unrounded(name)
        return bool(np.allclose(plain, self.truth(name), 1e-6, 1e-9))
