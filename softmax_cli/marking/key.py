"""The answer key: one problem's true stages, and its trials."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import Method, Solution
from softmax_cli.errors import InputError
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.trial import Mistakes, Page, Trial
from softmax_cli.marking.ways import Ways
from softmax_cli.maths.arithmetic import Array, floats

# How many numbers one trial may hold. A larger one is worked in pieces.
_AT_ONCE = 1_000_000
# How many all those pieces may come to, which is a few seconds' work.
_IN_ALL = 100 * _AT_ONCE
# A class's papers are much alike, so this many trials are kept, if they are of this size or less.
_TRIALS_KEPT, _LARGEST_KEPT = 1024, 30_000
NO_MISTAKE: tuple[Mistakes, ...] = ((),)


class Key:
    def __init__(self, problem: Problem) -> None:
        self.solution = Solution(problem, Method())
        self.problem, self.plan = problem, Plan(problem.in_floats())
        # What people may round. A large layer's inputs are a program's, and stay as they are.
        self.steps = tuple(stage.name for stage in self.plan if stage.rounded)
        given = (stage.name for stage in self.plan if stage.is_given and stage.size > 1)
        self.inputs = tuple(given) if problem.is_small else ()
        self._truths: dict[str, Array] = {}

    @cached_property
    def unshifted(self) -> Solution:
        """The working without the max shift, unless the exponentials would not fit in a double."""
        try:
            return Solution(self.problem, Method(shift=False))
        except InputError:
            return self.solution

    def truth(self, name: str) -> Array:
        if name not in self._truths:
            if self.plan[name].phase == "gradients":
                self.solution.refuse_overflow([self.solution.plan[name]])
            self._truths[name] = floats(self.solution[name])
        return self._truths[name]

    def room(self, name: str) -> int:
        """How many passes to this stage there is time for."""
        return _IN_ALL // _numbers_in_a_pass(self, name)

    def rows(
        self, claim: Claim, ways: Ways, page: Page, suspects: tuple[Mistakes, ...] = NO_MISTAKE
    ) -> Array:
        """The entries claimed, before their own rounding, as (mistakes, ways, entries)."""
        return self.all_rows([claim], ways, page, suspects)[0]

    def all_rows(
        self, claims: Sequence[Claim], ways: Ways, page: Page, suspects: tuple[Mistakes, ...]
    ) -> list[Array]:
        """The same for several claims, of which the last is worked from the others."""
        names = tuple(claim.stage.name for claim in claims)
        size = len(ways) * len(suspects) * sum(claim.stage.size for claim in claims)
        work = _kept if size <= _LARGEST_KEPT else _worked
        stages = work(self, names, ways, page, suspects)
        return [claim.among(values) for claim, values in zip(claims, stages, strict=True)]


@lru_cache(_TRIALS_KEPT)
def _numbers_in_a_pass(key: Key, name: str) -> int:
    stages = key.plan.leading_to(name)
    return sum(s.size for s in stages if key.problem.is_small or not s.is_a("weights"))


def _worked(
    key: Key, names: tuple[str, ...], ways: Ways, page: Page, suspects: tuple[Mistakes, ...]
) -> list[Array]:
    passes = max(_AT_ONCE // _numbers_in_a_pass(key, names[-1]), 1)
    results = [np.empty((len(suspects), len(ways), *key.plan[name].shape)) for name in names]
    for across in _pieces(len(ways), passes):
        some = ways if passes >= len(ways) else Ways(ways.each[across])
        for down in _pieces(len(suspects), passes // len(some)):
            trial = Trial(key.plan, some, suspects[down], page)
            for name, result in zip(names, results, strict=True):
                result[down, across] = trial.unrounded(name)
    return results


_kept = lru_cache(_TRIALS_KEPT)(_worked)


def _pieces(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
