"""The answer key, and an answer in its setting: the key and the figures shown before it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from softmax_cli.core.evaluation import USUAL_DIGITS, Method, Solution
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Answer, Part, Problem
from softmax_cli.errors import InputError
from softmax_cli.marking import habits
from softmax_cli.marking.causes import Causes
from softmax_cli.marking.habits import Habits, Steps
from softmax_cli.marking.response import Response
from softmax_cli.marking.simulation import MAX_SHIFT, NO_SHIFT, Amount, ShownWork, Simulation
from softmax_cli.maths.arithmetic import Array, decimals, floats
from softmax_cli.networks import solve

T = TypeVar("T")
Kept: TypeAlias = dict[Hashable, Any]
# How many numbers one simulation may hold. A larger one is evaluated in pieces.
_AT_ONCE = 1_000_000
# How many all those pieces may come to, which is a few seconds' work.
_IN_ALL = 100 * _AT_ONCE
# Frameworks block a score with -1e4, -1e9 or their least float, and people copy them.
_BLOCKED = -10_000
# A class's papers are much alike, so this many results are kept, if they are of this size or less.
_MOST_KEPT, _LARGEST_KEPT = 1024, 30_000


class AnswerKey:
    def __init__(self, problem: Problem) -> None:
        # Any shift is right, so answers are marked on the route that has every stage.
        self.solution = solve(problem.with_the_shift())
        self.problem, self.graph = problem, self.solution.graph
        self.as_set = self.solution if problem.shifts else solve(problem)
        self.inputs = {stage.name: stage.in_floats for stage in self.graph if stage.is_given}
        self._kept: Kept = {}
        self._kept_for_the_graph: Kept = {}

    @property
    def usual_shift(self) -> Amount:
        return MAX_SHIFT if self.problem.shifts else NO_SHIFT

    @cached_property
    def unshifted(self) -> Solution:
        """The working without the max shift, unless the exponentials would not fit in a double."""
        try:
            return solve(replace(self.problem, ask={}, no_shift=True))
        except InputError:
            return self.solution

    def of_the_graph(self, find: Callable[..., T], *arguments: Hashable) -> T:
        """`find(graph, *arguments)`. No number changes it, so it is kept for the whole class."""
        return _once(self._kept_for_the_graph, find, self.graph, *arguments)

    def response(self, part: Part, answer: Answer) -> Response:
        """The figures as this problem judges them."""
        problem, stage = self.problem, self.graph[part.stage]
        response = Response(part, stage, answer, problem.digits)
        if (is_low := response.values <= _BLOCKED).any():
            truth = response.among(self.truth(stage.name))
            is_masked = np.isneginf(truth) | ("mask" in self.graph.sources(stage.name))
            is_blocked = is_low & is_masked & (truth <= _BLOCKED)
            values = np.where(is_blocked, decimals(truth), answer.values.ravel())
            answer = answer._replace(values=values.reshape(answer.values.shape))
            response = Response(part, stage, answer, problem.digits)
        old = stage.marking.before_the_step
        if old is None or problem.digits is not None or problem.tolerance is not None:
            return response
        # At 2 decimals a small step rounds away, so the old values are judged at more.
        if (response.values == response.among(self.truth(old.name))).all():
            return Response(part, stage, answer, None, at_least=USUAL_DIGITS)
        return response

    def truth(self, name: str) -> Array:
        return _once(self._kept, _truth, self, name)

    def steps_to(self, name: str) -> Steps:
        return self.of_the_graph(_steps_to, name)

    def budget(self, name: str) -> int:
        """How many passes to this stage there is time for."""
        return _IN_ALL // self.of_the_graph(_numbers_in_a_pass, name)

    def rows(
        self,
        response: Response,
        habits: Habits,
        shown_work: ShownWork,
        suspects: tuple[Causes, ...],
    ) -> Array:
        """The entries answered, before their own rounding, as (mistakes, habits, entries)."""
        return self.all_rows([response], habits, shown_work, suspects)[0]

    def all_rows(
        self,
        responses: Sequence[Response],
        habits: Habits,
        shown_work: ShownWork,
        suspects: tuple[Causes, ...],
    ) -> list[Array]:
        """The same for several responses, of which the last is computed from the others."""
        names = [response.stage.name for response in responses]
        stages = self.passes(names, habits, shown_work, suspects)
        return [response.among(values) for response, values in zip(responses, stages, strict=True)]

    def passes(
        self,
        names: Sequence[str],
        habits: Habits,
        shown_work: ShownWork,
        suspects: tuple[Causes, ...],
    ) -> list[Array]:
        """Each whole stage, with an axis of mistakes and one of habits in front."""
        arguments = tuple(names), habits, shown_work, suspects
        size = len(habits) * len(suspects) * sum(self.graph[name].size for name in names)
        return _once(self._kept if size <= _LARGEST_KEPT else {}, _evaluated, self, *arguments)


class OwnKey(AnswerKey):
    """For a student's own numbers, on the graphs of the written problem."""

    def __init__(self, written: AnswerKey, own: Mapping[str, Array]) -> None:
        self._written, self._own = written, own
        self.solution = Solution(written.graph, Method(), own)
        self.problem, self.graph = written.problem.with_numbers(own), written.graph
        self.as_set = (
            self.solution if self.problem.shifts else Solution(written.as_set.graph, Method(), own)
        )
        self.inputs = written.inputs | {name: floats(self.solution[name]) for name in own}
        self._kept, self._kept_for_the_graph = {}, written._kept_for_the_graph

    @cached_property
    def unshifted(self) -> Solution:
        try:
            return Solution(self._written.unshifted.graph, Method(), self._own)
        except InputError:
            return self.solution


