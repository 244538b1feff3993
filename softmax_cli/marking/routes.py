"""The ways that a person may have rounded, and the stages worked along all of them at once."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import e, inf
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, total
from softmax_cli.core.problem import Problem
from softmax_cli.core.rounding import round_floats
from softmax_cli.core.solution import is_copied
from softmax_cli.core.steps import MATRICES, TEXTBOOK
from softmax_cli.core.working import Steps, Working


class Route(NamedTuple):
    """The digits that are kept at each point, and the person's other habits."""

    shift: bool = True
    inputs: float = inf
    products: float = inf
    logits: float = inf
    shifted: float = inf
    exp: float = inf
    sum: float = inf
    probabilities: float = inf
    later: float = inf
    significant: bool = False
    cut: bool = False
    # The route of explain --round-steps, which never lets a tiny value become 0.
    printed: bool = False
    sum_before_rounding: bool = False
    loss_from_sum: bool = False
    e: float = e


# The field of a route that says how each stage is rounded. Any other stage goes by `later`.
_ROUNDED_BY = {
    "products": "products",
    "dot_products": "logits",
    "logits": "logits",
    "scaled": "shifted",
    "shifted": "shifted",
    "exp": "exp",
    "sum": "sum",
    "probabilities": "probabilities",
}
_POINTS = ("products", "logits", "shifted", "exp", "sum", "probabilities", "later")
_BY_HAND = (4, 3, 2)


class Routes:
    """Routes as columns, one row each, so that numpy follows them all in one pass."""

    def __init__(self, routes: Sequence[Route]) -> None:
        columns = zip(Route._fields, zip(*routes, strict=True), strict=True)
        self._columns = {name: np.array(column)[:, None] for name, column in columns}
        # The fewest digits that each route keeps anywhere.
        kept = np.array([self[point] for point in ("inputs", *_POINTS)])
        self.digits: Array = kept.min(axis=0)
        # Whether it rounds to the same 2 or more digits wherever it rounds at all.
        is_even = (np.isinf(kept) | (kept == self.digits)).all(axis=0)
        self.is_plain: Array = is_even & (self.digits > 1) & ~self["cut"]

    def __getitem__(self, field: str) -> Array:
        return self._columns[field]

    def __len__(self) -> int:
        return len(self.digits)

    def written(self, values: Array, field: str, *, matrix: bool = False) -> Array:
        if np.isinf(self[field]).all():
            return values
        digits, significant, cut, printed = (
            self[name][..., None] if matrix else self[name]
            for name in (field, "significant", "cut", "printed")
        )
        return round_floats(values, digits, significant=significant, cut=cut, keep_tiny=printed)


@cache
def common_routes(most: int) -> Routes:
    """Enough to recognize a mistake that was made on paper."""
    habits = [{}, *(_throughout(digits, printed=True) for digits in _BY_HAND)]
    habits += [_throughout(digits) | {"products": inf} for digits in _BY_HAND]
    return Routes(list(_with_and_without_shift(habits))[: max(most, 2)])


def unrounded_routes() -> Routes:
    """Just the two that round nothing: with the shift, and without."""
    return common_routes(2)


def every_route(problem: Problem, most: int, early_figures: Array) -> Routes:
    """The likeliest come first, since a large layer has room for only a few.

    `early_figures` are those before the shift. Rounding that leaves them alone needs no route.
    """
    habits = [{}, *(_throughout(digits, printed=True) for digits in range(2, limits.DIGITS + 1))]
    for digits in (*_BY_HAND, 5, 6):
        habits += [_throughout(digits), _throughout(digits, cut=True)]
        habits += [_throughout(digits, cut=True) | {"products": inf}]
        habits += [_throughout(digits, significant=True)] if digits > 2 else []
    for kept, short_e in product((inf, *_BY_HAND), (2.718, 2.72, 2.71)):
        habits.append({"e": short_e, "exp": kept, "probabilities": kept})
    habits += [
        early | middle | late
        for early, middle, late in product(
            _early(problem, early_figures), _middle(), _late(problem)
        )
        # A habit holds all along its route, and 2 significant digits are too few for a logit.
        if not ("significant" in middle and 2 in early.values())
    ]
    return Routes(list(_with_and_without_shift(habits))[: max(most, 2)])


def _throughout(digits: float, **habits: Any) -> dict[str, Any]:
    return dict.fromkeys(_POINTS, digits) | habits


