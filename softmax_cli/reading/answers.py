"""A person's answers, each in the shape of its stage and with the digits that were typed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError, about, given_twice
from softmax_cli.maths.arithmetic import Array
from softmax_cli.ops.dense import TRANSPOSED
from softmax_cli.reading import prose
from softmax_cli.reading.arrays import ExpectedShape, printed_decimals, read_array, read_plain
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.classes import Classes
from softmax_cli.reading.number import read_expression
from softmax_cli.reading.papers import UNNAMED, Pairs
from softmax_cli.reading.parts import read_part
from softmax_cli.reading.prose import last_bracket, statements
from softmax_cli.reading.readings import Reading, resolve_one, shape_of
from softmax_cli.reading.scanner import (
    FILLERS,
    LITERAL,
    MAY_BE_A_SUM_WITH_E,
    NotANumber,
    two_readings_of_e,
    without_comments,
)
from softmax_cli.text import counted, folded, listed, quoted

# The JSON of explain is a valid file of answers, and it has these keys too.
_NOT_ANSWERS = ("labels", "layout")
_LETTER = re.compile(r"[^\W\d]")


class Remarked(NamedTuple):
    answer: str
    remarks: tuple[str, ...] = ()


def statements_for(text: str, part: Part, graph: Graph) -> Iterator[Remarked]:
    """All the text and then, of several chains, the one that names the part or has no name."""
    text, remarks = _less_its_bracket(text, part, graph)
    yield Remarked(text, remarks)
    chains = statements(text)
    own = [each for each in chains if not each.name or _may_name(each.name, part, graph)]
    if len(own) > 1:
        both = listed([quoted(each.text) for each in own], limit=3)
        raise InputError(f"{both} may each be the answer. Give one.")
    if own and len(chains) > 1:
        others = (each.text for each in chains if each is not own[0])
        yield Remarked(own[0].text, (*others, *remarks))


def _less_its_bracket(text: str, part: Part, graph: Graph) -> Remarked:
    """Less a last bracket with another value, another unit, or a class's probability."""
    stage, bracket = graph[part.stage], last_bracket(text)
    if bracket is None:
        return Remarked(text)
    unit = prose.unit_in(bracket.before) or stage.marking.unit
    is_a_remark = (
        (bracket.name and not _may_name(bracket.name, part, graph))
        or (unit and bracket.unit not in ("", unit))
        or (stage.argmax_of and part.size_in(stage) == 1 and bracket.is_a_share)
    )
    return Remarked(bracket.before, (bracket.inside,)) if is_a_remark else Remarked(text)


def _may_name(name: str, part: Part, graph: Graph) -> bool:
    """A word such as "answer" may name anything."""
    try:
        named = read_part(name, graph)
    except InputError:
        return name.lower() in FILLERS
    return named in (part, part.whole)


class _Candidate(NamedTuple):
    """One thing that a statement may mean."""

    statement: Remarked
    # The text of its numbers or, where each stands with a class, of each one.
    numbers: list[str]
    unit: str
    classes: list[int]
    is_by_class: bool = False


