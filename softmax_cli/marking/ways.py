"""The ways in which people work on paper: a table of styles, spelled out as many single ways."""

from functools import cache
from math import e, inf
from typing import Any, Literal, TypeAlias

import numpy as np

from softmax_cli.core.arithmetic import Array

Shift: TypeAlias = Literal["max", "none", "other"]
SHIFTS: tuple[Shift, ...] = ("max", "none", "other")
# For each habit, its forms. One that is listed twice is twice as common.
Habits: TypeAlias = dict[str, tuple[Any, ...]]

# The first form of each is what explain --round-steps does.
USUAL: Habits = {
    # Every stage alike, some stages, each to digits of its own, one coarsely, or never.
    "rounds": ("always",),
    # How many more digits they keep than they write in the answer.
    "spare_digits": (0,),
    "drops_digits_by": ("decimals",),
    "keeps_tiny_values": (True, False, False),
    "rounds_products": (True, False),
    # The products that no stage lists: those of a hidden layer, and on the way back.
    "rounds_terms": (False, True),
    "rounds_inputs": (*[False] * 9, True),
    # What they go on from, after writing a stage down.
    "goes_on_from": ("page", "page", "page", "calculator", "calculator", "either"),
    "shift": (*["max"] * 5, *["none"] * 7, "other"),
    "e": (e,),
    "adds_before_rounding": (*[False] * 11, True),
    "finds_p_by": ("dividing",),
    "finds_log_by": (*["ln_p"] * 11, "log_sum_exp"),
}
_EITHER_WAY: Habits = {"rounds": ("never", "always")}
# Each style's share of people, and the habits in which it is not usual.
STYLES: dict[str, tuple[int, Habits]] = {
    "a calculator": (6, {"rounds": ("never",)}),
    "rounding each step": (15, {}),
    "a guard digit": (7, {"spare_digits": (1, 1, 1, 2)}),
    "fewer digits on the way": (4, {"spare_digits": (-1, -1, -2)}),
    "rounding some steps": (10, {"rounds": ("sometimes",), "spare_digits": (0, 0, 0, 1, -1)}),
    "mixed precision": (18, {"rounds": ("unevenly",)}),
    "one coarse step": (4, {"rounds": ("once",)}),
    "significant digits": (
        9,
        {
            "drops_digits_by": ("significance",),
            "rounds": ("always", "always", "sometimes"),
            "spare_digits": (0, 0, 0, 1, 1, -1, 2),
        },
    ),
    "cut digits": (
        6,
        {"drops_digits_by": ("cutting",), "rounds": ("always", "always", "sometimes")},
    ),
    "a short e": (4, _EITHER_WAY | {"e": (2.718, 2.718, 2.718, 2.72, 2.72, 2.71)}),
    "a rounded 1/sum": (7, _EITHER_WAY | {"finds_p_by": ("reciprocal",)}),
    "log-sum-exp": (
        6,
        _EITHER_WAY | {"finds_p_by": ("log_sum_exp",), "finds_log_by": ("log_sum_exp",)},
    ),
    "1 less the others": (5, _EITHER_WAY | {"finds_p_by": ("one_less",)}),
}

# Where each kind of stage is rounded. Any other kind is rounded with the "later" ones.
POINT_OF = {
    "input": "inputs",
    "weights": "inputs",
    "products": "products",
    "dot": "scores",
    "bias": "scores",
    "activation": "activations",
    "scale": "powers",
    "shift": "powers",
    "exp": "exp",
    "sum": "sum",
    "normalize": "probabilities",
}
# "divisor" is 1/sum or ln(sum), for those who go by one of them.
_POINTS = (*dict.fromkeys(POINT_OF.values()), "terms", "divisor", "later")
_ROUNDED_COARSELY = (*["scores", "exp", "probabilities"] * 2, "activations", "powers", "sum")
_UNEVEN_SPARE_DIGITS = (-2, -1, -1, 0, 0, 0, 1, 1, 2, inf)

# Every table of ways opens with these. The PLAIN ones round nothing that is not on the page.
_OPENING: list[dict[str, Any]] = [
    *(
        {"rounds": "never", "goes_on_from": source, "shift": shift}
        for source in ("page", "calculator")
        for shift in SHIFTS
    ),
    *(
        {"shift": shift} | habits
        for habits in (
            {},
            {"keeps_tiny_values": False, "rounds_terms": True},
            {"keeps_tiny_values": False, "rounds_products": False},
        )
        for shift in ("max", "none")
    ),
]
PLAIN = 2 * len(SHIFTS)
# The next two are what explain --round-steps prints.
PRINTED = PLAIN + 2
# A mistake is worked in these ways alone.
COMMON = len(_OPENING)
# Enough that honest work seldom falls between them.
ALL = 2000


