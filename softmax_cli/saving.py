"""Files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from softmax_cli.errors import InputError

# The record of a class's numbers stands beside its homework, with this in place of .json.
RECORD_SUFFIX = ".numbers.json"


def write_whole(files: Mapping[Path, Iterable[str]]) -> None:
    """All are written beside their places first, so that a failure never harms what was there.

    A link is replaced. To write through it, give the path that it leads to.
    """
    drafts = {path: path.with_name(f".{n}.{os.getpid()}.part") for n, path in enumerate(files)}
    try:
        for path, draft in drafts.items():
            if path.exists():
                # Replacing a file needs no right to write it, so ask for that as a shell's > does.
                os.close(os.open(path, os.O_WRONLY))
            write_text(draft, files[path])
            if path.exists():
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def write_text(path: Path, chunks: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        stream.writelines(chunks)


@contextmanager
def writing(name: str | Path) -> Iterator[None]:
    """Says why `name` cannot be written, if it cannot."""
    try:
        yield
    except OSError as error:
        # Windows denies a file that is open in Excel just as it does one that is read-only.
        is_held = isinstance(error, PermissionError) and os.access(error.filename or name, os.W_OK)
        fix = " If another program has it open, close it." if is_held else ""
        raise InputError(f"{name}: it cannot be written ({error.strerror}).{fix}") from None
