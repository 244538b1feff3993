"""A folder with a page for each student. An id is never a path."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import TypeVar

from softmax_cli import limits
from softmax_cli.classroom.spreadsheet import same_id
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.render.progress import progress_bar
from softmax_cli.saving import write_whole

T = TypeVar("T")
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


def write_pages(
    folder: str,
    suffix: str,
    students: Sequence[tuple[str, T]],
    page: Callable[[T], str],
    *,
    spares_questions: bool = False,
) -> None:
    """Each student has a name. No page is written until all are made, and other files stay."""
    place = Path(os.path.expanduser(folder))  # noqa: PTH111
    paths = [place / name for name in _file_names([name for name, _ in students], suffix)]
    for path in paths:
        if files.was_read(path) or path.is_dir():
            raise InputError(f"{path} is one of the inputs, or a folder. Name another folder.")
        if spares_questions and _is_a_question_sheet(path):
            raise InputError(f"{path} is a question sheet, and would be lost. Name another folder.")
    pages: list[str] = []
    with progress_bar("page") as report:
        for _, student in students:
            pages.append(page(student))
            report(len(pages), len(pages) / len(students))
    try:
        place.mkdir(parents=True, exist_ok=True)
        write_whole({path: [text] for path, text in zip(paths, pages, strict=True)})
    except OSError as error:
        raise InputError(f"{folder}: it cannot be written ({error.strerror}).") from None


def _is_a_question_sheet(path: Path) -> bool:
    return path.is_file() and bool(_ASKS.search(path.read_text("utf-8", "replace")))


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