def _once(kept: Kept, find: Callable[..., T], owner: object, *arguments: Hashable) -> T:
    """`find(owner, *arguments)`, which is `kept` for the next time."""
    call = (find, *arguments)
    if call not in kept:
        if len(kept) >= _MOST_KEPT:
            del kept[next(iter(kept))]
        kept[call] = find(owner, *arguments)
    result: T = kept[call]
    return result


def _truth(key: AnswerKey, name: str) -> Array:
    return floats(key.solution.checked(name))


def _steps_to(graph: Graph, name: str) -> Steps:
    stages = graph.leading_to(name)
    # A large layer's inputs are a program's, and stay as they are.
    inputs = [stage for stage in stages if stage.is_given and stage.axes]
    return Steps(
        tuple(stage.name for stage in stages if stage.is_rounded),
        tuple(stage.name for stage in inputs if graph.problem.is_decimal),
        tuple(dict.fromkeys(stage.roundable for stage in stages if stage.roundable)),
    )


def _numbers_in_a_pass(graph: Graph, name: str) -> int:
    """Every pass shares a large layer's weights."""
    stages, is_small = graph.leading_to(name), graph.problem.is_decimal
    return sum(each.size for each in stages if is_small or not each.is_given or each.name == name)


def _evaluated(
    key: AnswerKey,
    names: tuple[str, ...],
    habits: Habits,
    shown_work: ShownWork,
    suspects: tuple[Causes, ...],
) -> list[Array]:
    passes = max(_AT_ONCE // key.of_the_graph(_numbers_in_a_pass, names[-1]), 1)
    results = [np.empty((len(suspects), len(habits), *key.graph[name].shape)) for name in names]
    for across in _pieces(len(habits), passes):
        some = habits if passes >= len(habits) else Habits(habits.each[across])
        for down in _pieces(len(suspects), passes // len(some)):
            simulation = Simulation(key.graph, key.inputs, some, suspects[down], shown_work)
            for name, result in zip(names, results, strict=True):
                result[down, across] = simulation.unrounded(name)
    return results


def _pieces(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


class Submission(NamedTuple):
    key: AnswerKey
    response: Response
    # Of the figures that it is worked from: those that pass but are rounded, and the wrong ones.
    passing: tuple[Response, ...] = ()
    wrong: tuple[Response, ...] = ()
    # The shift of each response whose values depend on one.
    shifts: Mapping[Response, Amount] = {}
    # The mistakes that the person is taken to go on making.
    known: Causes = ()

    def shown_work(self, responses: Iterable[Response] = ()) -> ShownWork:
        """These figures and the wrong ones, less any with another shift than the latest."""
        responses = (*responses, *self.wrong)
        shifts = [
            shift
            for each, shift in self.shifts.items()
            if each is self.response or each in responses
        ]
        shift = shifts[-1] if shifts else None
        kept = tuple(each for each in responses if self.shifts.get(each, shift) == shift)
        return ShownWork(kept, shift, self.wrong)

    def rows(self, tried: habits.Habits, responses: Iterable[Response] = ()) -> Array:
        """A row for each habit, going on from these figures."""
        (rows,) = self.key.rows(self.response, tried, self.shown_work(responses), (self.known,))
        return np.asarray(rows)

    def truth(self) -> Array:
        """The true values of the entries answered, with the person's own shift."""
        key, response = self.key, self.response
        if self.shifts.get(response, MAX_SHIFT) == MAX_SHIFT:
            return response.among(key.truth(response.stage.name))
        return np.asarray(self.as_if_right().rows(habits.PLAIN)[0])

    def with_figures(self, response: Response) -> "Submission":
        """The same answer, under the same shift, had these been typed."""
        shifts = {response if each == self.response else each: n for each, n in self.shifts.items()}
        return self._replace(response=response, shifts=shifts)

    def as_if_right(self) -> "Submission":
        return self._replace(wrong=(), known=())

    def float_error(self) -> Array:
        """What simulation in float64 is out by. It shows with logits such as 1e20 + 1."""
        error = self.truth() - self.as_if_right().rows(habits.PLAIN)[0]
        return np.asarray(np.nan_to_num(error, posinf=0, neginf=0))
