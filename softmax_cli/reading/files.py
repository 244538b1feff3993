"""Files and standard input, as bytes, text or a stored array."""

import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.maths.arithmetic import Array

STANDARD_INPUT = "-"
ZIP = b"PK\x03\x04"
_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".npy")
# Known by device and inode, which no link or other spelling of a path changes.
_files_read: ContextVar[list[os.stat_result]] = ContextVar("files_read")


def text_or_path(value: str) -> str | Path:
    return Path(value) if value.lower().endswith(_SUFFIXES) else value


def exists(path: str) -> bool:
    """Pasted text may be too long, or too odd, to be a path at all."""
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111


def is_a_saved_file(path: str) -> bool:
    """Unlike /dev/stdin, or what a shell's <(…) gives."""
    return exists(path) and Path(path).expanduser().is_file() and path != "/dev/stdin"


def suffix_of(path: str) -> str:
    return Path(path).suffix.lower()


def name_of(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise InputError("it is closed. Name a file instead.")
        if sys.stdin.isatty():
            keys = "Ctrl-Z and then Enter" if sys.platform == "win32" else "Ctrl-D"
            print(f"Reading from the keyboard. Press {keys} to finish.", file=sys.stderr)
        yield _remembered(sys.stdin.buffer)
        return
    file = Path(path)
    try:
        stream = file.expanduser().open("rb")
    except FileNotFoundError:
        neighbours = (str(other) for other in file.parent.glob("*.*"))
        hint = did_you_mean(path, neighbours) or " Check the name and the folder."
        raise InputError(f"there is no such file.{hint}") from None
    except (OSError, RuntimeError) as error:
        raise InputError(f"it cannot be read ({getattr(error, 'strerror', error)}).") from None
    with stream:
        yield _remembered(stream)


def remember_what_is_read() -> None:
    """From here on, for `was_read`."""
    _files_read.set([])


def _remembered(stream: BinaryIO) -> BinaryIO:
    with suppress(OSError):
        _files_read.get([]).append(os.fstat(stream.fileno()))
    return stream


def was_read(path: Path) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    is_input = any(os.path.samestat(status, other) for other in _files_read.get([]))
    return is_input and stat.S_ISREG(status.st_mode)


def share_read(stream: BinaryIO) -> float | None:
    """How far into a file the stream is. None for a pipe, which has no known end."""
    size = os.fstat(stream.fileno()).st_size if stream.seekable() else 0
    return stream.tell() / size if size else None


def read_bytes(path: str) -> bytes:
    with opened(path) as stream:
        data = stream.read(limits.TEXT_BYTES + 1)
    refuse_oversized(len(data))
    return data


def read_text(path: str, *, errors: str = "strict") -> str:
    return decoded(read_bytes(path), errors)


def decoded(data: bytes, errors: str = "strict") -> str:
    if data.startswith((ZIP, b"\xd0\xcf\x11\xe0", b"\x93NUMPY")):
        raise InputError("it is a workbook or another binary file. Save it as text: CSV or JSON.")
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel: CSV UTF-8)."
        ) from None


def refuse_oversized(size: int) -> None:
    if size > limits.TEXT_BYTES:
        raise InputError(
            f"the text is over the limit of {limits.TEXT_BYTES // 10**6} MB. "
            "Save large arrays as .npy."
        )


def read_npy(path: str) -> Array:
    """The array is mapped, so a large one is read only as it is used."""
    with opened(path):
        try:
            return np.asarray(np.lib.format.open_memmap(Path(path).expanduser(), mode="r"))
        # numpy's header parser raises errors of many kinds on a damaged file.
        except Exception as error:
            is_pickled = "object" in str(error)
            cause = (
                "it holds pickled Python objects" if is_pickled else "it is not a whole .npy file"
            )
            raise InputError(f"{cause}. Save an array of numbers with numpy.save.") from None


def is_piped() -> bool:
    """Whether standard input has something to read, and is not a keyboard."""
    stream: Any = sys.stdin
    return stream is not None and not stream.isatty() and bool(stream.buffer.peek(1))
