"""The one place where an array's names are lined up with a problem's axes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import takewhile

from softmax_cli.core.arithmetic import EXACT, Array
from softmax_cli.errors import InputError
from softmax_cli.reading.readings import Names, Reading
from softmax_cli.reading.text.number import LITERAL
from softmax_cli.text import listed, quoted

_COUNTING = re.compile(r"(\D*)([0-9]{1,9})(\D*)")
# What may stand around every name alike, as in P(cat) or prob_cat.
_BEFORE = re.compile(r".*[\W_]|", re.S)


class KnownNames:
    """The names along each axis. The first array to name an axis sets its order."""

    def __init__(self, by_noun: Mapping[str, Names]) -> None:
        self.by_noun = dict(by_noun)

    def line_up(self, reading: Reading, row_noun: str, column_noun: str) -> Array:
        """The reading's two axes, each in the known order."""
        array, may_adopt = reading.array, not reading.names_are_unsure
        if rows := self.order(reading.rows, row_noun, may_adopt=may_adopt):
            array = array[rows]
        if columns := self.order(reading.columns, column_noun, may_adopt=may_adopt):
            array = array[:, columns]
        return array

    def order(self, names: Names, noun: str, *, may_adopt: bool = True) -> list[int] | None:
        """For each place on the axis, which of the names goes there. None leaves them be."""
        known = self.by_noun.get(noun)
        if len(names) < 2 or not noun or names == known:
            return None
        if known and (order := matching(names, known)):
            return _unless_in_order(order)
        # A problem's samples stay as they stand, since its targets may go by position.
        if (known or noun != "sample" or not may_adopt) and (order := counting(names)):
            return _unless_in_order(order)
        if known:
            _refuse_conflict(names, known)
        elif may_adopt and all(names) and len(set(names)) == len(names):
            is_index = all(LITERAL.fullmatch(name) for name in names)
            if not is_index or (noun == "sample" and counting(names) != list(range(len(names)))):
                self.by_noun[noun] = names
        return None

    def are_for(self, names: Names, noun: str) -> bool:
        """Whether these are the axis's own names, or count it."""
        known = self.by_noun.get(noun)
        if len(names) > 1 and counting(names):
            return _count(names, noun)
        return bool(known and len(names) > 1 and matching(names, known))

    def are_crossed(self, reading: Reading, row_noun: str, column_noun: str) -> bool:
        """Whether its names say that it runs the other way round."""
        rows, columns = reading.rows, reading.columns
        # Its rows' names may be known only because this very array has given them.
        if row_noun != column_noun and _count(columns, row_noun) and not _count(rows, row_noun):
            return True
        return (self.are_for(rows, column_noun) and not self.are_for(columns, column_noun)) or (
            self.are_for(columns, row_noun) and not self.are_for(rows, row_noun)
        )


def _count(names: Names, noun: str) -> bool:
    """Whether they count with this noun, as "class 1" and "h1" do."""
    if len(names) < 2 or not counting(names):
        return False
    is_unit = noun == "unit" and re.match(r"h_?[0-9]|(?i:hidden)", names[0])
    return bool(is_unit or names[0].lower().startswith(noun))


def same_name(name: str) -> str:
    """A name with its case set aside, and a number with its spelling: 1, 1.0 and 1e0 are one."""
    name = name.strip()
    if len(name) < 30 and LITERAL.fullmatch(name) and not re.search("[eE][-+]?[0-9]{3}", name):
        return f"{Decimal(name).normalize(EXACT):f}"
    return name.casefold()


def matching(names: Sequence[str], known: Sequence[str]) -> list[int] | None:
    for keys, wanted in _keys(names, known):
        places = {key: place for place, key in enumerate(keys)}
        if len(places) == len(keys) == len(wanted) and places.keys() == set(wanted):
            return [places[key] for key in wanted]
    return None


def counting(names: Sequence[str]) -> list[int] | None:
    """The order of names that only count, from 0 or from 1: 2, 0, 1 or "part 1", "part 2"."""
    parts = [_COUNTING.fullmatch(same_name(name)) for name in names]
    numbers = [int(part[2]) for part in parts if part]
    if len(numbers) < len(names) or len({(part[1], part[3]) for part in parts if part}) != 1:
        return None
    first = min(min(numbers), 1)
    if sorted(numbers) != list(range(first, first + len(numbers))):
        return None
    return sorted(range(len(numbers)), key=numbers.__getitem__)


def _keys(names: Sequence[str], known: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The two lists as they are, and then ever more loosely."""
    loosenings: tuple[Callable[[Sequence[str]], list[str]], ...] = (list, _alike, _cores)
    return ((loosened(names), loosened(known)) for loosened in loosenings)


def _alike(names: Sequence[str]) -> list[str]:
    return [same_name(name) for name in names]


def _cores(names: Sequence[str]) -> list[str]:
    def shared(texts: list[str]) -> int:
        alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        found = _BEFORE.match("".join(letters[0] for letters in alike))
        return found.end() if found else 0

    names = _alike(names)
    start, end = shared(names), shared([name[::-1] for name in names])
    return [
        same_name(re.sub(r"^y *= *|[_ ]+", "", name[start : len(name) - end])) for name in names
    ]


def _unless_in_order(order: list[int]) -> list[int] | None:
    return None if order == list(range(len(order))) else order


def _refuse_conflict(names: Names, known: Names) -> None:
    """Other names altogether go by position. Some of the same, in other places, cannot."""
    for keys, wanted in _keys(names, known):
        places = {key: place for place, key in enumerate(wanted)}
        if any(
            key in places and wanted[place : place + 1] != [key] for place, key in enumerate(keys)
        ):
            ours, theirs = (listed([*map(quoted, each)], limit=6) for each in (names, known))
            raise InputError(
                f"it names {ours}, where the problem has {theirs}. Use the same names."
            )
