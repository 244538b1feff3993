"""Rows from a CSV or .npy file, a block at a time."""

import io
import json
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import msgspec
import numpy as np

from softmax_cli import limits
from softmax_cli.batch.sample import (
    BLOCK_BYTES,
    IN_ANY_ROW,
    TOO_LONG,
    RowBlock,
    RowFormat,
    Sample,
    decode_numbers,
    packed,
    read_slowly,
)
from softmax_cli.errors import InputError
from softmax_cli.reading import files, table
from softmax_cli.reading.arrays import real_numbers
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.frames import (
    ID_HEADING,
    SUMMARY,
    Frame,
    find_frames,
    numbers_in,
    plain_numbers_in,
)
from softmax_cli.reading.keys import key_named
from softmax_cli.reading.number import is_number
from softmax_cli.reading.readings import Ambiguity, as_rows, resolve_one, unresolved
from softmax_cli.reading.table import Row
from softmax_cli.text import folded, quoted

# Our own "label" is the prediction, so such a column is never dropped without a word.
_TRUE_CLASSES = ("label", "class", "y", "truelabel", "trueclass")


def npy_blocks(path: str) -> Iterator[RowBlock]:
    count, width = as_rows(real_numbers(files.read_npy(path))).shape
    step = max(1, BLOCK_BYTES // width)
    for start in range(0, count, step):
        # Mapped afresh each time, so that the rows already read leave memory.
        with np.errstate(all="ignore"):
            rows = as_rows(files.read_npy(path))[start : start + step].astype(np.float64)
        samples = [Sample(line, row.tobytes()) for line, row in enumerate(rows, start + 1)]
        yield RowBlock(samples, (start + len(rows)) / count)


def csv_blocks(stream: Any, wanted: RowFormat) -> Iterator[RowBlock]:
    encoding = json.detect_encoding(stream.peek(4)[:4])
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        lines = _lines(text)
        head = table.head_of(lines)
        reader, samples, size = _CsvReader(head, wanted), [], 0
        yield RowBlock([], None, reader.left_out)
        for number, record in _records(chain(head, lines), reader.delimiter):
            samples += reader.samples(number, record)
            size += len(record)
            if size > BLOCK_BYTES:
                yield RowBlock(samples, files.share_read(stream))
                samples, size = [], 0
        yield RowBlock(samples, files.share_read(stream))


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    while line := text.readline(limits.ROW_BYTES + 1):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(BLOCK_BYTES)


def _records(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, str]]:
    """Each line with its number. A quoted cell may run over several, but a stray quote does not."""
    numbered, ahead = enumerate(lines, 1), deque[tuple[int, str]]()
    while first := ahead.popleft() if ahead else next(numbered, None):
        number, record = first
        if '"' in record and record.count('"') % 2:
            ahead.extend(islice(numbered, table.HEAD - len(ahead)))
            for taken, (_, line) in enumerate(ahead, 1):
                cells = line.split(delimiter)
                if len(cells) > record.count(delimiter) > 0 and is_number(cells[0].strip()):
                    break
                if line.count('"') % 2:
                    record += "".join(ahead.popleft()[1] for _ in range(taken))
                    break
        yield number, record


