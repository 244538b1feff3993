"""Fitting things to a width, for any format."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from softmax_cli.document import Bar, Cell, Share
from softmax_cli.maths.figures import Figure

T = TypeVar("T")
_SHORT_BAR = 8


def in_runs(
    items: Iterable[T], width_of: Callable[[T], int], room: int, gap: int = 1
) -> list[list[T]]:
    """Items in order, in as few runs as fit the room. An item is never split or dropped."""
    runs: list[list[T]] = []
    used = 0
    for item in items:
        width = width_of(item)
        if runs and used + gap + width <= room:
            runs[-1].append(item)
            used += gap + width
        else:
            runs.append([item])
            used = width
    return runs


def is_flush_right(column: Sequence[Cell]) -> bool:
    return any(isinstance(c, Figure) or (isinstance(c, Bar) and c.share < 0) for c in column)


def on_the_point(numbers: Sequence[str]) -> list[str]:
    """Pad a column of numbers so that their decimal points line up."""
    if not all(re.fullmatch(r"-?[\d.]+", number) for number in numbers):
        return [number.rjust(max(map(len, numbers))) for number in numbers]
    parts = [number.partition(".") for number in numbers]
    before = max(len(whole) for whole, _, _ in parts)
    after = max(len(point + decimals) for _, point, decimals in parts)
    return [whole.rjust(before) + (point + rest).ljust(after) for whole, point, rest in parts]


def bar(share: float, width: int) -> str:
    if share < 0:
        # There are eighths of a cell from the left, but only a half from the right.
        full, half = divmod(round(-share * width * 2), 2)
        return ("▐" * half + "█" * full).rjust(width)
    full, eighths = divmod(round(min(share, 1) * width * 8), 8)
    return "█" * full + " ▏▎▍▌▋▊▉"[eighths].strip()


def drawing_of(share: Share) -> str:
    """A shade is darker by quarters, and is blank only for nothing at all."""
    value = float(share.figure.value)
    if share.look == "bar":
        return bar(value, _SHORT_BAR)
    return 2 * (" ░▒▓█"[min(int(value * 4), 3) + 1] if value else " ")
