"""A problem's single values, such as its layout, temperature and title."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, get_args

from softmax_cli import limits
from softmax_cli.core.problem import Layout
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.reading.arrays import adds_up_to_one, read_plain, read_row
from softmax_cli.text import counted, listed, quoted


def one_of(choices: Sequence[str], fix: str = "") -> Callable[[Any], str]:
    def read(value: Any) -> str:
        typed = str(value).lower().replace("×", "x").replace(" ", "").removesuffix(".0")
        for choice in choices:
            if choice.lower() == typed:
                return choice
        raise InputError(
            f"{quoted(str(value))} is not offered. Use {fix or listed(choices, 'or')}."
        )

    return read


layout = one_of(get_args(Layout), "HxC (a column for each class) or CxH (a row for each class)")


def one_number(value: Any, is_allowed: Callable[[float], bool], wanted: str) -> Array:
    number = read_plain(value).reshape(1, -1)
    if number.size != 1:
        raise InputError(f"it has {counted(number.size, 'number')}. Give one.")
    if not is_allowed(floats(number).item()):
        raise InputError(f"it must be {wanted}.")
    return number


def one_decimal(value: Any, is_allowed: Callable[[float], bool], wanted: str) -> Decimal:
    return Decimal(str(one_number(value, is_allowed, wanted).item()))


def read_integer(value: Any, least: int, most: float = float("inf")) -> int:
    span = f"from {least} to {most}" if isinstance(most, int) else f"of {least} or more"
    wanted = f"a whole number {span}"
    number = one_number(value, lambda n: least <= n <= most and n % 1 == 0, wanted)
    return int(number.item())


def count(value: Any) -> int:
    return read_integer(value, 1)


def digits(value: Any) -> int:
    return read_integer(value, 0, limits.DIGITS)


def above_zero(examples: str) -> Callable[[Any], Array]:
    wanted = f"one number above 0, such as {examples}"
    return lambda value: one_number(value, lambda n: 0 < n < float("inf"), wanted)


def share(value: Any) -> Decimal:
    return one_decimal(value, lambda n: 0 <= n <= 1, "a share from 0 to 1")


def are_shares(text: str) -> bool:
    try:
        shares = read_plain(text).ravel()
    except InputError:
        return False
    return bool((floats(shares) >= 0).all()) and adds_up_to_one(shares)


def top_p(value: Any) -> Array:
    return one_number(value, lambda n: 0 < n <= 1, "above 0 and at most 1, such as 0.9")


def read_temperatures(value: Any) -> list[Array]:
    """One or several, each as a Problem holds it."""
    if isinstance(value, str) and re.fullmatch(r"\s*\d+,\d+\s*", value):
        whole, rest = value.strip().split(",")
        raise InputError(
            f"{whole},{rest} can be read two ways. Write {whole}.{rest} for one, "
            f'or "{whole} {rest}" for two.'
        )
    temperatures = read_row(value).array
    if not ((floats(temperatures) > 0) & (floats(temperatures) < float("inf"))).all():
        raise InputError("it must be above 0, such as 0.5 or 2.")
    if temperatures.size > limits.TEMPERATURES:
        raise InputError(f"give at most {limits.TEMPERATURES} at once.")
    return [temperatures[:, [n]] for n in range(temperatures.size)]


def temperature(value: Any) -> Array | None:
    first, *others = read_temperatures(value)
    if others:
        raise InputError("give one. Only the explain command sets several side by side.")
    return None if first.item() == 1 else first


def tolerance(value: Any) -> Decimal:
    if "%" in str(value):
        raise InputError("it is a distance, not a share of the answer. Give one such as 0.01.")
    return one_decimal(value, lambda n: 0 <= n < float("inf"), "a distance, such as 0.01")


def switch(value: Any) -> bool:
    if value not in (True, False):
        raise InputError("it must be true or false, with no quotes.")
    return bool(value)


def free_text(value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise InputError("it must be text, in quotes.")
    return str(value or "").strip()
