"""The process: its streams, its start-up and its exit."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO

INTERRUPTED = 130


def main() -> None:
    """The installed command, which has the process to itself."""
    # Starting BLAS threads takes longer than any of this program's matrix products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, so collecting during them is wasted.
    gc.disable()
    status = _status(once_loaded=_collect_again)
    # Every file is closed by now, and taking the interpreter apart would be a twentieth of a run.
    os._exit(status)


def _collect_again() -> None:
    gc.freeze()
    gc.enable()


def _status(once_loaded: Callable[[], None] = lambda: None) -> int:
    # In place of a closed stream: one that refuses output, and one that swallows errors.
    with (
        _buffered(sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")) as out,
        _buffered(sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")) as errors,
        redirect_stdout(out),
        redirect_stderr(errors),
    ):
        try:
            from softmax_cli.cli.app import run

            return run(sys.argv[1:], once_loaded)
        except KeyboardInterrupt:
            return INTERRUPTED


@contextmanager
def _buffered(stream: TextIO) -> Iterator[TextIO]:
    """In UTF-8, and never raw, since a raw stream drops the rest of a short write in silence."""
    if not isinstance(getattr(stream, "buffer", None), io.RawIOBase | io.BufferedWriter):
        # A host's own stream, such as a notebook's.
        yield stream
        return
    stream.flush()
    if os.name == "posix":
        # Wait for a slow reader, even if it handed over a pipe that does not.
        os.set_blocking(stream.fileno(), True)
    own = os.fdopen(stream.fileno(), "w", -1, "utf-8", "backslashreplace", closefd=False)
    own.reconfigure(line_buffering=stream.isatty() or stream is sys.stderr)
    try:
        yield own
    finally:
        # What could not be written has been reported.
        with suppress(OSError):
            own.close()


if __name__ == "__main__":
    # With python -m the process may be a notebook's or a profiler's, and must go on.
    sys.exit(_status())