def _with_and_without_shift(habits: list[dict[str, Any]]) -> Iterator[Route]:
    return (Route(shift, **habit) for habit in habits for shift in (True, False))


def _early(problem: Problem, figures: Array) -> Iterator[dict[str, Any]]:
    """Rounding begins at any point up to the shift. A quotient may stay in the calculator."""
    yield {}
    points = ("inputs", "products", "logits", "shifted")
    telling = [d for d in _BY_HAND if not np.allclose(figures, figures.round(d), 0, 1e-12)]
    for digits, start in product(telling, range(0 if problem.layer else 2, len(points))):
        yield dict.fromkeys(points[start:], digits)
        if problem.has_temperature and points[start] in ("products", "logits"):
            yield dict.fromkeys(points[start:-1], digits)


def _middle() -> Iterator[dict[str, Any]]:
    """The exponentials and their sum often have a precision of their own."""
    yield {}
    for digits in (*_BY_HAND, 1):
        yield {"exp": digits}
        yield {"exp": digits, "sum": digits, "sum_before_rounding": True}
    for digits in _BY_HAND:
        yield {"sum": digits}
        yield from ({"exp": more, "sum": digits} for more in _BY_HAND if more > digits)
        yield {"exp": digits, "cut": True}
    for digits in (4, 3):
        yield {"exp": digits, "significant": True}
        yield {"exp": digits, "sum": digits, "significant": True}


def _late(problem: Problem) -> Iterator[dict[str, Any]]:
    yield {}
    if problem.target is not None:
        for digits in _BY_HAND:
            yield {"probabilities": digits, "later": digits}
            if problem.has_temperature or problem.log_base != "e":
                yield {"probabilities": digits}
        yield {"loss_from_sum": True}


class Passes(Working):
    """A problem in floats, worked along each route, with any steps swapped for others."""

    def __init__(self, problem: Problem, routes: Routes, swapped: Steps) -> None:
        self.routes = routes
        on_paper: Steps = {
            "products": lambda _: self._products(),
            "power": lambda w: np.where(routes["shift"], w["shifted"], w.scores),
            "exp": lambda w: np.exp(w["power"] * np.log(routes["e"])),
            "sum": lambda w: total(
                np.where(routes["sum_before_rounding"], w.unrounded("exp"), w["exp"])
            ),
            "log_probabilities": lambda w: np.where(
                routes["loss_from_sum"],
                w["power"] - np.log(w["sum"]),
                TEXTBOOK["log_probabilities"](w),
            ),
            "grad_hidden": lambda _: self._hidden_gradient(),
        }
        super().__init__(problem, {**TEXTBOOK, **on_paper, **swapped}, self._write_down)
        self._rows: dict[str, Array] = {}

    def rows(self, stage: str) -> Array:
        """The stage before its own rounding, as (variants, routes, entries)."""
        if stage not in self._rows:
            self._rows[stage] = self._as_rows(stage, self.unrounded(stage))
        return self._rows[stage]

    def written_rows(self, stage: str) -> Array:
        """The stage as each route writes it down, as (routes, entries)."""
        return np.asarray(self._as_rows(stage, self[stage])[0])

    def _as_rows(self, stage: str, values: Array) -> Array:
        flat = values.reshape(*values.shape[:-2], -1) if stage in MATRICES else values
        return np.broadcast_to(flat, np.broadcast_shapes(flat.shape, (1, len(self.routes), 1)))

    def _write_down(self, stage: str, values: Array) -> Array:
        if stage in ("max", "power"):
            return values
        field = _ROUNDED_BY.get(stage, "later")
        written = self.routes.written(values, field, matrix=stage in MATRICES)
        if is_copied(self.problem, stage):
            return np.where(self.routes["printed"], values, written)
        return written

    def _products(self) -> Array:
        hidden = self.routes.written(self.problem.inputs, "inputs")
        return np.asarray(
            hidden[..., None] * self.routes.written(self.layer.weights, "inputs", matrix=True)
        )

    def _hidden_gradient(self) -> Array:
        at_once = TEXTBOOK["grad_hidden"](self)
        if not self.layer.is_small:
            return at_once
        terms = self.layer.weights * self["grad_logits"][..., None, :]
        one_by_one = self.routes.written(terms, "products", matrix=True).sum(axis=-1)
        return np.where(self.routes["printed"], at_once, one_by_one)
