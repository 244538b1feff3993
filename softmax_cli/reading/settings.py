"""A problem's single values, such as its layout, temperature and title."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, get_args

from softmax_cli import limits
from softmax_cli.core.problem import Activation, End, Layout, LogBase, Reduction
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.reading.arrays import read_array, read_plain
from softmax_cli.reading.fields import Fields, optional
from softmax_cli.reading.readings import Reading, settle_one
from softmax_cli.text import listed, quoted


def read_settings(fields: Fields) -> dict[str, Any]:
    """Those that are given, under the names that a Problem has for them."""
    return _read(fields, _READERS)


def read_numbers(fields: Fields) -> dict[str, Array]:
    """The settings that are worked with, and so are among a Problem's arrays."""
    return _read(fields, _NUMBERS)


def _read(fields: Fields, readers: Mapping[str, Callable[[Any], Any]]) -> dict[str, Any]:
    settings = {key: optional(fields, key, read) for key, read in readers.items()}
    return {key: value for key, value in settings.items() if value is not None}


def _one_of(choices: Any, fix: str = "") -> Callable[[Any], str]:
    def read(value: Any) -> str:
        typed = str(value).lower().replace("×", "x").replace(" ", "").removesuffix(".0")
        for choice in get_args(choices):
            if choice.lower() == typed:
                return str(choice)
        offered = fix or listed(get_args(choices), "or")
        raise InputError(f"{quoted(str(value))} is not offered. Use {offered}.")

    return read


def one_number(value: Any, is_allowed: Callable[[float], bool], wanted: str) -> Array:
    number = read_plain(value).reshape(1, -1)
    if number.size != 1 or not is_allowed(floats(number).item()):
        raise InputError(f"it must be {wanted}.")
    return number


def one_decimal(value: Any, is_allowed: Callable[[float], bool], wanted: str) -> Decimal:
    return Decimal(str(one_number(value, is_allowed, wanted).item()))


def whole_number(value: Any, least: int, most: float = float("inf")) -> int:
    span = f"from {least} to {most}" if isinstance(most, int) else f"of {least} or more"
    number = one_number(
        value, lambda n: least <= n <= most and n % 1 == 0, f"a whole number {span}"
    )
    return int(number.item())


def _above_zero(value: Any, examples: str) -> Array:
    return one_number(
        value, lambda n: 0 < n < float("inf"), f"one number above 0, such as {examples}"
    )


def read_temperatures(value: Any) -> list[Array]:
    """One or several, each as a Problem holds it."""
    if isinstance(value, str) and re.fullmatch(r"\s*\d+,\d+\s*", value):
        whole, rest = value.strip().split(",")
        raise InputError(
            f"{whole},{rest} can be read two ways. Write {whole}.{rest} for one, "
            f'or "{whole} {rest}" for two.'
        )
    temperatures = settle_one(read_array(value), Reading.as_one_row).array
    if not ((floats(temperatures) > 0) & (floats(temperatures) < float("inf"))).all():
        raise InputError("it must be above 0, such as 0.5 or 2.")
    if temperatures.size > limits.TEMPERATURES:
        raise InputError(f"give at most {limits.TEMPERATURES} at once.")
    return [temperatures[:, [n]] for n in range(temperatures.size)]


def _temperature(value: Any) -> Array | None:
    temperature, *others = read_temperatures(value)
    if others:
        raise InputError("give one. Only the explain command sets several side by side.")
    return None if temperature.item() == 1 else temperature


def _tolerance(value: Any) -> Decimal:
    if "%" in str(value):
        raise InputError("it is a distance, not a share of the answer. Give one such as 0.01.")
    return one_decimal(value, lambda n: 0 <= n < float("inf"), "a distance, such as 0.01")


def _switch(value: Any) -> bool:
    if value not in (True, False):
        raise InputError("it must be true or false, with no quotes.")
    return bool(value)


def _free_text(value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise InputError("it must be text, in quotes.")
    return str(value or "").strip()


_READERS: dict[str, Callable[[Any], Any]] = {
    "layout": _one_of(Layout, "HxC (a column for each class) or CxH (a row for each class)"),
    "activation": _one_of(Activation),
    "bias_in_weights": _one_of(End),
    "by_column": _switch,
    "fair": _switch,
    "top_k": lambda value: whole_number(value, 1),
    "log_base": _one_of(LogBase),
    "reduction": _one_of(Reduction),
    "digits": lambda value: whole_number(value, 0, limits.DIGITS),
    "tolerance": _tolerance,
    "carry_forward": lambda value: one_decimal(value, lambda n: 0 <= n <= 1, "a share from 0 to 1"),
    "title": _free_text,
    "description": _free_text,
}
_NUMBERS: dict[str, Callable[[Any], Array | None]] = {
    "temperature": _temperature,
    "top_p": lambda value: one_number(
        value, lambda n: 0 < n <= 1, "above 0 and at most 1, such as 0.9"
    ),
    "learning_rate": lambda value: _above_zero(value, "0.1"),
    "divide_by": lambda value: _above_zero(value, "8 or sqrt(2)"),
}
