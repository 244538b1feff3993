"""The one error that users see, and small helpers for wording it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from softmax_cli.text import folded, quoted

# Any two names that are shorter than this are only a letter or two apart.
_SHORTEST_WORD = 3


class InputError(ValueError):
    """Input that cannot be used. The message says where, what is wrong, and how to mend it."""

    def __init__(self, fault: str = "", option: str = "") -> None:
        """`option` is a fix that is of use only at the command line, and not to a student."""
        super().__init__(fault, option)
        self.fault, self.option = fault, option
        self.places: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.without_option} {self.option}" if self.option else self.without_option

    @property
    def without_option(self) -> str:
        return ": ".join([*self.places, self.fault])


@contextmanager
def about(place: str) -> Iterator[None]:
    """Put the name of a field or file in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.places = (place, *error.places)
        raise


def given_twice(name: str, spelling: str) -> InputError:
    return InputError(f"{name} is given twice, the second time as {quoted(spelling)}. Keep one.")


def did_you_mean(word: str, known: Iterable[str], synonyms: Mapping[str, str] = {}) -> str:
    """A sentence that offers a known word, or nothing when none is near."""
    from difflib import get_close_matches

    typed = folded(word)[:100]
    if meant := {folded(each): name for each, name in synonyms.items()}.get(typed):
        return f" Did you mean {meant}?"
    spellings = {folded(name): name for name in known}
    closest = get_close_matches(typed, spellings, n=5, cutoff=0.3)
    nearest = next((each for each in closest if _is_near(typed, each)), None)
    return "" if nearest is None else f" Did you mean {spellings[nearest]}?"


def _is_near(typed: str, known: str) -> bool:
    """It is cut short, or a letter in four is amiss."""
    from difflib import SequenceMatcher

    length = max(len(typed), len(known))
    shared = sum(block.size for block in SequenceMatcher(None, typed, known).get_matching_blocks())
    is_cut_short = len(typed) >= _SHORTEST_WORD and known.startswith(typed)
    return is_cut_short or (length >= _SHORTEST_WORD and length - shared <= max(length // 4, 1))
