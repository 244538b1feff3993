"""An answer in its setting: the key, and the figures that the person has shown before it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from softmax_cli.marking import habits as ways
from softmax_cli.marking.causes import Causes
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import Claim
from softmax_cli.marking.reworking import MAX_SHIFT, Amount, Page
from softmax_cli.maths.arithmetic import Array


class Case(NamedTuple):
    key: AnswerKey
    claim: Claim
    # Of the figures that it is worked from: those that pass but are rounded, and the wrong ones.
    passing: tuple[Claim, ...] = ()
    wrong: tuple[Claim, ...] = ()
    # The shift of each claim whose values depend on one.
    shifts: Mapping[Claim, Amount] = {}
    # The mistakes that the person is taken to go on making.
    known: Causes = ()

    def page(self, claims: Iterable[Claim] = ()) -> Page:
        """These figures and the wrong ones, less any with another shift than the latest."""
        claims = (*claims, *self.wrong)
        shifts = [
            shift for each, shift in self.shifts.items() if each is self.claim or each in claims
        ]
        shift = shifts[-1] if shifts else None
        kept = tuple(each for each in claims if self.shifts.get(each, shift) == shift)
        return Page(kept, shift, self.wrong)

    def rows(self, in_ways: ways.Ways, claims: Iterable[Claim] = ()) -> Array:
        """A row for each way, going on from these figures."""
        (rows,) = self.key.rows(self.claim, in_ways, self.page(claims), (self.known,))
        return np.asarray(rows)

    def truth(self) -> Array:
        """The true values of the entries claimed, with the person's own shift."""
        key, claim = self.key, self.claim
        if self.shifts.get(claim, MAX_SHIFT) == MAX_SHIFT:
            return claim.among(key.truth(claim.stage.name))
        return np.asarray(self.as_if_right().rows(ways.PLAIN)[0])

    def with_figures(self, claim: Claim) -> "Case":
        """The same answer, under the same shift, had these been typed."""
        shifts = {claim if each == self.claim else each: n for each, n in self.shifts.items()}
        return self._replace(claim=claim, shifts=shifts)

    def as_if_right(self) -> "Case":
        return self._replace(wrong=(), known=())

    def float_error(self) -> Array:
        """What trials, being in float64, are out by. It shows with logits such as 1e20 + 1."""
        error = self.truth() - self.as_if_right().rows(ways.PLAIN)[0]
        return np.asarray(np.nan_to_num(error, posinf=0, neginf=0))