class _CsvReader:
    def __init__(self, head: list[str], wanted: RowFormat) -> None:
        self.delimiter, self._wanted = table.find_delimiter(head), wanted
        top = [row for each in _records(iter(head), self.delimiter) for row in self._rows(*each)]
        frames = find_frames(table.under_comment(top, head), self.delimiter, is_saved=True)
        frame = self._resolved(frames)
        self.left_out = () if self._ambiguous else frame.ambiguities
        order = wanted.known.order(frame.column_names, wanted.noun)
        self._frame = frame._replace(columns=[frame.columns[n] for n in order]) if order else frame
        others = [(n, name) for n, name in enumerate(frame.header) if n not in frame.columns]
        self._id = next((n for n, name in others if ID_HEADING.fullmatch(name)), None)
        self._target = next((n for n, name in others if folded(name) == "target"), None)
        if self._target is None:
            self.left_out += tuple(
                Ambiguity(f'its column {quoted(name)} (for a loss, head it "target")')
                for n, name in others
                if folded(name) in _TRUE_CLASSES
                and all(ambiguity.column != n for ambiguity in frame.ambiguities)
            )
        self._settings = [(n, name) for n, name in others if key_named(name) in IN_ANY_ROW]
        takes_every_column = list(self._frame.columns) == list(range(frame.width))
        self._is_plain = takes_every_column and self.delimiter == ","

    def _resolved(self, frames: list[Frame]) -> Frame:
        """A first row that may be a header is neither passed over nor worked: it gets an error."""
        width, known = self._wanted.width, self._wanted.known
        with_roles = [*map(_less_roles, frames)]
        for choices in (with_roles, frames):
            if fitting := [frame for frame in choices if width in (None, len(frame.columns))]:
                break
        plain = [frame for frame in fitting if not any(each.is_faint for each in frame.ambiguities)]
        fitting = plain or fitting
        first, last = (fitting or with_roles)[0], (fitting or with_roles)[-1]
        is_ambiguous = last.first_line < first.first_line and not first.ambiguities[0].is_pandas
        self._ambiguous = (
            {last.first_line: unresolved(first.ambiguities[0])} if is_ambiguous else {}
        )

        def named_rightly(frame: Frame) -> Frame:
            KnownNames(known.by_noun).order(frame.column_names, self._wanted.noun)
            return frame

        below = [
            frame for frame in fitting or with_roles[-1:] if frame.first_line == first.first_line
        ]
        return resolve_one(below or [first], named_rightly)

    def _rows(self, number: int, record: str) -> list[Row]:
        return [row._replace(line=number) for row in table.number_rows([record], self.delimiter)]

    def samples(self, number: int, record: str) -> list[Sample]:
        if len(record) > limits.ROW_BYTES:
            return [Sample(number, error=TOO_LONG)]
        if number < self._frame.first_line:
            error = self._ambiguous.get(number)
            return [Sample(number, error=error)] if error else []
        if self._is_plain:
            try:
                if len(numbers := decode_numbers(f"[{record}]")) == self._frame.width:
                    return [Sample(number, packed(numbers))]
            except msgspec.DecodeError:
                pass
        return [self._sample(row) for row in self._rows(number, record)]

    def _sample(self, row: Row) -> Sample:
        sample = Sample(row.line)
        if self._id is not None:
            sample.id = json.dumps(row.at(self._id)).encode()
        if self._target is not None and (target := row.at(self._target)):
            sample.target = json.dumps(target).encode()
        try:
            settings = ((name, row.at(n)) for n, name in self._settings if row.at(n))
            self._wanted.refuse_settings(tuple((name, json.dumps(cell)) for name, cell in settings))
            name = "" if self._frame.name_column is None else row.at(self._frame.name_column)
            if SUMMARY.fullmatch(name):
                raise InputError(f"line {row.line} is a row of totals, not data. Delete it.")
            values = plain_numbers_in(self._frame, row)
            if values is None:
                sample.numbers = read_slowly(self._wanted, numbers_in(self._frame, row))
            else:
                sample.numbers = values.tobytes()
        except InputError as error:
            sample.error = str(error).replace("\n", " ")
        return sample


def _less_roles(frame: Frame) -> Frame:
    """Here an id, a target and a setting have a use, so they are neither data nor in doubt."""
    roles = {
        n: name
        for n, name in enumerate(frame.header)
        if ID_HEADING.fullmatch(name) or key_named(name) in ("target", *IN_ANY_ROW)
    }
    columns = [n for n in frame.columns if n not in roles]
    ambiguities = tuple(each for each in frame.ambiguities if each.column not in roles)
    return frame._replace(columns=columns, ambiguities=ambiguities) if columns else frame