class AnswerReader:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._problem = graph, graph.problem
        self._unnamed = "filtered" if "filtered" in graph else graph.result.name
        self._columns = graph.result.axes[1]
        known = KnownNames({**graph.problem.names, "class": self._columns.names or ()})
        self._classes = Classes(self._columns.size, known, self._columns.count_from)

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
            spelling = "" if name in self._problem.let else folded(name)
            if spelling == "label":
                label = value
            elif spelling not in _NOT_ANSWERS:
                if name == UNNAMED:
                    name = self._unnamed
                    self._refuse_if_it_needs_a_name(value)
                part = read_part(name, self._graph)
                if part in values:
                    raise given_twice(part.name, name)
                values[part] = value
        prediction = Part("prediction", "prediction")
        if label is not None:
            values[prediction] = self._predicted(label, values.get(prediction))
        return {part: self.read(part, value) for part, value in values.items()}

    def _refuse_if_it_needs_a_name(self, value: Any) -> None:
        """Going by its shape alone, so that no right value is given away."""
        if self._fits(Part(self._unnamed, self._unnamed), value):
            return
        results, steps = self._graph.parts("question"), self._graph.parts("quiz")
        for parts in (self._problem.ask, results, steps):
            if names := [f'"{part.name}=…"' for part in parts if self._fits(part, value)]:
                noun = self._graph[self._unnamed].wording.noun
                raise InputError(
                    f"an answer with no name is {noun}, and this one "
                    f"has another shape. Put its name in front: {listed(names[:3], 'or')}."
                )

    def _fits(self, part: Part, value: Any) -> bool:
        try:
            self.read(part, value)
        except InputError:
            return False
        return True

    def _predicted(self, label: Any, position: Any) -> Any:
        """The JSON's label settles its prediction, which is a position from 0.

        That is needed only where a vocabulary has the same label twice.
        """
        labels, first = self._columns.names or (), self._columns.count_from
        if position is not None and not (labels or first):
            return position
        is_named = str(position).isdecimal() and labels[int(position) :][:1] == (label,)
        return int(position) + first if is_named and labels.count(label) > 1 else label

    def _joined(self, answers: dict[Part, Answer]) -> dict[Part, Answer]:
        wholes, entries = self._graph.wholes(answers), defaultdict(list)
        for part in self._graph.in_order(answers):
            entries[wholes[part]].append(answers[part])
        return {part: self.joined(part, each) for part, each in entries.items()}

    def joined(self, part: Part, entries: list[Answer]) -> Answer:
        """A whole stage from each of its entries, in the order in which they are worked."""
        if len(entries) == 1:
            return entries[0]
        values = np.concatenate([entry.values.ravel() for entry in entries])
        return Answer(values.reshape(self._graph[part.stage].shape), remarks=_remarks_in(entries))

    def read(self, part: Part, value: Any) -> Answer:
        """The first candidate that fits. Failing that, the last statement's most telling error."""
        with about(part.name):
            if type(value) is str and (found := MAY_BE_A_SUM_WITH_E.search(value)):
                raise two_readings_of_e(found[0])
            if not isinstance(value, str) or LITERAL.fullmatch(value):
                return self._read(part, value)
            errors: dict[Remarked, list[InputError]] = defaultdict(list)
            for candidate in self._candidates(part, without_comments(value).strip(" ")):
                try:
                    return self._read_candidate(part, candidate)
                except InputError as error:
                    errors[candidate.statement].append(error)
            *_, last = errors.values()
            raise next((error for error in last if not isinstance(error, NotANumber)), last[-1])

    def _candidates(self, part: Part, text: str) -> Iterator[_Candidate]:
        """As it stands, and then by its classes or less its words, working and decimal commas."""
        prose.refuse_denial(text, chain(*self._problem.names.values()))
        for statement in statements_for(text, part, self._graph):
            classes, pieces = self._classes_in(statement.answer, part)
            unit = prose.unit_in(pieces[-1] if classes else statement.answer)
            as_it_stands = _Candidate(statement, [statement.answer], unit, classes)
            yield as_it_stands
            if not classes:
                meanings = prose.meanings(statement.answer)
                yield from (as_it_stands._replace(numbers=[meant]) for meant in meanings)
            elif self._names_fit(part, classes, pieces):
                yield as_it_stands._replace(numbers=[*filter(None, pieces)], is_by_class=True)

    def _read_candidate(self, part: Part, candidate: _Candidate) -> Answer:
        statement, numbers, unit, classes, is_by_class = candidate
        stage = self._graph[part.stage]
        if part.index and part.is_entry and set(classes) - {part.index[-1]}:
            raise InputError("it names another class. Give only the number.")
        answer = (
            self._by_class(part, classes, numbers) if is_by_class else self._read(part, *numbers)
        )
        if stage.argmax_of and len(classes) == 1 and answer.values != classes:
            raise InputError("it names one class, and gives the number of another. Give one.")
        if unit and not stage.marking.unit:
            raise InputError(f"it is not measured in {unit}. Leave the unit out.")
        return answer._replace(unit=unit, remarks=answer.remarks + statement.remarks)

    def _classes_in(self, text: str, part: Part) -> tuple[list[int], list[str]]:
        """Only in an answer that has a number for each class, or is one."""
        stage, labels = self._graph[part.stage], self._columns.names or ()
        axes = part.axes_in(stage) if part.is_row else stage.in_view(stage.axes)
        is_by_class = axes == (self._columns,) or (stage.argmax_of and not axes)
        if not is_by_class or len(labels) > limits.SHOWN_CLASSES or not _LETTER.search(text):
            return [], [text]
        try:
            return prose.split_at_names(text, labels, self._classes.index)
        except InputError:
            return [], [text]

    def _names_fit(self, part: Part, classes: list[int], pieces: list[str]) -> bool:
        """Each name stands before its number, or each after it, or all stand together."""
        stage, count = self._graph[part.stage], sum(map(bool, pieces))
        if stage.argmax_of:
            return len(classes) == 1 and not count
        wanted = [index[-1] for index in part.indexes_in(stage)]
        if stage.marking.unsaid_zeros == "unnamed classes" and not part.is_entry:
            wanted = sorted(set(classes))
        are_together = count == 1 and bool(pieces[0] or pieces[-1])
        are_paired = count == len(classes) and not (pieces[0] and pieces[-1])
        return sorted(classes) == wanted and (are_together or are_paired)

    def _by_class(self, part: Part, classes: list[int], numbers: list[str]) -> Answer:
        stage = self._graph[part.stage]
        if stage.argmax_of:
            return Answer(np.array([classes]))
        if len(numbers) > 1:
            entry = part._replace(index=part.first_index_in(stage), is_row=False)
            each = [self.read(entry, number) for number in numbers]
        elif len(classes) < part.size_in(stage):
            each = [Answer(read_plain(numbers[0]))]
        else:
            each = [self.read(part, numbers[0])]
        values = np.concatenate([answer.values.ravel() for answer in each])
        if len(values) != len(classes):
            raise InputError("give one number for each class that it names.")
        placed = values if part.is_entry else self._in_their_places(values[None], classes)
        return Answer(placed, remarks=_remarks_in(each))

    def _in_their_places(self, rows: Array, classes: list[int]) -> Array:
        """Each column goes to its class, and any other class gets 0."""
        placed = np.full((len(rows), self._columns.size), Decimal(0))
        placed[:, classes] = rows
        return placed

    def _read(self, part: Part, value: Any) -> Answer:
        stage = self._graph[part.stage]
        is_one = part.size_in(stage) == 1
        if stage.argmax_of:
            if is_one:
                return Answer(np.array([[self._classes.index(value)]]))
            by_column = self._problem.by_column
            rows = self._classes.for_each_sample(value, stage.size, by_column=by_column)
            return Answer(np.array([[self._classes.index(row)] for row in rows]))
        if is_one and isinstance(value, str) and (number := read_expression(value)) is not None:
            return Answer(np.array([[number]]))
        is_matrix = not is_one and len(part.axes_in(stage)) > 1
        is_triangle = is_matrix and stage.marking.unsaid_zeros == "above the diagonal"
        wanted = ExpectedShape(matrix=is_matrix, keeps_digits=True, triangle=is_triangle)
        shaped = _one_number if is_one else lambda reading: self._shaped(part, reading)
        return resolve_one(read_array(value, wanted), shaped)

    def _with_unsaid_zeros(self, part: Part, reading: Reading) -> Reading:
        stage, given = self._graph[part.stage], reading.array.ravel()
        zeros = np.full([axis.size for axis in part.axes_in(stage)], Decimal(0))
        if stage.phase == "gradients" and given.size == 1 and not given.any():
            return Reading(zeros)
        is_causal_row = stage.marking.unsaid_zeros == "above the diagonal" and part.is_row
        if is_causal_row and given.size == part.first_index_in(stage)[0] + 1 < zeros.size:
            return Reading(np.concatenate([printed_decimals(given), zeros[given.size :]]))
        if stage.marking.unsaid_zeros != "unnamed classes":
            return reading
        rows = reading.turned(bool(reading.rows and not reading.columns))
        if not 0 < len(rows.columns) < self._columns.size:
            return reading
        classes = [self._classes.index(name) for name in rows.columns]
        if len(set(classes)) < len(classes):
            return reading
        return Reading(self._in_their_places(printed_decimals(rows.array), classes), rows.rows)

    def _shaped(self, part: Part, reading: Reading) -> Answer:
        stage, reading = self._graph[part.stage], self._with_unsaid_zeros(part, reading)
        axes = part.axes_in(stage)
        shape = tuple(axis.size for axis in axes)
        # An answer's samples go by their numbers, where a problem's stay as they stand.
        known, turned = KnownNames({"sample": (), **self._problem.names}), False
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
            is_crossed = rows.array.shape != shape or (
                axes[0].names != axes[1].names and known.are_crossed(rows, *nouns)
            )
            turned = is_crossed and shape[0] != shape[1] and _may_be_transposed(stage)
            if is_crossed and not (turned and rows.array.T.shape == shape):
                raise InputError(
                    f"it is {shape_of(rows.array)}. Give a row for each {nouns[0]} and a column "
                    f"for each {nouns[1]}: {shape[0]}×{shape[1]}."
                )
            values = known.line_up(rows.turned(turned), *nouns)
        typed = printed_decimals(values)
        return Answer(typed if part.is_row else stage.taken_in(typed), turned, reading.stored_as)


def _remarks_in(answers: list[Answer]) -> tuple[str, ...]:
    return tuple(remark for answer in answers for remark in answer.remarks)


def _may_be_transposed(stage: Stage) -> bool:
    return any(mistake.id == TRANSPOSED for mistake in stage.mistakes)


def _one_number(reading: Reading) -> Answer:
    if reading.array.size != 1:
        raise InputError(f"it has {counted(reading.array.size, 'number')}. Give one.")
    return Answer(printed_decimals(reading.array.reshape(1, 1)), stored_as=reading.stored_as)
