"""What a quiz or a question sheet asks for, where the problem does not say."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Phase, Stage
from softmax_cli.errors import InputError

Through: TypeAlias = Literal["probabilities", "loss", "gradients", "update"]

# How far one must go to reach each phase.
THROUGH: dict[Phase, Through] = {
    "forward": "probabilities",
    "loss": "loss",
    "gradients": "gradients",
    "update": "update",
    "after": "update",
}
_ORDER = list(dict.fromkeys(THROUGH.values()))
_NEVER_ASKED = ("products", "max", "log", "jacobian")
# A quiz leads up to each result through these. A question sheet leaves them to the student.
_STEPS_ON_THE_WAY = ("scale", "shift", "exp", "sum")


def furthest(goals: list[Through]) -> Through:
    return max(goals, key=_ORDER.index, default="probabilities")


def quiz_parts(plan: Plan, through: Through | None) -> list[Part]:
    return list(plan.problem.ask) or [Part(s.name, s.name) for s in _stages(plan, through)]


def question_parts(plan: Plan, through: Through | None) -> list[Part]:
    return list(plan.problem.ask) or [
        Part(stage.name, stage.name)
        for stage in _stages(plan, through)
        if stage.kind not in _STEPS_ON_THE_WAY and not _comes_before(plan, stage, "bias")
    ]


def _stages(plan: Plan, through: Through | None) -> Iterator[Stage]:
    """Left to itself, it goes as far as explain would."""
    problem = plan.problem
    has_rate = problem.learning_rate is not None
    if through not in (None, "probabilities") and problem.target is None:
        raise InputError(f"--through {through} needs the true class. Add it, as in --target 0.")
    if through == "update" and not has_rate:
        raise InputError("--through update needs a learning rate. Add one, as in --lr 0.1.")
    end = _ORDER.index(through or ("update" if has_rate else "loss"))
    for stage in plan:
        is_reached = _ORDER.index(THROUGH[stage.phase]) <= end
        if is_reached and stage.listed and not stage.is_given and _is_worth_asking(plan, stage):
            yield stage


def _is_worth_asking(plan: Plan, stage: Stage) -> bool:
    if stage.is_a("input_gradient"):
        return len(plan.problem.layers) > 1
    if stage.is_a("bias_gradient"):
        return stage.gradient_of in plan
    return stage.kind not in _NEVER_ASKED and not _comes_before(plan, stage, "copy")


def _comes_before(plan: Plan, stage: Stage, kind: str) -> bool:
    """Whether it is what a stage of this kind starts from, as the dot products are for the bias."""
    return any(other.is_a(kind) and other.needs[0] == stage.name for other in plan)
