"""One pass through a graph, with each stage worked when it is first asked for."""

from collections.abc import Mapping

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.evaluation import Evaluator
from softmax_cli.maths.formula import Formula


class Working:
    """`working["logits"]` is that stage's value.

    A subclass changes `work` to work a stage another way, and `keep` to say what is written down
    and carried on. It must be `calculating` meanwhile.
    """

    def __init__(self, graph: Graph, inputs: Mapping[str, Array] = {}) -> None:
        """`inputs` are other numbers for some of the graph's own."""
        self.graph, self.problem = graph, graph.problem
        self._worked = {name: each.reshape(graph[name].shape) for name, each in inputs.items()}
        self._kept: dict[str, Array] = {}

    @property
    def evaluator(self) -> Evaluator:
        return Evaluator(lambda variable: self[variable.name], self.problem.is_exact)

    def __getitem__(self, name: str) -> Array:
        if name not in self._kept:
            self._kept[name] = self.keep(self.graph[name], self.unrounded(name))
        return self._kept[name]

    def unrounded(self, name: str) -> Array:
        """The stage as it follows from the figures kept so far, before its own rounding."""
        if name not in self._worked:
            self._worked[name] = self.work(self.graph[name])
        return self._worked[name]

    def work(self, stage: Stage) -> Array:
        if stage.given is not None:
            return stage.given
        if stage.written_as:
            # In order, since a long chain of formulas would be too deep to recurse along.
            for earlier in self.graph.leading_to(stage.name)[:-1]:
                if earlier.written_as:
                    self[earlier.name]
        values = self.evaluator.work(self.formula_of(stage), stage.letters)
        return np.broadcast_to(values, values.shape[: values.ndim - len(stage.axes)] + stage.shape)

    def formula_of(self, stage: Stage) -> Formula:
        return stage.stable or stage.in_full

    def keep(self, stage: Stage, values: Array) -> Array:
        return values
