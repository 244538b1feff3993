"""A stage: one named array, with its formula, its wording and its mistakes."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from softmax_cli.core.problem import Part, Problem
from softmax_cli.maths.arithmetic import Array, floats, is_decimal
from softmax_cli.maths.formula import (
    Entry,
    Formula,
    Roundable,
    by_hand,
    entries_in,
    nodes,
    without_roundables,
)
from softmax_cli.maths.variable import Axis, Index, Symbol, Variable

_PLURAL = r"(the )?(\w+ )?\w+[^s ]s\b"
# Writes a formula with figures for its subscripts, at some indexes.
InFigures: TypeAlias = Callable[[Formula, Mapping[str, int]], str]
# How far an exercise goes.
Phase: TypeAlias = Literal["probabilities", "loss", "gradients", "update"]
# Where a stage appears if nobody asks for it. Each has what those before it have.
Visibility: TypeAlias = Literal["hidden", "on request", "json", "tables", "quiz", "question"]
# The entries that an answer may leave out, since they go without saying as 0.
UnsaidZeros: TypeAlias = Literal["unnamed classes", "above the diagonal"]


class Topic(NamedTuple):
    """The words of a section. Stages that follow each other with one topic share the section."""

    title: str
    why: str = ""
    # What the letters of its formula stand for, where no input or earlier line says.
    where: str = ""

    # For a section that works several formulas alike, or several that have nothing in common.
    heading: Symbol | None = None
    # The name of its tables or closing words in lesson/results.py, if it has any.
    extras: str = ""
    # The sentences and formulas that its own formula is derived from. They are always shown.
    derivation: tuple[str | Symbol, ...] = ()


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


# A function of the stage itself, so that a mistake can use its right value, and only marking pays.
Mistakes: TypeAlias = Callable[["Stage"], Iterable[Mistake]]


def no_mistakes(stage: "Stage") -> Iterable[Mistake]:
    return ()


class Shift(NamedTuple):
    """Of a stage whose values depend on what was taken off the scores before exp."""

    scores: "Stage"
    # Whether this is the stage that takes it off.
    is_taken_here: bool = False
    # Recovers the shifted scores from the stage's own values, where that can be done.
    to_shifted: Callable[[Array], Array] | None = None


class Marking(NamedTuple):
    mistakes: Mistakes = no_mistakes
    # Its slips in single terms: in every output, or in the one given.
    slips: Callable[["Stage", int | None], Iterable[Mistake]] | None = None
    # The stage that it only adds up, so that a mistake there is one here.
    terms: "Stage | None" = None
    # Another right way to work it, which may depend on the answer given.
    also_right: Callable[[Array], Mistake] | None = None
    shift: Shift | None = None
    # What it was before the step of descent.
    before_the_step: "Stage | None" = None
    unit: str = ""
    adds_up_to_one: bool = False
    unsaid_zeros: UnsaidZeros | None = None
    # The decimals that a short answer is padded to.
    padded_to: int = 2


_UNMARKED = Marking()


@dataclass(frozen=True, eq=False, repr=False)
class Stage(Variable):
    """An input is a stage too, so that a mistake can misread it and the wording can quote it."""

    name: str
    subscripts: str
    # As a textbook has it, with what people round marked. An input has none.
    formula: Formula | None
    _: KW_ONLY
    wording: Wording
    marking: Marking = _UNMARKED
    visibility: Visibility = "question"
    # The graph sets this, and how samples are laid out.
    phase: Phase = "probabilities"
    is_transposed: bool = False
    # An input's values and axes. Any other stage has the axes of its formula, unless it says.
    given: Array | None = None
    axes: tuple[Axis, ...] = ()
    # The formula rearranged, where the textbook's would lose digits. A test holds the two equal.
    stable: Formula | None = None
    # Whether it stays in the calculator on paper, and so is never rounded.
    is_unwritten: bool = False
    # Its values are entries of this stage, so they need no rounding and are shown as those are.
    picked_from: "Stage | None" = None
    # Its values are indexes along the last axis of this stage: those of its largest entries.
    argmax_of: "Stage | None" = None
    # Raises an error if its values cannot be evaluated on from.
    refuse: Callable[[Array], None] | None = None
    # The name of the person's own formula that it is, or is a step or a derivative of.
    user_formula: str = ""

    def __post_init__(self) -> None:
        if self.formula and not self.axes:
            axes = self.formula.axes
            object.__setattr__(self, "axes", tuple(axes[each] for each in self.subscripts))

    def __getitem__(self, subscripts: str) -> Entry:
        return Entry(self, subscripts)

    @property
    def symbol(self) -> Symbol:
        return self.wording.symbol

    @property
    def as_part(self) -> Part:
        return Part(self.name, self.name)

    def at(self, index: Index) -> dict[str, int]:
        """An entry's index, by subscript."""
        return dict(zip(self.subscripts, index, strict=True))

    @property
    def is_given(self) -> bool:
        return self.formula is None

    @property
    def is_always_one(self) -> bool:
        """As the divisor of a loss that is summed, or is in nats."""
        is_a_setting = not (self.axes or self.user_formula)
        return is_a_setting and self.given is not None and self.given.item() == 1

    @property
    def is_rounded(self) -> bool:
        """Whether a person who works on paper rounds it."""
        return not (self.is_given or self.is_unwritten or self.picked_from or self.argmax_of)

    @property
    def is_listed(self) -> bool:
        """Whether it can be in the JSON."""
        return self.visibility != "hidden"

    @property
    def can_be_answered(self) -> bool:
        """So can a step that only the working shows."""
        return self.is_listed or self.wording.topic is not None

    @cached_property
    def needs(self) -> list[str]:
        entries = entries_in(self.formula) if self.formula else []
        return list(dict.fromkeys(entry.variable.name for entry in entries))

    @cached_property
    def plain_formula(self) -> Formula:
        assert self.formula
        return without_roundables(self.formula) if self.roundable else self.formula

    @cached_property
    def by_hand(self) -> Formula:
        assert self.formula
        return by_hand(self.formula)

    @cached_property
    def roundable(self) -> str:
        """The figure inside it that some people round, such as e, if it has one."""
        parts = nodes(self.formula) if self.formula else ()
        return next((part.figure for part in parts if isinstance(part, Roundable)), "")

    @cached_property
    def forms(self) -> Sequence[Formula]:
        return self.wording.forms or ([] if self.is_given else [self.plain_formula])

    @cached_property
    def in_floats(self) -> Array:
        """An input's values. Stored weights stay as they are, since a copy may be large."""
        assert self.given is not None
        return floats(self.given) if is_decimal(self.given) else self.given

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return list(self.marking.mistakes(self))


