"""Ways of doing right work, each of which ends in slightly different figures."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .working import ATTENTION, MAX_SHIFT, NO_SHIFT, OWN, WRITTEN, Working, unrounded


def near(value, places, carry=0.5):
    """Halves go away from zero, as at school, even where binary puts them a hair short."""
    return np.sign(value) * np.floor(np.abs(value) * 10**places + carry + 1e-7) / 10**places


def cut(value, places):
    return near(value, places, carry=0)


def significant(value, figures):
    power = 10 ** np.floor(np.log10(np.where(np.isfinite(value) & (value != 0), abs(value), 1)))
    return near(value / power, figures - 1) * power


def decimals(value, places):
    """As a calculator shows it: no minus on a zero, and a power of ten when it is too long."""
    return f"{near(value, places) + 0:.{places}{'f' if abs(value) < 1e10 else 'e'}}"


@dataclass(frozen=True)
class Habit:
    """How a student types an answer, rounds along the way, and departs from the usual route."""

    text: Callable
    write: Callable
    shift: dict
    changes: tuple = ()

    def answers(self, problem, stages, errors=()):
        working = Working(problem, [self.shift, *self.changes, *errors], self.write)
        typed = np.vectorize(self.text, otypes=[object])
        return {name: typed(name, np.squeeze(getattr(working, name))).tolist() for name in stages}


def calculator(digits, shift):
    return Habit(lambda _, value: decimals(value, digits), unrounded, shift)


def ways(rng, digits):
    """Every honest way, by name, for a student who answers to `digits` decimals."""
    shift = rng.choice([NO_SHIFT, NO_SHIFT, MAX_SHIFT])
    exact = calculator(digits, shift)
    stepwise = replace(exact, write=lambda _, v: near(v, digits))
    cutting = replace(exact, text=lambda _, v: decimals(cut(v, digits), digits))
    either = rng.choice([exact, stepwise])

    mixed = {line: rng.randint(2, 4) for line in WRITTEN | ATTENTION}
    mixed |= {"probabilities": digits, "attention": digits}
    # These lines may only copy another, and a copy keeps its digits.
    mixed |= {"losses": mixed["loss"], "activated": mixed["hidden"], "scaled": mixed["logits"]}
    mixed |= {f"new_{line}": mixed[line] for line in ("logits", "probabilities", "loss")}
    mixed |= dict.fromkeys(OWN, mixed["loss"])
    round_reciprocal = rng.choice([near, significant])
    other_shift = rng.choice(
        [
            lambda w, _: w.scaled[:, -1:],
            lambda w, _: w.scaled.min(axis=1, keepdims=True),
            lambda w, _: np.round(w.scaled.max(axis=1, keepdims=True)),
        ]
    )

    def route(habit, **change):
        return replace(habit, changes=(change,))

    def last_from_the_others(w, probabilities):
        others = near(probabilities[:, :-1], digits)
        return np.column_stack([others, 1 - others.sum(axis=1)])

    def rounded_twice(_, value):
        return decimals(near(value, digits + 1), digits)

    def trimmed(_, value):
        return decimals(value, digits).rstrip("0").rstrip(".")

    def log_sum(w):
        return near(np.log(w.sum), digits)

    return {
        "calculator": exact,
        "rounding each step": stepwise,
        "a guard digit": replace(exact, write=lambda _, v: near(v, digits + 1)),
        "significant digits": Habit(
            lambda _, v: f"{v + 0:#.{max(digits, 3)}g}".rstrip("."),
            lambda _, v: significant(v, max(digits, 3)),
            shift,
        ),
        "cutting the answer": cutting,
        "cutting each step": replace(cutting, write=lambda _, v: cut(v, digits)),
        "mixed precision": Habit(
            lambda line, v: decimals(v, mixed[line]), lambda line, v: near(v, mixed[line]), shift
        ),
        "rounding twice": replace(exact, text=rounded_twice),
        "e as 2.718": route(either, exp=lambda w, _: 2.718**w.shifted),
        "a rounded 1/sum": route(
            either, probabilities=lambda w, _: w.exp * round_reciprocal(1 / w.sum, max(digits, 3))
        ),
        "1 less the others": route(either, probabilities=last_from_the_others),
        "log-sum-exp": route(
            either,
            probabilities=lambda w, _: np.exp(w.shifted - log_sum(w)),
            losses=lambda w, _: w.at_target(log_sum(w) - w.shifted),
        ),
        "another shift": replace(either, shift={"shift": other_shift}),
        "zeros trimmed": replace(either, text=trimmed),
    }
