"""Rows from a CSV or .npy file, a block at a time."""

import io
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec
import numpy as np

from softmax_cli import limits
from softmax_cli.batch.sample import (
    BLOCK_BYTES,
    TOO_LONG,
    Block,
    Sample,
    decode_numbers,
    packed,
    read_slowly,
)
from softmax_cli.errors import InputError
from softmax_cli.reading import files, table
from softmax_cli.reading.arrays import real_numbers, unsettled
from softmax_cli.reading.json_text import folded
from softmax_cli.reading.nested import as_rows


def npy_blocks(path: str) -> Iterator[Block]:
    count, width = as_rows(real_numbers(files.read_npy(path))).shape
    step = max(1, BLOCK_BYTES // width)
    for start in range(0, count, step):
        # Mapped afresh each time, so that the rows already read leave memory.
        with np.errstate(all="ignore"):
            rows = as_rows(files.read_npy(path))[start : start + step].astype(np.float64)
        samples = [Sample(line, row.tobytes()) for line, row in enumerate(rows, start + 1)]
        yield Block(samples, (start + len(rows)) / count)


class _Columns(NamedTuple):
    frame: table.Frame
    numbers: list[int]
    id: int | None
    target: int | None


def csv_blocks(stream: Any, name: str, width: int | None) -> Iterator[Block]:
    """`width` is how many numbers a row should have, where that is known."""
    encoding = json.detect_encoding(stream.peek(4)[:4])
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        for samples in _csv_samples(_lines(text), name, width):
            yield Block(samples, files.share_read(stream))


def _csv_samples(lines: Iterator[str], name: str, width: int | None) -> Iterator[list[Sample]]:
    head = list(islice(lines, table.HEAD))
    delimiter = table.find_delimiter(head)

    def cells(number: int, line: str) -> list[table.Row]:
        # One line at a time, so that a stray quote cannot swallow the rows after it.
        return [row._replace(line=number) for row in table.number_rows([line], delimiter)]

    top = [row for number, line in enumerate(head, 1) for row in cells(number, line)]
    columns, doubtful = _settled(table.find_frames(top, delimiter), width)
    samples, size = list(doubtful), 0
    for number, line in enumerate(chain(head, lines), 1):
        if len(line) > limits.ROW_BYTES:
            samples.append(Sample(number, error=TOO_LONG))
        elif number >= columns.frame.first_line:
            samples += [_sample(row, columns, name) for row in cells(number, line)]
        size += len(line)
        if size > BLOCK_BYTES:
            yield samples
            samples, size = [], 0
    yield samples


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    while line := text.readline(limits.ROW_BYTES + 1):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(BLOCK_BYTES)


def _settled(frames: list[table.Frame], width: int | None) -> tuple[_Columns, list[Sample]]:
    """The columns to read, and an error for a first row that may be a header or may be data."""
    choices = [_columns(frame) for frame in frames]
    fitting = [choice for choice in choices if len(choice.numbers) == width] or choices[-1:]
    first, *others = fitting if width else choices
    if any(other.numbers != first.numbers for other in others):
        raise unsettled(first.frame.doubt)
    earlier = {other.frame.first_line for other in others} - {first.frame.first_line}
    return first, [Sample(line, error=str(unsettled(first.frame.doubt))) for line in earlier]


def _columns(frame: table.Frame) -> _Columns:
    named = {folded(heading): column for column, heading in enumerate(frame.header)}
    others = named.get("id"), named.get("target")
    return _Columns(frame, [column for column in frame.columns if column not in others], *others)


def _sample(row: table.Row, columns: _Columns, name: str) -> Sample:
    frame = columns.frame
    cells = row.cells + [""] * (frame.width - len(row.cells))
    sample = Sample(row.line)
    if columns.id is not None:
        sample.id = json.dumps(cells[columns.id]).encode()
    if columns.target is not None and cells[columns.target]:
        sample.target = json.dumps(cells[columns.target]).encode()
    try:
        frame.refuse_misfit(row)
        try:
            numbers = decode_numbers(f"[{','.join([cells[n] for n in columns.numbers])}]")
        except msgspec.DecodeError:
            numbers = []
        if len(numbers) == len(columns.numbers) and not frame.decimal_comma:
            sample.numbers = packed(numbers)
        else:
            sample.numbers = read_slowly(name, frame.numbers(row, columns.numbers))
    except InputError as error:
        sample.error = str(error).replace("\n", " ")
    return sample
