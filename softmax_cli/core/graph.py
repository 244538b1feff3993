"""A problem's stages in order, each a formula over earlier ones."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from softmax_cli.core.problem import Part, Problem
from softmax_cli.core.stage import Phase, Stage
from softmax_cli.maths.variable import Symbol, letter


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
        # The sample or query that is worked in full.
        self.worked_row = 0
        # Whether each step is given as a matrix, and not only the results.
        self.shows_every_matrix = False
        # The stages that the table of results gives whole.
        self.in_the_result: tuple[str, ...] = ()
        # For a question sheet: a sentence for each of some stages that an answer may rest on.
        self.conventions: dict[str, str] = {}
        # From the first to the output layer, before any step of descent.
        self.layers: list[Layer] = []
        self._stages: dict[str, Stage] = {}
        self._sources: dict[str, frozenset[str]] = {}

    def add(self, stage: Stage) -> Stage:
        if stage.name in self._stages:
            raise ValueError(f"the graph already has a stage called {stage.name}")
        stage.phase = self.phase
        if len(stage.axes) == 2 and stage.axes[0].is_rows:
            stage.is_transposed = self.problem.by_column
        self._stages[stage.name] = stage
        return stage

    def backpropagate(self, loss: Stage) -> None:
        """The chain rule: each stage that has a gradient hands one on to its sources."""
        gradients = {loss: loss}
        for stage in reversed(list(self)):
            for source, gradient in (
                stage.backward(gradients[stage]) if stage.backward and stage in gradients else ()
            ):
                if source in gradients:
                    raise ValueError(f"{source.name} is used twice, and needs its shares added up")
                gradients[source] = gradient

    def letter(self, name: str, usual: str = "") -> Symbol:
        """An input's symbol: the person's own letter, where they used another."""
        return letter(self.problem.own_letters.get(name) or usual or name)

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
        return [stage.name for stage in self if stage.visibility == "question"]

    def sources(self, name: str) -> frozenset[str]:
        """All that a stage is worked from, however far back."""
        if name not in self._sources:
            needs = self[name].needs
            self._sources[name] = frozenset(needs).union(*map(self.sources, needs))
        return self._sources[name]

    def leading_to(self, name: str) -> list[Stage]:
        """The stage's sources in order, and then the stage itself."""
        sources = self.sources(name)
        return [stage for stage in self if stage.name in sources or stage.name == name]

    @property
    def in_the_softmax(self) -> list[Stage]:
        """From what follows the scores to the result."""
        return [
            s for s in self.leading_to(self.result.name) if self.scores.name in self.sources(s.name)
        ]

    def in_order(self, parts: Iterable[Part]) -> list[Part]:
        """As they are worked."""
        names = list(self._stages)
        return sorted(parts, key=lambda part: (names.index(part.stage), part.place or ()))

    def wholes(self, parts: Collection[Part]) -> dict[Part, Part]:
        """Entries or rows that make up a stage are that stage, unless they were asked singly."""
        loose = [part for part in parts if part.place and part not in self.problem.ask]
        counts = Counter((part.stage, part.is_row) for part in loose)
        return {part: part for part in parts} | {
            part: part.whole
            for part in loose
            if counts[part.stage, part.is_row] * part.size_in(self[part.stage])
            == self[part.stage].size
            if part.whole not in parts and not counts[part.stage, not part.is_row]
        }
