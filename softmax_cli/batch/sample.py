"""A row on its way through a batch."""

import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from softmax_cli import limits
from softmax_cli.errors import about
from softmax_cli.maths.arithmetic import floats
from softmax_cli.reading.arrays import read_array, refuse_unusable
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.readings import Ambiguity, Reading, resolve_one

TOO_LONG = f"the line is over the limit of {limits.ROW_BYTES // 10**6} MB. Save the rows as .npy."
BLOCK_BYTES = 1 << 18

decode_numbers = msgspec.json.Decoder(list[float]).decode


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
        row = wanted.known.line_up(
            resolve_one(read_array(value), Reading.as_one_row), "", wanted.noun
        )
        refuse_unusable(row, masks=wanted.masks)
        return floats(row).tobytes()
