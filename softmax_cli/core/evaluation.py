"""One pass through a graph, with each stage evaluated when it is first asked for."""

from collections.abc import Mapping

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.evaluator import Evaluator
from softmax_cli.maths.formula import Formula


class Evaluation:
    """`evaluation["logits"]` is that stage's value.

    A subclass changes `evaluate` to get a stage another way, and `keep` to say what is written
    down and carried on. It must be `calculating` meanwhile.
    """

    def __init__(self, graph: Graph, inputs: Mapping[str, Array] = {}) -> None:
        """`inputs` are other numbers for some of the graph's own."""
        self.graph, self.problem = graph, graph.problem
        self._evaluated = {name: each.reshape(graph[name].shape) for name, each in inputs.items()}
        self._kept: dict[str, Array] = {}

    @property
    def evaluator(self) -> Evaluator:
        return Evaluator(lambda variable: self[variable.name], self.problem.is_decimal)

    def __getitem__(self, name: str) -> Array:
        if name not in self._kept:
            self._kept[name] = self.keep(self.graph[name], self.unrounded(name))
        return self._kept[name]

    def unrounded(self, name: str) -> Array:
        """The stage as it follows from the figures kept so far, before its own rounding."""
        if name not in self._evaluated:
            self._evaluated[name] = self.evaluate(self.graph[name])
        return self._evaluated[name]

    def evaluate(self, stage: Stage) -> Array:
        if stage.given is not None:
            return stage.given
        if stage.user_formula:
            # In order, since a long chain of formulas would be too deep to recurse along.
            for earlier in self.graph.leading_to(stage.name)[:-1]:
                if earlier.user_formula:
                    self[earlier.name]
        values = self.evaluator.evaluate(self.formula_of(stage), stage.subscripts)
        return np.broadcast_to(values, values.shape[: values.ndim - len(stage.axes)] + stage.shape)

    def formula_of(self, stage: Stage) -> Formula:
        return stage.stable or stage.plain_formula

    def keep(self, stage: Stage, values: Array) -> Array:
        return values
