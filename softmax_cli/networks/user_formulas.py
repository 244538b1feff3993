"""Each of a person's formulas joins the graph as soon as all that it names is there."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from softmax_cli.core.definition import Constant, Definition, Operation, Reference, references_in
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording, given
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, decimals, floats
from softmax_cli.maths.derivative import TooLarge
from softmax_cli.maths.formula import Entry, Formula, entries_in, with_parts
from softmax_cli.maths.variable import symbol_for
from softmax_cli.networks import formula_names
from softmax_cli.networks.lowering import (
    BY_SAMPLE,
    TARGET,
    Lowering,
    StageMaker,
    with_log_probabilities,
)
from softmax_cli.networks.needs import PHASE_OF
from softmax_cli.networks.own_loss import own_loss_backward, own_loss_ignored, refuse_unfit_loss
from softmax_cli.ops.constant_factors import factors_omitted
from softmax_cli.ops.logarithm import UNITS
from softmax_cli.ops.loss import what_y_is
from softmax_cli.text import counted

# Where a mask puts -inf.
_MASKED = ("b2", "logits", "scaled", "log_probabilities", "new_b2", "new_logits")
_MASKED_IN_ATTENTION = ("scores", "mask", "masked")


class OwnStages:
    def __init__(self, net: Graph) -> None:
        self._net, self._steps = net, StageMaker(net)
        self._waiting = dict(net.problem.let)
        self._masked = set(_MASKED + _MASKED_IN_ATTENTION if net.problem.has_mask else ())
        self._steps.unbounded |= self._masked
        for definition in self._waiting.values():
            for reference in references_in(definition.value):
                formula_names.refuse_unknown(net, definition, reference)

    def add_those_ready(self) -> None:
        for name, definition in list(self._waiting.items()):
            is_too_early = name == "loss" and self._net.phase == "probabilities"
            if not (is_too_early or self._missing_in(definition)):
                self._net.add(self._stage(self._waiting.pop(name)))
        if self._net.phase == "loss" and "loss" in self._waiting:
            definition, reference = self._first_missing(self._waiting["loss"])
            if PHASE_OF.get(reference.name) in ("gradients", "update"):
                fault = f"{reference.name} is worked from the loss, so the loss cannot use it."
                raise definition.error(fault, reference.column)
            raise formula_names.lacking(self._net, definition, reference)

    def finish(self) -> None:
        """Add the last, and refuse any that names what the problem lacks."""
        self.add_those_ready()
        if "loss" in self._waiting:
            raise self._waiting["loss"].error("attention has no loss. Choose another name.")
        for definition in self._waiting.values():
            raise formula_names.lacking(self._net, *self._first_missing(definition))

    def backward(self) -> Stage | None:
        """The gradient of the logits. None where it is just the cross-entropy's."""
        try:
            return own_loss_backward(self._steps)
        except TooLarge:
            fault = "its derivative grows too long to show. Give parts of it names of their own."
            raise self._net.problem.let["loss"].error(fault) from None

    def loss_again(self, renewed: Mapping[str, Stage]) -> None:
        """After the step. `renewed` has, by its old name, each stage that is evaluated again."""
        net, new, needed = self._net, dict(renewed), {"loss"}

        def anew(formula: Formula) -> Formula:
            if isinstance(formula, Entry) and formula.variable.name in new:
                return new[formula.variable.name][formula.subscripts]
            return with_parts(formula, anew)

        for stage in reversed(net.leading_to("loss")):
            if stage.name in needed and stage.name not in new:
                needed.update(stage.needs)
        for stage in net.leading_to("loss"):
            if stage.formula and stage.name in needed - new.keys() and new.keys() & stage.needs:
                wording = stage.wording._replace(forms=[*map(anew, stage.forms)], heading=None)
                formula = anew(stage.formula)
                again = replace(stage, formula=formula, wording=wording, marking=Marking())
                new[stage.name] = net.add(again)

    def _missing_in(self, definition: Definition) -> Reference | None:
        for reference in references_in(definition.value):
            if not formula_names.value_named(self._net, reference.name):
                return reference
            if (reference.typed_index or "").strip() == TARGET and TARGET not in self._net:
                return reference._replace(name=TARGET)
        return None

    def _first_missing(self, definition: Definition) -> tuple[Definition, Reference]:
        """In it, or in the earlier formula that it waits for."""
        reference = self._missing_in(definition)
        assert reference
        earlier = self._waiting.get(reference.name)
        return self._first_missing(earlier) if earlier else (definition, reference)

    def _stage(self, definition: Definition) -> Stage:
        net, name, value = self._net, definition.name, definition.value
        if not isinstance(value, Constant | Reference | Operation):
            return self._given(definition, value)
        formula = Lowering(net, definition, self._steps.is_unbounded).of(value)
        self._steps.written[name], written = formula, with_log_probabilities(net, formula)
        used = {entry.variable.name for entry in entries_in(written)}
        if self._steps.is_unbounded(written):
            self._steps.unbounded.add(name)
        if keeps_a_mask := "j" in formula.axes and bool(used & self._masked):
            self._masked.add(name)
        uses_y = any(each.name in ("y", "targets", TARGET) for each in references_in(value))
        topic = Topic(name, where=what_y_is(net[TARGET]) if uses_y else "")
        wording = Wording(symbol_for(name), f"the value of {name}", topic)
        marking = Marking(partial(factors_omitted, net))
        if name == "loss":
            refuse_unfit_loss(net, definition, formula)
            wording = Wording(symbol_for("L"), "the loss", topic._replace(title="Loss"))
            marking = Marking(partial(_loss_mistakes, net), unit=UNITS[net.problem.log_base])
        stage = self._steps.stage(name, formula, wording, name)
        refuse = partial(_refuse_unless_finite, name, keeps_a_mask)
        return replace(stage, marking=marking, refuse=refuse)

    def _given(self, definition: Definition, values: Array) -> Stage:
        name, (samples, classes) = definition.name, self._net.result.axes
        if name == "loss":
            refuse_unfit_loss(self._net, definition, None)
        axes = [samples] if definition.is_by_sample else [samples, classes][2 - values.ndim :]
        if values.shape != tuple(axis.size for axis in axes):
            wanted = " and ".join(counted(axis.size, axis.noun) for axis in axes)
            has = " × ".join([*map(str, values.shape[:-1]), counted(values.shape[-1], "number")])
            fix = BY_SAMPLE.format(name=name) if values.shape == (samples.size,) else ""
            raise definition.error(f"it has {has}, and needs one for each of {wanted}.{fix}")
        noun = "one for each sample" if definition.is_by_sample else "list" if axes else "constant"
        values = decimals(values) if self._net.problem.is_decimal else np.asarray(floats(values))
        wording = Wording(symbol_for(name), noun)
        stage = given(name, values, *axes, wording=wording, visibility="json")
        return replace(stage, user_formula=name)


def _loss_mistakes(net: Graph, loss: Stage) -> Iterator[Mistake]:
    done, instead = "the sign of the loss is flipped", "Check each minus in its formula."
    yield Mistake("loss_sign", -loss[loss.subscripts], done, instead)
    yield from own_loss_ignored(net, loss)
    yield from factors_omitted(net, loss)


def _refuse_unless_finite(name: str, keeps_a_mask: bool, values: Array) -> None:
    if not (np.isfinite(values) | (np.isneginf(values) & keeps_a_mask)).all():
        raise InputError(
            f"let {name}: with these numbers, it is infinite or too large for a double (±1.8e308)."
        )
