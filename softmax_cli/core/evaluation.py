"""A pass through a graph, and the solution: the pass that the user asked for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, calculating, is_decimal, leaders
from softmax_cli.maths.evaluator import Evaluator
from softmax_cli.maths.figures import round_array
from softmax_cli.maths.formula import Formula, entries_in
from softmax_cli.maths.variable import Index

USUAL_DIGITS = 3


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
        shape = values.shape[: values.ndim - len(stage.axes)] + stage.shape
        return values if values.shape == shape else np.broadcast_to(values, shape)

    def formula_of(self, stage: Stage) -> Formula:
        return stage.stable or stage.plain_formula

    def keep(self, stage: Stage, values: Array) -> Array:
        return values


class Method(NamedTuple):
    round_steps: bool = False
    gradients: bool = False
    # The stages that a flag asks for, such as the Jacobian.
    also: tuple[str, ...] = ()
    exact: bool = False


class Solution(Evaluation):
    """The right working of one problem. `stages` are those wanted, and each fits in a double."""

    def __init__(self, graph: Graph, method: Method, inputs: Mapping[str, Array] = {}) -> None:
        super().__init__(graph, inputs)
        self.problem, self.method = graph.problem.with_numbers(inputs), method
        self.digits = USUAL_DIGITS if self.problem.digits is None else self.problem.digits
        self.stages = self._wanted()
        for stage in self.stages:
            if stage.is_listed and not self._is_evaluated_by_entry(stage):
                self.checked(stage.name)

    def formula_of(self, stage: Stage) -> Formula:
        """On paper nothing is rearranged."""
        return stage.plain_formula if self.method.round_steps else super().formula_of(stage)

    @calculating()
    def evaluate(self, stage: Stage) -> Array:
        if stage.user_formula and not stage.is_given:
            self._refuse_if_undefined(stage)
            shown = {entry.variable.name for entry in entries_in(stage.forms[0])}
            if self.method.round_steps and "log_probabilities" in shown:
                # Its line has the logarithms as they were printed, so it goes on from those.
                printed = Evaluator(
                    lambda it: self.written(self.graph[it.name]), self.problem.is_decimal
                )
                values = printed.evaluate(stage.forms[0], stage.subscripts)
                return np.broadcast_to(values, stage.shape)
        return super().evaluate(stage)

    @calculating()
    def keep(self, stage: Stage, values: Array) -> Array:
        is_rounded = self.method.round_steps and stage.is_rounded
        return round_array(values, self.digits) if is_rounded else values

    @property
    def unasked(self) -> list[Stage]:
        """All that the tables have or, where the question says what it wants, what a flag adds."""

        def is_shown(stage: Stage) -> bool:
            is_added = self.method.gradients and stage.phase == "gradients"
            is_wanted = is_added or not self.problem.ask
            return is_wanted and stage.visibility in ("tables", "quiz", "question")

        return [stage for stage in self.stages if stage.name in self.method.also or is_shown(stage)]

    def checked(self, name: str) -> Array:
        stage, values = self.graph[name], self[name]
        if not stage.is_given:
            self._refuse_overflow(stage, values)
        return values

    def written(self, stage: Stage) -> Array:
        """On paper a logarithm is written down rounded, though the loss goes on from it in full."""
        return self._as_written(stage, self.checked(stage.name))

    def entry(self, stage: Stage, index: Index) -> Any:
        """A stage that is too large to build for a look at it is evaluated at this index alone."""
        if not self._is_evaluated_by_entry(stage) or stage.name in self._evaluated:
            values = np.asarray(self[stage.name][index])
        else:
            at = stage.at(index)
            with calculating():
                values = self.keep(stage, self.evaluator.evaluate(self.formula_of(stage), "", at))
            self._refuse_overflow(stage, values)
        return (self._as_written(stage, values) if stage.is_listed else values).item()

    def winners(self, row: int) -> list[int]:
        """The likeliest class or key, or all that tie for it."""
        with calculating():
            return np.flatnonzero(leaders(self[self.graph.scores.name][row])).tolist()

    def _as_written(self, stage: Stage, values: Array) -> Array:
        if not (self.method.round_steps and stage.is_unwritten):
            return values
        with calculating():
            return round_array(values, self.digits)

    def _is_evaluated_by_entry(self, stage: Stage) -> bool:
        is_large = stage.size > limits.EXACT_PRODUCTS and not stage.is_given
        return is_large and len(stage.axes) > 1 and not stage.axes[0].is_rows

    def _wanted(self) -> list[Stage]:
        asked = {*self.method.also, *self.problem.let, *(part.stage for part in self.problem.ask)}
        phases = {"probabilities", "loss", "update"}
        phases.update(stage.phase for stage in self.graph if stage.name in asked)
        if self.method.gradients or any(stage.phase == "update" for stage in self.graph):
            phases.add("gradients")
        return [
            stage
            for stage in self.graph
            if stage.phase in phases and (stage.visibility != "on request" or stage.name in asked)
        ]

    def _refuse_if_undefined(self, stage: Stage) -> None:
        from softmax_cli.maths.evaluator import fault_in

        if fault := fault_in(stage.plain_formula, self.evaluator):
            whose = "its derivative" if self.graph.is_from_an_own_loss(stage) else "it"
            raise InputError(f"let {stage.user_formula}: with these numbers, {whose} {fault}.")

    def _refuse_overflow(self, stage: Stage, values: Array) -> None:
        """Only a mask accounts for an infinity."""
        doubles = np.asarray(values, np.float64)
        if stage.refuse:
            stage.refuse(doubles)
        if np.isfinite(doubles).all():
            return
        is_true_infinity = np.isinf(doubles) & (not is_decimal(values) or values == doubles)
        if not (np.isfinite(doubles) | (is_true_infinity & self.problem.has_mask)).all():
            raise too_large(stage.name)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: a result is too large for a double (beyond ±1.8e308). "
        "Check the exponents of the numbers that go into it."
    )
