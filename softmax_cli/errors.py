"""The one error that users see, and small helpers for wording it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from softmax_cli.text import folded, quoted

# Any two names that are shorter than this are only a letter or two apart.
_SHORTEST_WORD = 3


class Setting(NamedTuple):
    """A key that an error advises, with any value. There may be several values, as for let."""

    key: str
    values: tuple[str, ...] = ()

    @property
    def as_a_flag(self) -> str:
        flag = "--lr" if self.key == "learning_rate" else f"--{self.key.lower().replace('_', '-')}"
        typed = (f'"{value}"' if " " in value else value for value in self.values)
        return " ".join(f"{flag} {value}" for value in typed) or flag

    @property
    def as_a_key(self) -> str:
        """As JSON has it."""
        typed = [each if each.replace(".", "").isdigit() else f'"{each}"' for each in self.values]
        value = f"[{', '.join(typed)}]" if typed[1:] else "".join(typed)
        return f'"{self.key}": {value}' if value else f'"{self.key}"'


def setting(key: str, *values: str) -> Setting:
    return Setting(key, values)


class Advice:
    """A sentence of ours with a {} for each setting. Whoever shows it writes a flag or a key."""

    def __init__(self, sentence: str, *settings: Setting) -> None:
        self._sentence, self._settings = sentence, settings

    def __str__(self) -> str:
        return self._sentence.format(*(each.as_a_flag for each in self._settings))

    @property
    def with_keys(self) -> str:
        return self._sentence.format(*(each.as_a_key for each in self._settings))


class InputError(ValueError):
    """Input that cannot be used. The message says where, what is wrong, and how to mend it."""

    def __init__(
        self, *sentences: str | Advice, option: Advice | None = None, is_about_commas: bool = False
    ) -> None:
        """`option` is a fix for whoever sets the problem, and is kept from a student."""
        super().__init__(*sentences)
        self.sentences, self.option = sentences, option
        # Whether it already says that a comma may be a decimal mark.
        self.is_about_commas = is_about_commas
        self.places: tuple[str, ...] = ()
        # Lines that show the place, after all the sentences.
        self.excerpt = ""
        # Where no flag can reach, as in one question of a homework.
        self.advises_keys = False

    def __str__(self) -> str:
        option = f" {self._written(self.option)}" if self.option else ""
        return self.without_option + option + self.excerpt

    @property
    def fault(self) -> str:
        return " ".join(map(self._written, filter(None, self.sentences)))

    @property
    def without_option(self) -> str:
        return ": ".join([*self.places, self.fault])

    def _written(self, sentence: str | Advice) -> str:
        if self.advises_keys and isinstance(sentence, Advice):
            return sentence.with_keys
        return str(sentence)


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


COUNTING_FROM_ONE = Advice("If your course counts from 1, add {}.", setting("count_from", "1"))
