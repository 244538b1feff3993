"""A wrong stage that is to be diagnosed, and a mistake that fits it."""

from collections.abc import Mapping
from typing import NamedTuple

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking.catalogue import Mistake
from softmax_cli.marking.claim import Claim


class Case(NamedTuple):
    """A wrong stage, among all that the person answered."""

    stage: str
    claims: Mapping[str, Claim]
    wrong: Array
    shift: bool

    @property
    def claim(self) -> Claim:
        return self.claims[self.stage]


class Match(NamedTuple):
    mistake: Mistake
    # The later stages that the mistake gives too.
    explains: frozenset[str] = frozenset()
    # Whether it needs no early rounding or cut-off digits.
    is_exact: bool = True