class Ways:
    """Ways as columns with a row for each, so that numpy follows them all in one pass."""

    def __init__(self, columns: dict[Any, Array], rows: Array) -> None:
        self._columns, self._rows = columns, rows
        self._picked: dict[Any, Array] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> Array:
        """A column, shaped to stand in front of a stage's two axes."""
        if key not in self._picked:
            self._picked[key] = self._columns[key][self._rows, None, None]
        return self._picked[key]

    def who(self, habit: str, form: Any = True) -> Array:
        """Which of them have this form of a habit."""
        if (habit, form) not in self._columns:
            self._columns[habit, form] = self._columns[habit] == form
        return self[habit, form]

    def picked(self, rows: Array) -> "Ways":
        return Ways(self._columns, self._rows[rows])


@cache
def ways(digits: int, count: int) -> Ways:
    """The first `count` ways of a person who writes this many digits."""
    luck = iter(scattered(count, len(USUAL) + 2 * len(_POINTS) + 3).T)
    shares = np.cumsum([share for share, _ in STYLES.values()])
    styles = np.searchsorted(shares, next(luck) * shares[-1])
    columns: dict[Any, Array] = {"class": next(luck)}
    for habit, usual in USUAL.items():
        draws, column = next(luck), np.empty(count, object)
        for style, (_, habits) in enumerate(STYLES.values()):
            column[styles == style] = _drawn(habits.get(habit, usual), draws[styles == style])
        column[:COMMON] = [habits.get(habit, usual[0]) for habits in _OPENING[:count]]
        columns[habit] = np.array(column.tolist())
    coarsest = _drawn(_ROUNDED_COARSELY, next(luck))
    for point in _POINTS:
        columns["digits", point] = _digits_kept(columns, point, digits, next(luck), coarsest)
        is_either = (columns["goes_on_from"] == "either") & (next(luck) < 0.5)
        columns["from_page", point] = (columns["goes_on_from"] == "page") | is_either
    return Ways(columns, np.arange(count))


def _digits_kept(
    habits: dict[Any, Array], point: str, digits: int, luck: Array, coarsest: Array
) -> Array:
    """Infinite for those who do not round at this point."""
    rounds, usual = habits["rounds"], digits + habits["spare_digits"]
    is_once = (rounds == "once") & (coarsest == point)
    goes_by_it = np.isin(habits["finds_p_by"], ("reciprocal", "log_sum_exp")) & (point == "divisor")
    kept = np.select(
        [
            goes_by_it,
            rounds == "always",
            (rounds == "sometimes") & (luck < 0.5),
            rounds == "unevenly",
            is_once,
        ],
        [
            usual + _drawn((0, 0, 0, 1, 1, 2), luck),
            usual,
            usual,
            digits + _drawn(_UNEVEN_SPARE_DIGITS, luck),
            _drawn((1, 2), luck),
        ],
        inf,
    )
    # Hardly anyone keeps a single decimal, except of exponentials that were not shifted.
    is_large = (habits["shift"] == "none") & (point in ("exp", "sum"))
    may_keep_one = is_once | (is_large & (habits["drops_digits_by"] == "decimals"))
    kept = np.maximum(kept, np.where(may_keep_one, 1, min(digits, 2)))
    return np.where(habits.get(f"rounds_{point}", True), kept, inf)


def plain_way(shift: Shift, copies: int = 1) -> Ways:
    """The way that goes on from the page, and rounds nothing else."""
    return ways(0, PLAIN).picked(np.full(copies, SHIFTS.index(shift)))


def _drawn(forms: tuple[Any, ...], luck: Array) -> Array:
    return np.asarray(np.array(forms)[(luck * len(forms)).astype(int)])


def scattered(rows: int, columns: int) -> Array:
    """Numbers from 0 to 1 that look random and never change, so neither does a verdict."""
    bits = np.arange(1, rows * columns + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    # The mixing steps of SplitMix64.
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray((bits >> np.uint64(11)) / 2.0**53).reshape(rows, columns)
