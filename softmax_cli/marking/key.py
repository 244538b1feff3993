"""The answer key: one problem's true stages, and its trials."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from softmax_cli.core.problem import Answer, Part, Problem
from softmax_cli.core.solution import USUAL_DIGITS, Solution
from softmax_cli.errors import InputError
from softmax_cli.marking.causes import Causes
from softmax_cli.marking.habits import Steps, Ways
from softmax_cli.marking.response import Claim
from softmax_cli.marking.reworking import MAX_SHIFT, NO_SHIFT, Page, Trial
from softmax_cli.maths.arithmetic import Array, decimals, floats
from softmax_cli.networks import solve

T = TypeVar("T")
# How many numbers one trial may hold. A larger one is worked in pieces.
_AT_ONCE = 1_000_000
# How many all those pieces may come to, which is a few seconds' work.
_IN_ALL = 100 * _AT_ONCE
# Frameworks block a score with -1e4, -1e9 or their least float, and people copy them.
_BLOCKED = -10_000
# A class's papers are much alike, so this many results are kept, if they are of this size or less.
_MOST_KEPT, _LARGEST_KEPT = 1024, 30_000


class AnswerKey:
    def __init__(self, problem: Problem, beside: "AnswerKey | None" = None) -> None:
        """A class's keys stand `beside` each other, and share one limit on what is kept."""
        # Any shift is right, so answers are marked on the route that has every stage.
        self.solution = solve(problem.with_the_shift())
        self.problem, self.graph = problem, self.solution.graph
        self.as_posed = self.solution if problem.shifts else solve(problem)
        self.usual_shift = MAX_SHIFT if problem.shifts else NO_SHIFT
        self._kept: dict[Hashable, Any] = beside._kept if beside else {}

    @cached_property
    def unshifted(self) -> Solution:
        """The working without the max shift, unless the exponentials would not fit in a double."""
        try:
            return solve(replace(self.problem, ask={}, no_shift=True))
        except InputError:
            return self.solution

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(key, *arguments)`, kept for the next paper."""
        call = (self, work, *arguments)
        if call not in self._kept:
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[call] = work(self, *arguments)
        result: T = self._kept[call]
        return result

    def claim(self, part: Part, answer: Answer) -> Claim:
        """What the figures claim in this problem."""
        problem, stage = self.problem, self.graph[part.stage]
        claim = Claim(part, stage, answer, problem.digits)
        if (is_low := claim.values <= _BLOCKED).any():
            truth = claim.among(self.truth(stage.name))
            is_masked = np.isneginf(truth) | ("mask" in self.graph.sources(stage.name))
            is_blocked = is_low & is_masked & (truth <= _BLOCKED)
            values = np.where(is_blocked, decimals(truth), answer.values.ravel())
            answer = answer._replace(values=values.reshape(answer.values.shape))
            claim = Claim(part, stage, answer, problem.digits)
        old = stage.marking.before_the_step
        if old is None or problem.digits is not None or problem.tolerance is not None:
            return claim
        # At 2 decimals a small step rounds away, so the old values are judged at more.
        if (claim.values == claim.among(self.truth(old.name))).all():
            return Claim(part, stage, answer, None, at_least=USUAL_DIGITS)
        return claim

    def truth(self, name: str) -> Array:
        return self.once(_truth, name)

    def steps_to(self, name: str) -> Steps:
        return self.once(_steps_to, name)

    def budget(self, name: str) -> int:
        """How many passes to this stage there is time for."""
        return _IN_ALL // self.once(_numbers_in_a_pass, name)

    def rows(self, claim: Claim, ways: Ways, page: Page, hypotheses: tuple[Causes, ...]) -> Array:
        """The entries claimed, before their own rounding, as (mistakes, ways, entries)."""
        return self.all_rows([claim], ways, page, hypotheses)[0]

    def all_rows(
        self, claims: Sequence[Claim], ways: Ways, page: Page, hypotheses: tuple[Causes, ...]
    ) -> list[Array]:
        """The same for several claims, of which the last is worked from the others."""
        stages = self.passes([claim.stage.name for claim in claims], ways, page, hypotheses)
        return [claim.among(values) for claim, values in zip(claims, stages, strict=True)]

    def passes(
        self, names: Sequence[str], ways: Ways, page: Page, hypotheses: tuple[Causes, ...]
    ) -> list[Array]:
        """Each whole stage, with an axis of mistakes and one of ways in front."""
        arguments = tuple(names), ways, page, hypotheses
        size = len(ways) * len(hypotheses) * sum(self.graph[name].size for name in names)
        return (
            self.once(_worked, *arguments) if size <= _LARGEST_KEPT else _worked(self, *arguments)
        )


def _truth(key: AnswerKey, name: str) -> Array:
    return floats(key.solution.checked(name))


def _steps_to(key: AnswerKey, name: str) -> Steps:
    stages = key.graph.leading_to(name)
    # A large layer's inputs are a program's, and stay as they are.
    inputs = [stage for stage in stages if stage.is_given and stage.axes and key.problem.is_exact]
    return Steps(
        tuple(stage.name for stage in stages if stage.is_rounded),
        tuple(stage.name for stage in inputs),
        tuple(dict.fromkeys(stage.roundable for stage in stages if stage.roundable)),
    )


def _numbers_in_a_pass(key: AnswerKey, name: str) -> int:
    """Every pass shares a large layer's weights."""
    stages = key.graph.leading_to(name)
    return sum(s.size for s in stages if key.problem.is_exact or not s.is_given or s.name == name)


def _worked(
    key: AnswerKey, names: tuple[str, ...], ways: Ways, page: Page, hypotheses: tuple[Causes, ...]
) -> list[Array]:
    passes = max(_AT_ONCE // key.once(_numbers_in_a_pass, names[-1]), 1)
    results = [np.empty((len(hypotheses), len(ways), *key.graph[name].shape)) for name in names]
    for across in _pieces(len(ways), passes):
        some = ways if passes >= len(ways) else Ways(ways.each[across])
        for down in _pieces(len(hypotheses), passes // len(some)):
            trial = Trial(key.graph, some, hypotheses[down], page)
            for name, result in zip(names, results, strict=True):
                result[down, across] = trial.unrounded(name)
    return results


def _pieces(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
