"""A student's figures for one answer: 0.557 says that the true value is within 0.0005 of it."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from softmax_cli.core.evaluation import USUAL_DIGITS
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Stage
from softmax_cli.maths.arithmetic import EXACT, Array, Typed, floats
from softmax_cli.maths.variable import Index

# How far rounding that is not shown may move an answer: this much, or this share of one above 1.
# In 57 published examples no right figure was further than 0.007 from the truth.
BOUND = 0.02
# Nobody is taken to work to fewer decimals than this.
FEWEST_DECIMALS = 2
# A large number is padded only to this many significant digits.
_PADDED_DIGITS = 3
# What float64 may be out by, so that a true half such as 0.125 may be rounded either way.
FLOAT_ERROR = 1e-14


def bound_of(values: Array) -> Array:
    return np.asarray(BOUND * np.maximum(np.abs(np.nan_to_num(values, posinf=0, neginf=0)), 1))


class Response:
    """One answer, flattened. Its methods compare it with any number of rows of worked values."""

    def __init__(
        self,
        part: Part,
        stage: Stage,
        answer: Answer,
        asked: int | None,
        at_least: int | None = None,
    ) -> None:
        """It is judged to the decimals `asked`, or else to its own, but `at_least` so many."""
        self.part, self.stage, self.answer = part, stage, answer
        start = (
            int(np.ravel_multi_index(part.first_index_in(stage), stage.shape)) if part.index else 0
        )
        self.at = slice(start, start + part.size_in(stage))
        typed = [Decimal(n) if type(n) is int else n for n in answer.values.ravel().tolist()]
        self.places = np.array(
            [_places(n, stage.marking.padded_to) if asked is None else asked for n in typed], float
        )
        # Whether it is held to more decimals than it would be by its own figures.
        self.is_held_to_more = at_least is not None and bool(self.places.min() < at_least)
        if at_least is not None:
            self.places = np.maximum(self.places, at_least)
        self.unit = 10.0**-self.places
        self.typed_unit = 10.0 ** -np.array([_places(n, None) for n in typed], float)
        self.values = floats(answer.values).ravel()
        # With more digits than were asked for, it is enough that those are right.
        self.figures = (
            self.values if asked is None else floats(np.array([_to(n, asked) for n in typed]))
        )
        self.is_integer = bool((self.figures == np.round(self.figures)).all())
        # How far the rounded figures inside a formula may have moved it.
        self.leeway = np.array([n.leeway if isinstance(n, Typed) else 0.0 for n in typed])
        self.error = FLOAT_ERROR * np.abs(np.nan_to_num(self.values, posinf=0, neginf=0))
        written = self.places[np.isfinite(self.places)].tolist()
        self.decimals = max(int(max(written, default=USUAL_DIGITS)), FEWEST_DECIMALS)
        self._identity = (part, self.values.tobytes(), self.places.tobytes(), self.leeway.tobytes())

    # Equal responses share their simulations, so a class costs little more than one paper.
    def __hash__(self) -> int:
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Response) and self._identity == other._identity

    @property
    def has_an_exact_formula(self) -> bool:
        """As 2/3 is. It has no rounded figure in it, so rounding cannot excuse it."""
        return any(isinstance(n, Typed) and not n.leeway for n in self.answer.values.flat)

    @property
    def decimals_shown(self) -> int:
        """The fewest that its figures can be written to, trailing zeros aside."""
        fitting = (n for n in range(self.decimals) if (self.values.round(n) == self.values).all())
        return next(fitting, self.decimals)

    def index_of(self, entry: int) -> Index:
        return tuple(map(int, np.unravel_index(self.at.start + entry, self.stage.shape)))

    def among(self, values: Array) -> Array:
        """The entries answered, out of the stage's values with any passes in front."""
        passes = values.shape[: values.ndim - len(self.stage.axes)]
        return values.reshape(*passes, -1)[..., self.at]

    def distance(self, simulated: Array) -> Array:
        """Infinite where the work broke down."""
        gap = np.where(simulated == self.values, 0, np.abs(simulated - self.values) - self.error)
        return np.where(np.isnan(gap), np.inf, gap)

    def is_rounding_of(self, simulated: Array, leeway: Array | float = 0.0) -> Array:
        gap = np.abs(simulated - self.figures) - self.error
        return np.asarray((gap <= self.unit / 2 + leeway) | (simulated == self.figures))

    def is_cut_from(self, simulated: Array) -> Array:
        lost = np.abs(simulated) - np.abs(self.figures) + self.error
        return np.asarray((simulated * self.figures >= 0) & (lost >= 0) & (lost < self.unit))

    def is_within_bound(self, simulated: Array) -> Array:
        is_near = self.distance(simulated) <= bound_of(simulated)
        return np.asarray(is_near | self.is_rounding_of(simulated))


def _places(number: Decimal, padded_to: int | None) -> float:
    """The decimals that a number is judged to. A formula is judged to them all."""
    exponent = number.as_tuple().exponent
    if isinstance(number, Typed) or not isinstance(exponent, int):
        return np.inf
    if padded_to is None:
        return -exponent
    by_size = _PADDED_DIGITS - 1 - number.adjusted() if number else padded_to
    return max(-exponent, min(padded_to, by_size))


def _to(number: Decimal, decimals: int) -> Decimal:
    if not number.is_finite():
        return number
    return number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, EXACT)
