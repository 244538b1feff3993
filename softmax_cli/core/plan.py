"""A problem's plan: its blocks, joined into one ordered graph of stages."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from softmax_cli import limits
from softmax_cli.core.blocks import descent
from softmax_cli.core.blocks.activation import activation
from softmax_cli.core.blocks.dense import Names, dense
from softmax_cli.core.blocks.loss import loss
from softmax_cli.core.blocks.sampling import sampling
from softmax_cli.core.blocks.softmax import jacobian, readings, softmax
from softmax_cli.core.problem import START_NOUNS, Part, Problem
from softmax_cli.core.stage import Block, Phase, Stage, given


class Plan:
    """Every stage that the problem has, each after those that it needs."""

    def __init__(self, problem: Problem, *, shift: bool = True) -> None:
        self.problem = problem
        self._stages = {stage.name: stage for stage in _stages(problem, shift)}
        self._sources: dict[str, frozenset[str]] = {}
        for stage in self:
            further = (self._sources[name] for name in stage.needs)
            self._sources[stage.name] = frozenset(stage.needs).union(*further)

    def __getitem__(self, name: str) -> Stage:
        return self._stages[name]

    def __contains__(self, name: str) -> bool:
        return name in self._stages

    def __iter__(self) -> Iterator[Stage]:
        return iter(self._stages.values())

    @property
    def listed(self) -> list[str]:
        return [stage.name for stage in self if stage.listed]

    def in_order(self, parts: Iterable[Part]) -> list[Part]:
        """As they are worked."""
        names = list(self._stages)
        return sorted(parts, key=lambda part: (names.index(part.stage), part.place or ()))

    def wholes(self, parts: Collection[Part]) -> dict[Part, Part]:
        """Entries that make up a whole stage are that stage, unless they were asked for singly."""
        loose = [part for part in parts if part.place and part not in self.problem.ask]
        counts = Counter(part.stage for part in loose)
        return {part: part for part in parts} | {
            part: whole
            for part in loose
            if counts[part.stage] == self[part.stage].size
            if (whole := Part(part.stage, part.stage)) not in parts
        }

    def sources(self, name: str) -> frozenset[str]:
        """All that a stage is worked from, however far back."""
        return self._sources[name]

    def leading_to(self, name: str) -> list[Stage]:
        """The stage's sources in order, and then the stage itself."""
        return [stage for stage in self if stage.name == name or stage.name in self._sources[name]]

    def before(self, name: str, kind: str) -> Stage | None:
        """The latest of a stage's sources that is of this kind."""
        return next((s for s in reversed(self.leading_to(name)[:-1]) if s.is_a(kind)), None)

    def after(self, name: str) -> Stage:
        """The first stage that is worked from this one."""
        return next(stage for stage in self if name in stage.needs)


class _Network(NamedTuple):
    forward: list[Stage]
    loss: list[Stage]
    backward: list[Stage]


def _stages(problem: Problem, shift: bool) -> Iterator[Stage]:
    network = _network(problem, shift, spelt=True)
    phases: dict[Phase, Iterable[Stage]] = {
        "forward": [*network.forward, *sampling(problem)],
        "loss": network.loss,
        "gradients": network.backward,
    }
    if problem.samples.size == 1 and problem.classes.size <= limits.JACOBIAN_CLASSES:
        phases["loss"] = [*network.loss, jacobian(problem)]
    if problem.learning_rate is not None and network.backward:
        brief = _network(problem, shift, spelt=False)
        phases["update"] = descent.updates(network.forward, problem.learning_rate)
        phases["after"] = descent.again([*brief.forward, *brief.loss])
    for phase, stages in phases.items():
        for stage in stages:
            by_column = problem.by_column and stage.axes[-2].noun == "sample"
            yield stage._replace(phase=phase, turned=stage.turned or by_column)


def _network(problem: Problem, shift: bool, *, spelt: bool) -> _Network:
    blocks = list(_up_to_the_logits(problem, spelt))
    forward = [stage for block in blocks for stage in block.forward]
    if problem.start == "probabilities":
        forward[-1] = forward[-1]._replace(role="probabilities", listed=True)
    else:
        forward[-1] = forward[-1]._replace(role="logits", listed=True)
        forward += softmax(problem, shift)
    forward += readings(problem, shift)
    if problem.target is None:
        return _Network(forward, [], [])
    last = loss(problem, problem.target)
    backward = [stage for block in [last, *reversed(blocks)] for stage in block.backward]
    return _Network(forward, last.forward, backward)


def _up_to_the_logits(problem: Problem, spelt: bool) -> Iterator[Block]:
    samples, layers = problem.samples, problem.layers
    ins = problem.axis(START_NOUNS[problem.start], problem.inputs.shape[1])
    yield Block([given(problem.start, "input", (samples, ins), problem.inputs)], [])
    if len(layers) == 2:
        units = problem.axis("unit", layers[0].weights.shape[1])
        yield dense(problem, layers[0], Names("x", "W1", "b1", "z1"), ins, units, spelt=False)
        yield activation(problem.activation, "z1", "hidden", (samples, units))
        ins = units
    if layers:
        names = Names("hidden", "W2", "b2", "logits")
        yield dense(problem, layers[-1], names, ins, problem.classes, spelt)
