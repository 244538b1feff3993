"""Files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path


def write_whole(files: Mapping[Path, Iterable[str]]) -> None:
    """All are written beside their places first, so that a failure never harms what was there.

    A link is replaced. To write through it, give the path that it leads to.
    """
    drafts = {path: path.with_name(f".{n}.{os.getpid()}.part") for n, path in enumerate(files)}
    try:
        for path, draft in drafts.items():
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
