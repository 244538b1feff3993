"""The one error that users see, and small helpers for wording it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message says what is wrong, where, and how to mend it."""


@contextmanager
def about(place: str) -> Iterator[None]:
    """Put the name of a field or file in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower()[:100], spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""
