"""A row on its way through a batch."""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import floats
from softmax_cli.reading.arrays import read_row, refuse_unusable
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.classifier import read_layers
from softmax_cli.reading.fields import Fields, replaced
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.keys import key_named
from softmax_cli.reading.readings import Ambiguity
from softmax_cli.text import quoted

TOO_LONG = f"the line is over the limit of {limits.ROW_BYTES // 10**6} MB. Save the rows as .npy."
BLOCK_BYTES = 1 << 18
decode_numbers = msgspec.json.Decoder(list[float]).decode
# As a CSV's headings these are settings too, where `b` or `weights` may name an input.
IN_ANY_ROW = ("temperature", "top_k", "top_p", "log_base")
_OF_THE_LAYERS = ("W1", "b1", "W2", "W", "b2", "b", "activation", "layout", "bias_in_weights")
SETTINGS = (*IN_ANY_ROW, *_OF_THE_LAYERS, "labels", "targets", "mask")


class Sample(msgspec.Struct, gc=False):
    line: int
    # As float64, packed: rows are then joined into one array with no further conversion.
    numbers: bytes = b""
    # These two are JSON text, so that an id goes back out just as it came.
    id: bytes | None = None
    target: bytes | None = None
    error: str = ""


class RowFormat(NamedTuple):
    """What the rows should hold."""

    # "x", "hidden" or "logits".
    name: str
    # How many numbers. Logits with no labels may have any number.
    width: int | None
    noun: str
    known: KnownNames
    # Raises an error if a row's own settings, given as JSON, would change its result.
    refuse_settings: Callable[[tuple[tuple[str, str], ...]], None]

    @property
    def masks(self) -> str:
        return self.noun if self.name == "logits" else ""


class RowBlock(NamedTuple):
    """The rows that are at hand, and the share of the input that is read, where that is known."""

    samples: list[Sample]
    share_read: float | None
    # What is passed over without having been asked for.
    left_out: tuple[Ambiguity, ...] = ()


def packed(numbers: Sequence[float]) -> bytes:
    return struct.pack(f"{len(numbers)}d", *numbers)


def read_slowly(wanted: RowFormat, value: Any) -> bytes:
    """The reader of `explain`, for what the fast parser refuses. It takes more, or says why."""
    with about(wanted.name):
        row = wanted.known.line_up(read_row(value), "", wanted.noun)
        refuse_unusable(row, masks=wanted.masks)
        return floats(row).tobytes()


def settings_check(
    fields: Fields, problem: Problem
) -> Callable[[tuple[tuple[str, str], ...]], None]:
    @lru_cache(maxsize=64)
    def changes_a_result(key: str, text: str) -> bool:
        try:
            other = read_layers(replaced(fields, {key: parse_json(text)}))
        except InputError:
            return True
        return key == "targets" or _essence(other) != _essence(problem)

    def refuse(settings: tuple[tuple[str, str], ...]) -> None:
        for name, text in settings:
            if text != "null" and changes_a_result(key_named(name) or name, text):
                raise InputError(
                    f"the row has its own {quoted(name)}, but every row is worked with the "
                    "problem's settings. Give it there, or take it out of the row."
                )

    return refuse


def _essence(problem: Problem) -> list[object]:
    arrays = {key: values.tolist() for key, values in problem.arrays.items()}
    settings = [problem.activation, problem.bias_in_weights, problem.top_k, problem.log_base]
    return [arrays, *settings, problem.names.get("class")]
