"""Rows from JSON Lines, each handed on as soon as it has arrived."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, BinaryIO

import msgspec

from softmax_cli import limits
from softmax_cli.batch.sample import (
    BLOCK_BYTES,
    SETTINGS,
    TOO_LONG,
    RowBlock,
    RowFormat,
    Sample,
    decode_numbers,
    packed,
    read_slowly,
)
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.json_text import parse_json, unparsed
from softmax_cli.reading.keys import SPELLINGS, key_named
from softmax_cli.text import folded

_decode_row = msgspec.json.Decoder(list[float] | dict[str, msgspec.Raw]).decode
_REFUSED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def json_blocks(stream: BinaryIO, wanted: RowFormat) -> Iterator[RowBlock]:
    first = 1
    for lines in _lines_at_hand(stream):
        samples = [
            _sample(number, line, wanted)
            for number, line in enumerate(lines, first)
            if line and not line.isspace()
        ]
        first += len(lines)
        yield RowBlock(samples, files.share_read(stream))


def _lines_at_hand(stream: Any) -> Iterator[list[bytes]]:
    blocks = iter(lambda: stream.read1(BLOCK_BYTES), b"")
    start = next(blocks, b"")
    encoding = json.detect_encoding(start)
    blocks = chain([start.removeprefix(codecs.BOM_UTF8)], blocks)
    if not encoding.startswith("utf-8"):
        blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))
    unfinished = b""
    for block in blocks:
        lines = block.split(b"\n")
        # Enough is kept of an overlong line to know that it is one.
        is_overlong = len(unfinished) > limits.ROW_BYTES
        lines[0] = unfinished if is_overlong else unfinished + lines[0]
        unfinished = lines.pop()
        yield lines
    yield [unfinished]


def _sample(number: int, line: bytes, wanted: RowFormat) -> Sample:
    if len(line) > limits.ROW_BYTES:
        return Sample(number, error=TOO_LONG)
    sample = Sample(number)
    row: Any
    try:
        try:
            row = _decode_row(line)
        except _REFUSED:
            row = _parsed_slowly(line, wanted.name)
        if type(row) is list:
            sample.numbers = packed(row) if row else read_slowly(wanted, row)
        else:
            _fill(sample, row, wanted)
    except InputError as error:
        sample.error = str(error).partition("\n")[0]
    return sample


def _parsed_slowly(line: bytes, name: str) -> dict[str, bytes]:
    """Python's json.dumps writes a bare -Infinity, which only the slow parser takes."""
    if re.match(rb"\s*[-+.0-9]", line):
        raise InputError("a row is a JSON array, as in [1, 2]. For CSV, use --rows FILE.csv.")
    # cmd.exe's echo keeps its quotes, which makes the row a JSON string of pasted numbers.
    if line.lstrip().startswith((b"[", b'"')):
        return {name: line}
    row = parse_json(_text(line))
    if not isinstance(row, dict):
        raise InputError(f'a row is an array of numbers, or an object with "{name}".')
    return {
        key: unparsed(row[key]).encode()
        for key in (*_keys(tuple(row), name), *_settings(tuple(row)))
        if key
    }


def _fill(sample: Sample, row: dict[str, Any], wanted: RowFormat) -> None:
    name = wanted.name
    numbers_key, id_key, target_key = _keys(tuple(row), name)
    if id_key:
        sample.id = _text(bytes(row[id_key])).encode()
    if target_key and bytes(row[target_key]) != b"null":
        sample.target = bytes(row[target_key])
    if settings := _settings(tuple(row)):
        wanted.refuse_settings(tuple((key, _text(bytes(row[key]))) for key in settings))
    if not numbers_key:
        why = "With no layer, the rows are logits." if name == "logits" else "Add it."
        raise InputError(f'the row has no "{name}". {why}')
    try:
        sample.numbers = packed(decode_numbers(row[numbers_key]))
    except _REFUSED:
        sample.numbers = b""
    if not sample.numbers:
        value = parse_json(_text(bytes(row[numbers_key])), long_lists=lambda key: not key)
        sample.numbers = read_slowly(wanted, value)


@lru_cache(maxsize=32)
def _keys(keys: tuple[str, ...], name: str) -> list[str | None]:
    """The row's own spellings of its numbers, id and target. A proper name comes first."""
    spelled = {folded(key): key for key in keys} | {key: key for key in keys}
    for_numbers = [spelling for spelling, meant in SPELLINGS.items() if meant == name]
    for_numbers += [
        spelling for spelling, meant in SPELLINGS.items() if (meant, name) == ("x", "hidden")
    ]
    return [
        next((spelled[spelling] for spelling in spellings if spelling in spelled), None)
        for spellings in (for_numbers, ["id"], ["target"])
    ]


@lru_cache(maxsize=32)
def _settings(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if key_named(key) in SETTINGS]


def _text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InputError("the line is not UTF-8 text. Save it with that encoding.") from None
