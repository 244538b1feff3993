"""A problem's stages in order, each a formula over earlier ones."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from softmax_cli.core.problem import Part, Problem
from softmax_cli.core.stage import Phase, Stage, Visibility
from softmax_cli.maths.formula import Formula
from softmax_cli.maths.variable import Symbol, symbol_for


class Layer(NamedTuple):
    # A row for each input, and one more where the bias is folded in. A column for each output.
    W: Stage
    b: Stage | None = None
    # The key that its bias has, or would have.
    bias_key: str = ""


class Graph:
    # The softmax's output, and what puts its entries in order. The network sets both.
    result: Stage
    scores: Stage
    # All up to the result in one formula, as a course writes it. It has none from probabilities.
    in_one_formula: Symbol | None = None

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # The phase of the stages that are added next.
        self.phase: Phase = "probabilities"
        # The sample or query that is evaluated in full.
        self.worked_row = 0
        # Whether each step is given as a matrix, and not only the results.
        self.shows_every_matrix = False
        # The stages that the table of results gives whole.
        self.in_the_result: tuple[str, ...] = ()
        # For a question sheet: a sentence for each of some stages that an answer may rest on.
        self.conventions: dict[str, str] = {}
        # From the first to the output layer, before any step of descent.
        self.layers: list[Layer] = []
        # For a stage that an own loss also uses directly, as a penalty does: that term's gradient.
        self.direct_gradients: dict[str, Formula] = {}
        # And how that, or the gradient of the logits, comes of the loss.
        self.derivations: dict[str, tuple[str | Symbol, ...]] = {}
        self._restate: Callable[[Stage], Stage] | None = None
        self._restated: dict[str, Stage] = {}
        self._stages: dict[str, Stage] = {}
        self._sources: dict[str, frozenset[str]] = {}

    def add(self, stage: Stage) -> Stage:
        """Gives the stage as the graph has it, which is the one for later formulas to use."""
        first_name = stage.name
        if self._restate:
            stage = self._restate(stage)
        if self.problem.let and stage.name != stage.user_formula:
            stage = self._giving_way(stage)
        if stage.name in self._stages:
            raise ValueError(f"the graph already has a stage called {stage.name}")
        has_samples = len(stage.axes) == 2 and stage.axes[0].is_rows
        is_transposed = self.problem.by_column if has_samples else stage.is_transposed
        if (stage.phase, stage.is_transposed) != (self.phase, is_transposed):
            stage = replace(stage, phase=self.phase, is_transposed=is_transposed)
        self._stages[stage.name] = stage
        if self._restate:
            self._restated[first_name] = stage
        if stage.user_formula:
            # One by one, since a long chain of formulas would be too deep to recurse along.
            self.sources(stage.name)
        return stage

    def _giving_way(self, stage: Stage) -> Stage:
        """A name or a letter that the person has used is theirs."""
        if stage.name in self.problem.let:
            stage = replace(stage, name=f"built-in {stage.name}")
        if stage.symbol.plain in self.problem.let:
            return replace(stage, wording=stage.wording._replace(symbol=symbol_for(stage.name)))
        return stage

    @contextmanager
    def restating(self, restate: Callable[[Stage], Stage]) -> Iterator[dict[str, Stage]]:
        """For a second pass, whose stages need other names. It gives them by their old names."""
        self._restate = restate
        yield self._restated
        self._restate = None

    def symbol_for(self, name: str, usual: str = "") -> Symbol:
        """An input's symbol: the person's own letter, where they used another."""
        return symbol_for(self.problem.own_letters.get(name) or usual or name)

    def __getitem__(self, name: str) -> Stage:
        return self._stages[name]

    def __contains__(self, name: str) -> bool:
        return name in self._stages

    def __iter__(self) -> Iterator[Stage]:
        return iter(self._stages.values())

    @property
    def listed(self) -> list[str]:
        return [stage.name for stage in self if stage.is_listed]

    @property
    def results(self) -> list[str]:
        """The stages that a question would ask for."""
        return [part.stage for part in self.parts("question")]

    def parts(self, visibility: Visibility) -> list[Part]:
        return [stage.as_part for stage in self if stage.visibility == visibility]

    def is_from_an_own_loss(self, stage: Stage) -> bool:
        """Of a user's formula or a step of one: whether it is a derivative of their loss."""
        return stage.phase == "gradients" and self[stage.user_formula].phase == "loss"

    def sources(self, name: str) -> frozenset[str]:
        """All that a stage is computed from, however far back."""
        if name not in self._sources:
            needs = self[name].needs
            self._sources[name] = frozenset(needs).union(*map(self.sources, needs))
        return self._sources[name]

    def with_sources(self, *names: str) -> frozenset[str]:
        return frozenset(names).union(*map(self.sources, names))

    def leading_to(self, name: str) -> list[Stage]:
        """The stage's sources in order, and then the stage itself."""
        sources = self.sources(name)
        return [stage for stage in self if stage.name in sources or stage.name == name]

    @property
    def in_the_softmax(self) -> list[Stage]:
        """From what follows the scores to the result."""
        stages = self.leading_to(self.result.name)
        return [stage for stage in stages if self.scores.name in self.sources(stage.name)]

    @property
    def softmax_steps(self) -> list[Stage]:
        """The same, less the division by a temperature, which only prepares its input."""
        return [stage for stage in self.in_the_softmax if "temperature" not in stage.needs]

    @property
    def softmax_input(self) -> Stage:
        """What goes into the softmax, after any temperature, scale and mask."""
        return self[self.softmax_steps[0].needs[0]]

    def in_order(self, parts: Iterable[Part]) -> list[Part]:
        """As they are evaluated."""
        names = list(self._stages)
        return sorted(parts, key=lambda part: (names.index(part.stage), part.index or ()))

    def wholes(self, parts: Collection[Part]) -> dict[Part, Part]:
        """Entries or rows that make up a stage are that stage, unless they were asked singly."""
        loose = [part for part in parts if part.index and part not in self.problem.ask]
        counts = Counter((part.stage, part.is_row) for part in loose)
        return {part: part for part in parts} | {
            part: part.whole
            for part in loose
            if counts[part.stage, part.is_row] * part.size_in(self[part.stage])
            == self[part.stage].size
            if part.whole not in parts and not counts[part.stage, not part.is_row]
        }
