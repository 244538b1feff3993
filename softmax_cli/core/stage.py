"""A stage: one named array of the working, with its formula, its words and its mistakes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from softmax_cli.core.problem import Problem
from softmax_cli.maths.arithmetic import Array, floats, is_exact
from softmax_cli.maths.formula import Entry, Formula, Named, entries_in, nodes
from softmax_cli.maths.variable import Axis, Symbol, Variable

# How far an exercise goes.
Phase: TypeAlias = Literal["probabilities", "loss", "gradients", "update"]
# Where a stage appears if nobody asks for it. Each has what those before it have.
Visibility: TypeAlias = Literal["hidden", "on request", "json", "tables", "quiz", "question"]
# Writes a formula with figures for its letters, at some indexes.
InFigures: TypeAlias = Callable[[Formula, Mapping[str, int]], str]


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
    # For a slip in one entry, the index of each letter.
    at: Mapping[str, int] | None = None
    # Among the forms of this mistake.
    commonness: float = 1
    # Whether it leaves nothing of its stage for a second mistake to be made in.
    stands_alone: bool = False


def guess(formula: Formula) -> Mistake:
    """No mistake, but a rival to them all: an answer that took no work."""
    return Mistake("guess", formula)


class Shift(NamedTuple):
    """Of a stage whose values depend on what was taken off the scores before exp."""

    scores: "Stage"
    # The stage that takes it off.
    powers: "Stage"
    # Recovers those from the stage's own values, where that can be done.
    to_powers: Callable[[Array], Array] | None = None


@dataclass(eq=False, repr=False)
class Stage(Variable):
    """An input is a stage too, so that a mistake can misread it and the wording can quote it."""

    name: str
    letters: str
    # As a textbook has it, or the values of an input.
    formula: Formula | None
    _: KW_ONLY
    symbol: Symbol
    # As in "the logits".
    noun: str = ""
    # What the quiz adds to that, so that the question is plain.
    prompt: str = ""
    # A stage with no topic has no lines of its own.
    topic: Topic | None = None
    visibility: Visibility = "question"
    phase: Phase = "probabilities"
    given: Array | None = None
    axes: tuple[Axis, ...] = ()
    is_transposed: bool = False

    # Working it. `stable` is rearranged, where the textbook's form would lose digits.
    stable: Formula | None = None
    # Has a named part that some people round, such as e.
    by_hand: Formula | None = None
    is_rounded: bool = True
    # Its values are entries of this stage, so they need no rounding and are shown as those are.
    picked_from: "Stage | None" = None
    # From its own gradient, adds those of its sources, and gives each source with its gradient.
    backward: Callable[["Stage"], Iterable[tuple["Stage", "Stage"]]] | None = None
    # Raises an error if its values cannot be worked on from.
    refuse: Callable[[Array], None] | None = None

    # Showing it. Of these equal forms, a line takes the first that a calculator can redo.
    forms: Sequence[Formula] = ()
    # A step between that form and the result.
    via: Formula | None = None
    heading: Formula | None = None
    also_called: Symbol | None = None
    as_matrices: Symbol | None = None
    # For the picture, where the formula itself is too long.
    in_brief: Symbol | None = None
    is_symmetric: bool = False

    # Marking it.
    mistakes: Iterable[Mistake] = ()
    # Its slips in single terms: in every output, or in the one given.
    slips: Callable[[int | None], Iterable[Mistake]] | None = None
    # Another right way to work it, which depends on the answer given.
    also_right: Callable[[Array], Mistake] | None = None
    shift: Shift | None = None
    # Its values are indexes along the last axis of this stage: those of its largest entries.
    picks_among: "Stage | None" = None
    # What it was before the step of descent.
    before_the_step: "Stage | None" = None
    unit: str = ""
    adds_up_to_one: bool = False
    # The entries that an answer may leave out, since they go without saying as 0.
    unsaid_zeros: Literal["unnamed classes", "above the diagonal"] | None = None
    # The decimals that a short answer is padded to.
    padded_to: int = 2

    def __post_init__(self) -> None:
        self.is_rounded &= self.formula is not None and not (self.picked_from or self.picks_among)
        if self.formula:
            axes = self.formula.axes
            self.axes = tuple(axes[each] for each in self.letters)
            self.forms = self.forms or [self.formula]

    def __getitem__(self, letters: str) -> Entry:
        return Entry(self, letters)

    @property
    def is_given(self) -> bool:
        return self.formula is None

    @property
    def is_listed(self) -> bool:
        """Whether it can be in the JSON."""
        return self.visibility != "hidden"

    @property
    def can_be_answered(self) -> bool:
        """So can a step that only the working shows."""
        return self.is_listed or self.topic is not None

    @cached_property
    def needs(self) -> list[str]:
        entries = entries_in(self.formula) if self.formula else []
        return list(dict.fromkeys(entry.variable.name for entry in entries))

    @cached_property
    def in_floats(self) -> Array:
        """An input's values. Stored weights stay as they are, since a copy may be large."""
        assert self.given is not None
        return floats(self.given) if is_exact(self.given) else self.given

    @cached_property
    def part_by_hand(self) -> str:
        parts = nodes(self.by_hand) if self.by_hand else ()
        return next((part.symbol.plain for part in parts if isinstance(part, Named)), "")

    @cached_property
    def known_mistakes(self) -> list[Mistake]:
        """`mistakes` may be a generator, so that only marking pays for them."""
        return list(self.mistakes)


def given(name: str, values: Array, *axes: Axis, symbol: Symbol, noun: str = "") -> Stage:
    values = values.reshape([axis.size for axis in axes])
    letters = "nj" if axes and axes[0].is_rows else "ij"[2 - len(axes) :]
    return Stage(
        name, letters, None, symbol=symbol, noun=noun, visibility="hidden", given=values, axes=axes
    )