def given(
    name: str,
    values: Array,
    *axes: Axis,
    wording: Wording,
    marking: Marking = _UNMARKED,
    visibility: Visibility = "hidden",
    is_transposed: bool = False,
) -> Stage:
    """An input of the problem."""
    has_rows = bool(axes) and axes[0].is_rows
    subscripts = "nj"[: len(axes)] if has_rows else {0: "", 1: "j", 2: "ij"}[len(axes)]
    return Stage(
        name,
        subscripts,
        None,
        wording=wording,
        marking=marking,
        visibility=visibility,
        is_transposed=is_transposed,
        given=values.reshape([axis.size for axis in axes]),
        axes=axes,
    )


def intermediate(
    name: str,
    subscripts: str,
    formula: Formula,
    symbol: Symbol,
    marking: Marking = _UNMARKED,
    picked_from: Stage | None = None,
) -> Stage:
    """It has no lines, and nobody is asked for it, so it is never rounded."""
    stage = Stage(name, subscripts, formula, wording=Wording(symbol), marking=marking)
    return replace(
        stage, visibility="hidden", is_unwritten=not picked_from, picked_from=picked_from
    )


def with_mistakes(stage: Stage, more: Mistakes) -> Stage:
    """A stage that is not yet in a graph, with the mistakes of its place in a network too."""
    own = stage.marking.mistakes
    return replace(stage, marking=stage.marking._replace(mistakes=lambda it: [*own(it), *more(it)]))
