"""One pass through a plan, with each stage worked when it is first asked for."""

from typing import NamedTuple

from softmax_cli.core.plan import Plan
from softmax_cli.core.stage import Stage
from softmax_cli.maths.arithmetic import Array, calculating


class Working:
    """`working["logits"]` is that stage's value.

    A subclass changes `work` to work a stage another way, carefully or mistakenly, and `keep` to
    say what is written down and carried on. Any axis in front of a stage's own holds many passes
    at once, such as the ways in which a student might have rounded.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.problem = plan.problem
        self._worked: dict[str, Array] = {}
        self._kept: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._kept:
            values = self.unrounded(name)
            with calculating():
                self._kept[name] = self.keep(self.plan[name], values)
        return self._kept[name]

    def unrounded(self, name: str) -> Array:
        """The stage as it follows from the figures kept so far, before its own rounding."""
        if name not in self._worked:
            with calculating():
                self._worked[name] = self.work(self.plan[name])
        return self._worked[name]

    def work(self, stage: Stage) -> Array:
        return stage.work(*Step(self, stage).operands)

    def keep(self, stage: Stage, values: Array) -> Array:
        return values


class Step(NamedTuple):
    """A stage at hand in a working, for code that goes by kind and knows no stage's name."""

    working: Working
    stage: Stage
    # Which of the working's many passes, if not all.
    rows: Array | None = None

    @property
    def value(self) -> Array:
        values = self.working[self.stage.name]
        is_shared = self.rows is None or len(values) == 1
        return values if is_shared else values[self.rows]

    @property
    def operands(self) -> list[Array]:
        return [self.operand(n) for n in range(len(self.stage.needs))]

    def operand(self, position: int) -> Array:
        return self._replace(stage=self.working.plan[self.stage.needs[position]]).value

    def follows(self, kind: str) -> bool:
        return self.working.plan.before(self.stage.name, kind) is not None

    def before(self, kind: str) -> "Step":
        stage = self.working.plan.before(self.stage.name, kind)
        assert stage is not None
        return self._replace(stage=stage)
