"""The one error that users see, and small helpers for wording it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from softmax_cli.text import listed, quoted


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


def not_known(word: str, noun: str, spellings: Mapping[str, str]) -> InputError:
    """`spellings` maps each accepted spelling to its proper name."""
    known = list(dict.fromkeys(spellings.values()))
    hint = did_you_mean(word, spellings) or f" Use {listed(known, 'or', limit=40)}."
    return InputError(f"{quoted(word)} is not a known {noun}.{hint}")


def given_twice(name: str, spelling: str) -> InputError:
    return InputError(f"{name} is given twice, the second time as {quoted(spelling)}. Keep one.")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower()[:100], spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""
