"""What the working, a question and the feedback say of a stage."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from softmax_cli.maths.formula import Formula
from softmax_cli.maths.variable import Symbol

_PLURAL = r"(the )?(\w+ )?\w+[^s ]s\b"


class Topic(NamedTuple):
    """The words of a section. Stages that follow each other with one topic share the section."""

    title: str
    why: str = ""
    # What the letters of its formula stand for, where no input or earlier line says.
    where: str = ""

    # For a section that works several formulas alike, or several that have nothing in common.
    heading: Symbol | None = None
    # The name of its tables or closing words in lesson/extras.py, if it has any.
    extras: str = ""


class Wording(NamedTuple):
    symbol: Symbol
    # As in "the logits".
    noun: str = ""
    # A stage with no topic has no lines of its own.
    topic: Topic | None = None
    # What the quiz adds to the noun, so that the question is plain.
    prompt: str = ""
    # The quiz's first hint, where its topic is about the stage that it leads to.
    hint: str = ""
    # As in ∂L/∂z, where the symbol is g.
    also_called: Symbol | None = None

    # A test holds each formula from here on equal to the stage's own.
    # In place of that, a line takes the first of these that a calculator can redo.
    forms: Sequence[Formula] = ()
    # A step of the line between that form and the result.
    step_between: Formula | None = None
    # In place of the first form, above the lines.
    heading: Formula | None = None

    # What the heading adds, as in hᵀ g.
    as_matrices: Symbol | None = None
    # For the picture, where the formula itself is too long.
    in_brief: Symbol | None = None
    # Whether entry [i,j] is entry [j,i], so that one line does for both.
    is_symmetric: bool = False
    # Whether finding its formula is the exercise, so that a question sheet leaves it out.
    is_the_exercise: bool = False

    @property
    def is_plural(self) -> bool:
        """As "the shifted logits" is, and "the gradient of the logits" is not."""
        return bool(re.match(_PLURAL, self.noun))

    @property
    def is_short(self) -> bool:
        """Whether the noun reads well in "These are the logits you get when …"."""
        return bool(re.fullmatch(rf"(?=the )(the \w+|{_PLURAL})", self.noun))
