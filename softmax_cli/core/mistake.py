"""How an answer to a stage may go wrong."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from softmax_cli.core.problem import Problem
from softmax_cli.maths.formula import Formula

# Writes a formula with figures for its subscripts, at some indexes.
InFigures: TypeAlias = Callable[[Formula, Mapping[str, int]], str]


class Convention(NamedTuple):
    """Another course's way, in which a mistake is none."""

    # For someone at a command line.
    advice: str
    # The problem as that course means it.
    applied_to: Callable[[Problem], Problem]


class Mistake(NamedTuple):
    """The stage by another formula. In that, the stage's own entry is the value it should have."""

    id: str
    formula: Formula
    # Ends the sentence "This is what you get when …".
    done: str | Callable[[InFigures], str] = ""
    instead: str = ""
    convention: Convention | None = None
    # For a slip in one entry, the index of each subscript.
    at: Mapping[str, int] | None = None
    # Among the forms of this mistake.
    commonness: float = 1
    # Whether it leaves nothing of its stage for a second mistake to be made in.
    stands_alone: bool = False
    is_a_guess: bool = False


def guess(formula: Formula) -> Mistake:
    """No mistake, but a rival to them all: an answer that took no work."""
    return Mistake("guess", formula, is_a_guess=True)
