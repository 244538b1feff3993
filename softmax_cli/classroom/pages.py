"""A folder with a page for each student. An id is never a path."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from softmax_cli import limits
from softmax_cli.classroom.spreadsheet import same_id
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.saving import write_whole, writing

# File systems take 255 bytes, and a letter may need 4.
_LONGEST_NAME = 55
# Only a question sheet has this heading, in any format and from any release.
_ASKS = re.compile(r"(?m)^### Find$|subsection\*\{Find\}|>Find</h")
# Windows takes these for devices, whatever follows the dot.
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|\Z)")


def refuse_too_many(students: int, questions: int) -> None:
    if students * questions > limits.OWN_PROBLEMS:
        raise InputError(
            f"pages and own numbers are for up to {limits.OWN_PROBLEMS:,} students times "
            f"questions, and this is {students * questions:,}. Take the class in parts."
        )


def page_paths(folder: str, suffix: str, students: Iterable[str]) -> list[Path]:
    paths = [_place(folder) / name for name in _file_names(list(students), suffix)]
    for path in paths:
        if files.was_read(path) or path.is_dir():
            raise InputError(f"{path} is one of the inputs, or a folder. Name another folder.")
    return paths


def refuse_question_sheets(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_file() and _ASKS.search(path.read_text("utf-8", "replace")):
            raise InputError(f"{path} is a question sheet, and would be lost. Name another folder.")


def write_pages(folder: str, paths: Sequence[Path], pages: Sequence[str]) -> None:
    """All are written or none, and other files stay."""
    with writing(folder):
        _place(folder).mkdir(parents=True, exist_ok=True)
        write_whole({path: [page] for path, page in zip(paths, pages, strict=True)})


def _place(folder: str) -> Path:
    return Path(os.path.expanduser(folder))  # noqa: PTH111


def _file_names(names: Sequence[str], suffix: str) -> list[str]:
    """A name that is safe as it stands keeps its own file. No two share one, in any case."""
    safe = [_safe(name.strip()) for name in names]
    taken, chosen = set[str](), {}
    for n in sorted(range(len(names)), key=lambda n: safe[n] != names[n].strip()):
        choices = (f"{safe[n]}-{times}" if times > 1 else safe[n] for times in count(1))
        chosen[n] = next(each for each in choices if same_id(each) not in taken)
        taken.add(same_id(chosen[n]))
    return [chosen[n] + suffix for n in range(len(names))]


def _safe(name: str) -> str:
    name = re.sub(r"[^\w@.+-]|^[.-]", "_", name)[:_LONGEST_NAME]
    return f"_{name}" if not name or _RESERVED.match(name) else name
