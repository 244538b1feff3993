"""Rows from a CSV or .npy file, a block at a time."""

import io
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import msgspec
import numpy as np

from softmax_cli import limits
from softmax_cli.batch.sample import (
    BLOCK_BYTES,
    TOO_LONG,
    Arrival,
    Sample,
    Wanted,
    decode_numbers,
    packed,
    read_slowly,
)
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.arrays import real_numbers, unsettled
from softmax_cli.reading.classes import refuse_other_order
from softmax_cli.reading.nested import as_rows
from softmax_cli.reading.tables import table
from softmax_cli.reading.tables.frames import Frame, find_frames
from softmax_cli.reading.text.json_text import folded


def npy_blocks(path: str) -> Iterator[Arrival]:
    count, width = as_rows(real_numbers(files.read_npy(path))).shape
    step = max(1, BLOCK_BYTES // width)
    for start in range(0, count, step):
        # Mapped afresh each time, so that the rows already read leave memory.
        with np.errstate(all="ignore"):
            rows = as_rows(files.read_npy(path))[start : start + step].astype(np.float64)
        samples = [Sample(line, row.tobytes()) for line, row in enumerate(rows, start + 1)]
        yield Arrival(samples, (start + len(rows)) / count)


def csv_blocks(stream: Any, wanted: Wanted) -> Iterator[Arrival]:
    encoding = json.detect_encoding(stream.peek(4)[:4])
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        for samples in _csv_samples(_lines(text), wanted):
            yield Arrival(samples, files.share_read(stream))


def _csv_samples(lines: Iterator[str], wanted: Wanted) -> Iterator[list[Sample]]:
    head = list(islice(lines, table.HEAD))
    delimiter = table.find_delimiter(head)

    def cells(number: int, line: str) -> list[table.Row]:
        # One line at a time, so that a stray quote cannot swallow the rows after it.
        return [row._replace(line=number) for row in table.number_rows([line], delimiter)]

    top = [row for number, line in enumerate(head, 1) for row in cells(number, line)]
    frame, samples = _settled(find_frames(top, delimiter), wanted.width)
    refuse_other_order(wanted.labels, {"the header": frame.names[:1]})
    named = {folded(heading): n for n, heading in enumerate(frame.header) if n not in frame.columns}
    size = 0
    for number, line in enumerate(chain(head, lines), 1):
        if len(line) > limits.ROW_BYTES:
            samples.append(Sample(number, error=TOO_LONG))
        elif number >= frame.first_line:
            samples += [_sample(row, frame, named, wanted.name) for row in cells(number, line)]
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


def _settled(frames: list[Frame], width: int | None) -> tuple[Frame, list[Sample]]:
    """The frame to read, and an error for a first row that may be a header or may be data."""
    first, *others = [frame for frame in frames if len(frame.columns) == width] or frames
    for other in others:
        extra = {
            folded(table.Row(0, first.header).at(n)) for n in {*other.columns} - {*first.columns}
        }
        if extra - {"id", "target"} and width in (None, len(other.columns)):
            raise unsettled(first.doubt)
    earlier = {other.first_line for other in others} - {first.first_line}
    return first, [Sample(line, error=str(unsettled(first.doubt))) for line in earlier]


def _sample(row: table.Row, frame: Frame, named: dict[str, int], name: str) -> Sample:
    sample = Sample(row.line)
    if "id" in named:
        sample.id = json.dumps(row.at(named["id"])).encode()
    if "target" in named and (target := row.at(named["target"])):
        sample.target = json.dumps(target).encode()
    try:
        frame.refuse_misfit(row)
        try:
            numbers = decode_numbers(f"[{','.join([row.cells[n] for n in frame.columns])}]")
        except (msgspec.DecodeError, IndexError):
            numbers = []
        if len(numbers) == len(frame.columns) and "." in frame.marks:
            sample.numbers = packed(numbers)
        else:
            sample.numbers = read_slowly(name, frame.numbers(row))
    except InputError as error:
        sample.error = str(error).replace("\n", " ")
    return sample
