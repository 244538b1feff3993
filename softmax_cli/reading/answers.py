"""A person's answers, each in the shape of its stage and with the digits that were typed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError, about, given_twice
from softmax_cli.reading import files
from softmax_cli.reading.arrays import Wanted, as_typed, read_array
from softmax_cli.reading.classes import Classes
from softmax_cli.reading.names import KnownNames
from softmax_cli.reading.nested import shape_of
from softmax_cli.reading.parts import read_part, stage_named
from softmax_cli.reading.readings import Names, Reading, settle_one
from softmax_cli.reading.text.json_text import parse_json
from softmax_cli.reading.text.named import named_values
from softmax_cli.reading.text.prose import meanings
from softmax_cli.text import counted, folded

Pairs: TypeAlias = Iterable[tuple[str, Any]]

# The JSON of explain is a valid file of answers, and it has these keys too.
_NOT_ANSWERS = ("labels", "layout")
_BETWEEN_NAMES = re.compile(r"\s*[][(),;/|]\s*(?:and )?| and ")
_NAME_FIRST = re.compile(r"\s*([^\W\d][\w/∂ -]*?(?:\[[^][]*\]|\([^()]*\))*)\s*([=:≈])(.*)", re.S)


def answers_in(document: Any) -> Pairs:
    if not isinstance(document, Mapping):
        raise InputError('give an object of stage names, as in {"probabilities": [0.7, 0.3]}.')
    return [(str(name), value) for name, value in document.items()]


def answers_in_file(path: str) -> Pairs:
    with about(files.name_of(path)):
        return answers_in(parse_json(files.read_text(path)))


class AnswerReader:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._problem = plan, plan.problem
        self.unnamed = "filtered" if "filtered" in plan else "probabilities"

    def split(self, text: str) -> Pairs:
        """Typed text as names and values: "p=0.7 0.3", "P(cat)=0.7, P(dog)=0.3" or "0.7 0.3"."""
        pairs, first = named_values(text), _NAME_FIRST.fullmatch(text)
        names = [name for name, _ in pairs]
        if first and first[1] not in names[:1]:
            # A word before an = is meant as a stage, even if it is not one.
            is_word = first[2] == "=" and first[1][-1] not in ")]"
            if stage_named(first[1]) or is_word:
                return [(first[1], files.text_or_path(first[3]))]
        if names and all(map(stage_named, names)) and not self._are_labels(names):
            return pairs
        if first and stage_named(first[1]) and not self._are_labels(names):
            return [(first[1], first[3])]
        return [(self.unnamed, files.text_or_path(text))]

    def named(self, answers: Any) -> Pairs:
        """From Python: a mapping of stages, or the probabilities alone."""
        if isinstance(answers, Mapping) and not self._are_labels([*map(str, answers)]):
            return answers_in(answers)
        return [(self.unnamed, answers)]

    def _are_labels(self, names: list[str]) -> bool:
        return sorted(names) == sorted(self._problem.classes.names or [""])

    def read_all(self, *layers: Pairs) -> dict[Part, Answer]:
        """A later layer of answers replaces what an earlier one has for the same part."""
        answers: dict[Part, Answer] = {}
        for pairs in layers:
            answers |= self._read_layer(pairs)
        if not answers:
            raise InputError('there is no answer to mark. Add one, as in --answer "0.7 0.2 0.1".')
        return self._joined(answers)

    def _read_layer(self, pairs: Pairs) -> dict[Part, Answer]:
        values: dict[Part, Any] = {}
        label = None
        for name, value in pairs:
            if folded(name) == "label":
                label = value
            elif folded(name) not in _NOT_ANSWERS:
                part = read_part(name, self._plan)
                if part in values:
                    raise given_twice(part.name, name)
                values[part] = value
        prediction = Part("prediction", "prediction")
        if label is not None and not self._agree(label, values.get(prediction)):
            values[prediction] = label
        return {part: self.read(part, value) for part, value in values.items()}

    def _agree(self, label: Any, index: Any) -> bool:
        """A label settles the prediction, unless it only names the index that is given too.

        That index is then needed, since a vocabulary may have the same label twice.
        """
        labels = self._problem.classes.names
        if index is None or not labels:
            return index is not None
        is_named = str(index).isdecimal() and labels[int(index) : int(index) + 1] == (label,)
        return is_named and labels.count(label) > 1

    def _joined(self, answers: dict[Part, Answer]) -> dict[Part, Answer]:
        wholes, entries = self._plan.wholes(answers), defaultdict(list)
        for part in self._plan.in_order(answers):
            entries[wholes[part]].append(answers[part])
        return {part: self.joined(part, each) for part, each in entries.items()}

    def joined(self, part: Part, entries: list[Answer]) -> Answer:
        """A whole stage from each of its entries, in the order in which they are worked."""
        if len(entries) == 1:
            return entries[0]
        values = np.array([entry.values.item() for entry in entries])
        return Answer(values.reshape(self._plan[part.stage].shape))

    def read(self, part: Part, value: Any) -> Answer:
        """Text is tried as it stands, then less its working, its words and its decimal commas."""
        errors, heading = [], self._classes_heading(value)
        with about(part.name):
            for meant in meanings(value) if isinstance(value, str) else [value]:
                try:
                    return self._read(part, meant, heading)
                except InputError as error:
                    errors.append(error)
            raise errors[1] if errors[1:] and "not a number" in str(errors[0]) else errors[0]

    def _classes_heading(self, value: Any) -> Names:
        """All the classes, in the order that "(dog, cat) = (0.3, 0.7)" gives them."""
        labels = self._problem.classes.names or ()
        heading = re.match(r"([^=≈:\d]*)[=≈:]", value) if isinstance(value, str) else None
        words = _BETWEEN_NAMES.split(heading[1].strip().casefold()) if heading else []
        known = {label.casefold() for label in labels[: len(words)]}
        names = tuple(word for word in words if word in known)
        return names if len(names) == len(labels) else ()

    def _read(self, part: Part, value: Any, heading: Names) -> Answer:
        stage = self._plan[part.stage]
        is_one = part.place is not None or stage.size == 1
        if stage.is_a("prediction"):
            classes = Classes(self._problem.classes.size, KnownNames(self._problem.names))
            if is_one:
                return Answer(np.array([[classes.index(value)]]))
            rows = classes.for_each_sample(value, stage.size, by_column=self._problem.by_column)
            return Answer(np.array([[classes.index(row)] for row in rows]))
        wanted = Wanted(matrix=not is_one and len(stage.in_view(stage.shape)) > 1, as_typed=True)
        shaped = _one_number if is_one else lambda reading: self._shaped(stage, reading)
        readings = read_array(value, wanted)
        if heading and stage.in_view(stage.axes)[-1].noun == "class":
            readings = [reading.headed(heading) for reading in readings]
        return settle_one(readings, shaped)

    def _shaped(self, stage: Stage, reading: Reading) -> Answer:
        axes, shape = stage.in_view(stage.axes), stage.in_view(stage.shape)
        reading, turned = reading._replace(names_are_unsure=True), False
        known = KnownNames(self._problem.names)
        if len(axes) > 2:
            if reading.array.shape != shape:
                raise InputError(f"give a matrix for each sample: {'×'.join(map(str, shape))}.")
            values = reading.array
        elif 1 in shape or len(axes) == 1:
            axis = max(axes, key=lambda axis: axis.size)
            noun = "activation" if axis.noun == "unit" else axis.noun
            values = known.line_up(reading.one_for_each(axis.size, noun), "", axis.noun)
        else:
            rows, nouns = reading.as_rows(), (axes[0].noun, axes[1].noun)
            if 1 in rows.array.shape and rows.array.size == stage.size:
                rows = Reading(rows.array.reshape(shape))
            is_crossed = rows.array.shape != shape or known.are_crossed(rows, *nouns)
            turned = is_crossed and stage.is_a("weight_gradient") and shape[0] != shape[1]
            if is_crossed and not (turned and rows.array.T.shape == shape):
                raise InputError(
                    f"it is {shape_of(rows.array)}. Give a row for each {nouns[0]} and a column "
                    f"for each {nouns[1]}: {shape[0]}×{shape[1]}."
                )
            values = known.line_up(rows.turned(turned), *nouns)
        return Answer(stage.taken_in(as_typed(values)), turned, reading.stored_as)


def _one_number(reading: Reading) -> Answer:
    if reading.array.size != 1:
        raise InputError(f"it has {counted(reading.array.size, 'number')}. Give one.")
    return Answer(as_typed(reading.array.reshape(1, 1)), stored_as=reading.stored_as)
