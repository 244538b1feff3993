"""The one place where an array's names are lined up with a problem's axes.

Real names must match those that the axis already has. Names that only count go by their numbers.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import takewhile

from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import EXACT, Array
from softmax_cli.reading.readings import Names, Reading
from softmax_cli.reading.scanner import LITERAL
from softmax_cli.text import listed, quoted

_NUMBERED = re.compile(r"(\D*)([0-9]{1,9})(\D*)")
_INTEGER = re.compile(r"-?[0-9]{1,18}(\.0*)?")
# What may stand around every name alike, as in P(cat) or prob_cat.
_BEFORE = re.compile(r".*[\W_]|", re.S)


class KnownNames:
    """The names along each axis. The first array to name an axis sets its order."""

    def __init__(self, by_noun: Mapping[str, Names]) -> None:
        self.by_noun, self._stated = dict(by_noun), set(by_noun)

    def line_up(self, reading: Reading, row_noun: str, column_noun: str) -> Array:
        """The reading's two axes, each in the known order."""
        array = reading.array
        if rows := self.order(reading.rows, row_noun):
            array = array[rows]
        is_a_header = matching(reading.caption, self.by_noun.get(column_noun, ()))
        names = reading.caption if is_a_header and len(is_a_header) == array.shape[1] else ()
        if columns := self.order(reading.columns or names, column_noun):
            array = array[:, columns]
        return array

    def order(self, names: Names, noun: str) -> list[int] | None:
        """For each place on the axis, which of the names goes there. None leaves them be."""
        known = self.by_noun.get(noun, ())
        if len(set(names)) < 2 or not noun or names == known:
            return None
        order = matching(names, known) or self._by_count(names, noun)
        if order:
            return None if order == sorted(order) else order
        if are_real(known):
            ours, theirs = (listed([*map(quoted, each)], limit=6) for each in (names, known))
            raise InputError(
                f"it names {ours}, where the problem has {theirs}. Use the same names."
            )
        # A sentence may have the same token twice.
        are_usable = all(names) and (len(set(names)) == len(names) or noun in ("key", "query"))
        if noun not in self._stated and are_usable:
            self.by_noun[noun] = names
        return None

    def _by_count(self, names: Names, noun: str) -> list[int] | None:
        order = counting(names)
        if not order or noun in self.by_noun:
            return order
        if noun == "class" and _numbers_in(names)[order[0]] == 1:
            self.by_noun[noun] = tuple(names[place] for place in order)
        if noun == "sample" and order != sorted(order):
            # A problem's samples stay as they stand, since its targets may go by position.
            self.by_noun[noun] = names
            return sorted(order)
        return order

    def are_for(self, names: Names, noun: str) -> bool:
        """Whether these are the axis's own names, or count with its noun as "h1" does."""
        if are_real(names):
            return bool(matching(names, self.by_noun.get(noun, ())))
        start = r"h_?[0-9]|hidden|unit" if noun == "unit" else noun
        return len(names) > 1 and bool(re.match(start, names[0], re.I))

    def are_crossed(self, reading: Reading, row_noun: str, column_noun: str) -> bool:
        """Whether its names say that it runs the other way round."""
        rows, columns = reading.rows, reading.columns
        return (self.are_for(rows, column_noun) and not self.are_for(columns, column_noun)) or (
            self.are_for(columns, row_noun) and not self.are_for(rows, row_noun)
        )


def are_real(names: Names) -> bool:
    return len(set(names)) > 1 and not counting(names)


def same_name(name: str) -> str:
    """A name with its case set aside, and a number with its spelling: 1, 1.0 and 1e0 are one."""
    name = name.strip()
    if len(name) < 30 and LITERAL.fullmatch(name) and not re.search("[eE][-+]?[0-9]{3}", name):
        return f"{Decimal(name).normalize(EXACT):f}"
    return name.casefold()


def matching(names: Sequence[str], known: Sequence[str]) -> list[int] | None:
    """The two lists are compared as they are, and then ever more loosely."""
    if len(names) != len(known):
        return None
    loosenings: tuple[Callable[[Sequence[str]], list[str]], ...] = (list, _alike, _cores)
    for loosened in loosenings:
        places, wanted = {key: n for n, key in enumerate(loosened(names))}, loosened(known)
        if len(places) == len(wanted) and places.keys() == set(wanted):
            return [places[key] for key in wanted]
    return None


def counting(names: Sequence[str]) -> list[int] | None:
    """The order of names that only count, from 0 or from 1: 2, 0, 1 or "part 1", "part 2"."""
    numbers = _numbers_in(names)
    first = min([*numbers, 1])
    if not numbers or sorted(numbers) != list(range(first, first + len(numbers))):
        return None
    return sorted(range(len(numbers)), key=numbers.__getitem__)


def own_numbers(labels: Names) -> list[int]:
    """Those of labels that are whole numbers, or that count from 1 as "class 1" does."""
    if all(map(_INTEGER.fullmatch, labels)):
        return [int(Decimal(label)) for label in labels]
    numbers = _numbers_in(labels)
    return numbers if counting(labels) and 0 not in numbers else []


def numbering(names: Names, noun: str, count_from: int) -> Names:
    """What names each entry in an answer. It is empty where the entry's index does."""
    if noun == "class" and (numbers := own_numbers(names)):
        return tuple(map(str, numbers))
    owners = {same_name(name): n for n, name in enumerate(names, count_from)}
    # An index that is another entry's name would be read as that entry.
    taken = {n for n in range(count_from, count_from + len(names)) if owners.get(str(n), n) != n}
    written = (name if n in taken else str(n) for n, name in enumerate(names, count_from))
    return tuple(written) if taken else ()


def _numbers_in(names: Sequence[str]) -> list[int]:
    """None, unless the names are alike but for one number in each."""
    found = (_NUMBERED.fullmatch(same_name(name)) for name in names)
    parts = [part for part in takewhile(bool, found) if part]
    are_alike = len(parts) == len(names) and len({(part[1], part[3]) for part in parts}) == 1
    return [int(part[2]) for part in parts] if are_alike else []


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
