"""A person's answers, each in the shape of its stage and with the digits that were typed."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from softmax_cli.core.arithmetic import Array, is_exact
from softmax_cli.core.problem import Answer, Layer, Problem
from softmax_cli.core.steps import MATRICES, SINGLE_NUMBERS, STAGES, lacking
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.arrays import read_array, unsettled
from softmax_cli.reading.classes import Classes
from softmax_cli.reading.nested import as_rows, as_vector, one_for_each_class, place_of, shape_of
from softmax_cli.reading.text.json_text import by_known_name, parse_json
from softmax_cli.text import counted

STAGE_SPELLINGS = {stage: stage for stage in STAGES} | {"z": "logits", "p": "probabilities"}
# The JSON of explain is a valid file of answers, and it has these keys too.
_OTHER_KEYS = ("label", "labels", "layout")

_HOW_TO_GET = {
    "a layer": "Give hidden and W2 in place of the logits",
    "a smaller layer": "Start from dot_products",
    "a temperature": "Add one, as in --temperature 2",
    "a target": "Add one, as in --target 0",
}


def named_answers(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return by_known_name(pairs, STAGE_SPELLINGS, "stage", also=_OTHER_KEYS)


def answers_in(document: Any) -> dict[str, Any]:
    if not isinstance(document, Mapping):
        raise InputError('give an object of stage names, as in {"probabilities": [0.7, 0.3]}.')
    return named_answers(document.items())


def answers_in_file(path: str) -> dict[str, Any]:
    with about(files.name_of(path)):
        return answers_in(parse_json(files.read_text(path)))


def require_stage(problem: Problem, stage: str) -> None:
    if need := lacking(problem, stage):
        raise InputError(f"{stage}: this stage needs {need}. {_HOW_TO_GET[need]}.")


class AnswerReader:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def read_all(self, named: Mapping[str, Any]) -> dict[str, Answer]:
        answers = {stage: self.read(stage, named[stage]) for stage in STAGES if stage in named}
        if "label" in named:
            answers["prediction"] = self._labelled(named["label"], named.get("prediction"))
        if not answers:
            raise InputError('there is no answer to mark. Add one, as in --answer "0.7 0.2 0.1".')
        return answers

    def read(self, stage: str, value: Any) -> Answer:
        require_stage(self._problem, stage)
        with about(stage):
            if stage == "prediction":
                return self._prediction(value)
            fitting, errors = [], []
            for reading in read_array(value, matrix=stage in MATRICES):
                try:
                    fitting.append((self._shaped(stage, _typed(reading.array)), reading.doubt))
                except InputError as error:
                    errors.append(error)
            if len(fitting) != 1:
                raise unsettled(fitting[0][1]) if fitting else errors[-1]
            return fitting[0][0]

    @cached_property
    def _classes(self) -> Classes:
        return Classes(self._problem.classes, self._problem.labels)

    def _labelled(self, label: Any, index: Any) -> Answer:
        """A label settles the prediction, since an index may have been counted either way."""
        labels = self._problem.labels
        if not labels and index is not None:
            return self.read("prediction", index)
        # A vocabulary may have the same label twice.
        if labels and str(index).isdecimal() and labels[int(index) : int(index) + 1] == (label,):
            return Answer(np.array([int(index)]))
        with about("label"):
            return self._prediction(label)

    def _prediction(self, value: Any) -> Answer:
        named = self._classes.index_or_vector(value)
        if isinstance(named, int):
            return Answer(np.array([named]))
        if np.count_nonzero(named) != 1 or named.sum() != 1:
            raise InputError("name one class: a label, an index or a one-hot vector.")
        return Answer(np.flatnonzero(named))

    def _shaped(self, stage: str, array: Array) -> Answer:
        layer = self._problem.layer
        if layer and stage in MATRICES:
            return _matrix(layer, array, may_turn=stage == "grad_W2")
        vector = as_vector(array)
        if stage in SINGLE_NUMBERS:
            if len(vector) != 1:
                raise InputError(f"it has {len(vector):,} numbers. Give one, with a decimal point.")
        elif layer and stage == "grad_hidden":
            if len(vector) != len(layer.weights):
                raise InputError(
                    f"it has {counted(len(vector), 'number')} for "
                    f"{counted(len(layer.weights), 'activation')}. Give one for each."
                )
        else:
            one_for_each_class(vector, self._problem.classes)
        return Answer(vector)


def _matrix(layer: Layer, array: Array, *, may_turn: bool) -> Answer:
    rows, wanted = as_rows(array), layer.laid_out(layer.weights)
    if rows.shape == wanted.shape or (1 in rows.shape and rows.size == wanted.size):
        return Answer(layer.laid_out(rows.reshape(wanted.shape)))
    if may_turn and rows.T.shape == wanted.shape:
        return Answer(layer.laid_out(rows.T), turned=True)
    raise InputError(f"it is {shape_of(rows)}. Lay it out as W2 is: {shape_of(wanted)}.")


def _typed(array: Array) -> Array:
    """A stored number claims the digits that it prints with."""
    if is_exact(array):
        return array
    if np.isnan(array).any():
        raise InputError(f"{place_of(tuple(np.argwhere(np.isnan(array))[0]))} is NaN.")
    return np.array([Decimal(text) for text in array.astype(str).flat]).reshape(array.shape)
