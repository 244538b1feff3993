"""A problem's arrays, each read in every way that it can be, until one set of readings fits."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.reading.arrays import ExpectedShape, read_array
from softmax_cli.reading.fields import Fields
from softmax_cli.reading.readings import Names, Reading, resolve
from softmax_cli.text import counted

_MATRICES = ("W1", "W2", "WQ", "WK", "WV", "K", "V")


def fitted(
    fields: Fields,
    keys: Collection[str],
    own_letters: Mapping[str, str],
    fit: Callable[[dict[str, Reading]], Problem],
) -> Problem:
    """`fit` makes a problem of one reading for each key that is given, or raises an error."""
    given, choices = [key for key in keys if key in fields], {}
    for key in given:
        with about(name := own_letters.get(key, key)):
            choices[name] = read_array(fields[key], ExpectedShape(matrix=key in _MATRICES))

    def with_how_it_was_read(by_name: dict[str, Reading]) -> Problem:
        readings = dict(zip(given, by_name.values(), strict=True))
        ambiguities = (
            (name, ambiguity) for name, each in by_name.items() for ambiguity in each.ambiguities
        )
        return replace(
            fit(readings),
            own_letters=own_letters,
            left_out=tuple(ambiguity.note(name) for name, ambiguity in ambiguities),
            print_tolerance={
                key: each.print_tolerance for key, each in readings.items() if each.print_tolerance
            },
            stored_as=tuple(each.stored_as for each in readings.values() if each.stored_as),
        )

    return resolve(choices, with_how_it_was_read)


def refuse_miscounted(labels: Names | None, count: int, noun: str) -> None:
    if labels and len(labels) != count:
        raise InputError(
            f"labels: there {'is' if len(labels) == 1 else 'are'} "
            f"{counted(len(labels), 'name')} for {counted(count, noun)}. "
            "Give one for each, or a .txt file with one a line."
        )


def refuse_if_one_list(reading: Reading, noun: str) -> None:
    """Rows such as 0,8 and 0,2 must never become two samples in silence."""
    if reading.may_be_vector:
        raise InputError(
            f"its {len(reading.array):,} rows of 2 may be one list {reading.may_be_vector}. "
            f"If they are {noun}, put them in brackets, as in [[2, 5], [1, 5]].",
            is_about_commas=True,
        )
