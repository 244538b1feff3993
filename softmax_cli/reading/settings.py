"""A problem's single values: layout, temperature, log base, title and description."""

from typing import Any

from softmax_cli.core.arithmetic import Array, floats
from softmax_cli.core.problem import LOG_BASES, Layout, LogBase
from softmax_cli.errors import InputError
from softmax_cli.reading.arrays import read_plain
from softmax_cli.text import quoted

_LAYOUTS: dict[str, Layout] = {"hxc": "HxC", "cxh": "CxH"}


def read_layout(value: Any) -> Layout:
    layout = _LAYOUTS.get(str(value).lower().replace("×", "x").replace(" ", ""))
    if layout is None:
        raise InputError(
            f"{quoted(str(value))} is not known. Use HxC (a column for each class) "
            "or CxH (a row for each class)."
        )
    return layout


def read_log_base(value: Any) -> LogBase:
    for base in LOG_BASES:
        if base == str(value).strip().lower().removesuffix(".0"):
            return base
    raise InputError(f"{quoted(str(value))} is not offered. Use e, 2 or 10.")


def read_temperature(value: Any) -> Array:
    temperature = read_plain(value).reshape(-1)
    if len(temperature) != 1 or not 0 < floats(temperature)[0] < float("inf"):
        raise InputError("it must be one number above 0, such as 0.5 or 2.")
    return temperature


def read_free_text(value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise InputError("it must be text, in quotes.")
    return str(value or "").strip()
