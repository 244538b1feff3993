"""An answer in its setting: the key, and the figures that the person has shown before it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from softmax_cli.marking import habits
from softmax_cli.marking.causes import Causes
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import Response
from softmax_cli.marking.simulation import MAX_SHIFT, Amount, ShownWork
from softmax_cli.maths.arithmetic import Array


class Submission(NamedTuple):
    key: AnswerKey
    response: Response
    # Of the figures that it is worked from: those that pass but are rounded, and the wrong ones.
    passing: tuple[Response, ...] = ()
    wrong: tuple[Response, ...] = ()
    # The shift of each response whose values depend on one.
    shifts: Mapping[Response, Amount] = {}
    # The mistakes that the person is taken to go on making.
    known: Causes = ()

    def shown_work(self, responses: Iterable[Response] = ()) -> ShownWork:
        """These figures and the wrong ones, less any with another shift than the latest."""
        responses = (*responses, *self.wrong)
        shifts = [
            shift
            for each, shift in self.shifts.items()
            if each is self.response or each in responses
        ]
        shift = shifts[-1] if shifts else None
        kept = tuple(each for each in responses if self.shifts.get(each, shift) == shift)
        return ShownWork(kept, shift, self.wrong)

    def rows(self, tried: habits.Habits, responses: Iterable[Response] = ()) -> Array:
        """A row for each habit, going on from these figures."""
        (rows,) = self.key.rows(self.response, tried, self.shown_work(responses), (self.known,))
        return np.asarray(rows)

    def truth(self) -> Array:
        """The true values of the entries answered, with the person's own shift."""
        key, response = self.key, self.response
        if self.shifts.get(response, MAX_SHIFT) == MAX_SHIFT:
            return response.among(key.truth(response.stage.name))
        return np.asarray(self.as_if_right().rows(habits.PLAIN)[0])

    def with_figures(self, response: Response) -> "Submission":
        """The same answer, under the same shift, had these been typed."""
        shifts = {response if each == self.response else each: n for each, n in self.shifts.items()}
        return self._replace(response=response, shifts=shifts)

    def as_if_right(self) -> "Submission":
        return self._replace(wrong=(), known=())

    def float_error(self) -> Array:
        """What simulation in float64 is out by. It shows with logits such as 1e20 + 1."""
        error = self.truth() - self.as_if_right().rows(habits.PLAIN)[0]
        return np.asarray(np.nan_to_num(error, posinf=0, neginf=0))
