"""The process: its streams, its start-up and its exit."""

import contextlib
import gc
import io
import os
import sys


def main() -> None:
    # Starting BLAS threads takes longer than any of this program's matrix products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # In place of a closed stream: one that refuses output, and one that swallows errors.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # Imports make many objects and no garbage, so collecting during them is wasted.
        gc.disable()
        from softmax_cli.cli.app import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    # Every file is closed by now, and taking the interpreter apart would be a twentieth of a run.
    os._exit(status)


if __name__ == "__main__":
    main()
