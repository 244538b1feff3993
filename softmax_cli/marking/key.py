"""The answer key: one problem's true stages, and its passes along the routes."""

from functools import cached_property

import numpy as np

from softmax_cli.core.arithmetic import Array, floats
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import Method, Solution
from softmax_cli.core.steps import lacking
from softmax_cli.core.working import Steps
from softmax_cli.errors import InputError
from softmax_cli.marking.routes import Passes, Routes, common_routes, every_route

# How many numbers one stage may come to, over all the routes and variants that are tried.
BUDGET = 1_000_000
_SHARE_FOR_EACH_MISTAKE = 50


class Key:
    """What is worked here is kept, so that a whole class is marked for little more than one."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.in_floats = problem.in_floats()
        self.shifted = Solution(problem, Method())
        self._truths: dict[tuple[str, bool], Array] = {}
        self._honest: dict[int, Passes] = {}

    @cached_property
    def unshifted(self) -> Solution | None:
        """None where the exponentials would not fit in a double."""
        try:
            return Solution(self.problem, Method(shift=False))
        except InputError:
            return None

    def solution(self, shift: bool) -> Solution:
        return self.shifted if shift else self.unshifted or self.shifted

    def truth(self, stage: str, shift: bool = True) -> Array:
        if (stage, shift) not in self._truths:
            self._truths[stage, shift] = floats(self.solution(shift)[stage])
        return self._truths[stage, shift]

    def size(self, stage: str) -> int:
        """The largest array that one pass builds on its way to this stage."""
        layer = self.problem.layer
        if layer and (layer.is_small or stage == "grad_W2"):
            return layer.weights.size
        return max(self.problem.classes, len(self.problem.inputs))

    def honest(self, stage: str) -> Passes:
        """Right work, along every route that there is room for."""
        most = BUDGET // self.size(stage)
        if most not in self._honest:
            early = [s for s in ("products", "logits", "scaled") if not lacking(self.problem, s)]
            figures = np.concatenate([self.truth(s).ravel() for s in early])
            self._honest[most] = self.passes(every_route(self.problem, most, figures), {})
        return self._honest[most]

    def common_routes(self, stage: str) -> Routes:
        return common_routes(BUDGET // _SHARE_FOR_EACH_MISTAKE // self.size(stage))

    def passes(self, routes: Routes, swapped: Steps) -> Passes:
        layer = self.problem.layer
        if layer and not layer.is_small:
            swapped = {"dot_products": lambda _: self.truth("dot_products"), **swapped}
        return Passes(self.in_floats, routes, swapped)
