"""The right values of one stage, handed in for another."""

from softmax_cli.core.stage import Mistake, Stage
from softmax_cli.marking import habits, odds
from softmax_cli.marking.causes import Cause
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.simulation import ShownWork
from softmax_cli.marking.submission import Submission
from softmax_cli.maths.arithmetic import Array

# Of stages with the same values, the one to name is the one that people are likeliest to mean.
_LIKELIEST_FIRST = ("question", "quiz", "tables", "json", "on request")


def other_stage(submission: Submission, right: Array) -> tuple[Cause, float] | None:
    """The one that fits best, with the likelihood that whoever mixes up stages types this.

    `right` has the rows of the stage that was asked for.
    """
    response, others = (
        submission.response,
        submission.key.once(_stages_of_its_shape, submission.response.stage),
    )
    likelihoods = {}
    for stage in others:
        (simulated,) = submission.key.passes([stage.name], habits.EITHER_SHIFT, ShownWork(), ((),))
        rows = response.among(simulated[0])
        fits = odds.likelihood(response, rows) * odds.tells_apart(response, rows, right[0])
        likelihoods[stage] = float(fits.max()) / len(others)
    best = max(likelihoods, key=likelihoods.__getitem__, default=None)
    if best is None or not likelihoods[best] or not response.values.any():
        return None
    mistake = Mistake("wrong_stage", best[best.subscripts])
    return Cause({response.stage.name: mistake}, is_in_writing=True, taken_for=best), likelihoods[
        best
    ]


def _stages_of_its_shape(key: AnswerKey, asked: Stage) -> list[Stage]:
    stages = [
        stage
        for stage in key.graph
        if stage.is_listed and stage is not asked and not stage.argmax_of
        if stage.shape == asked.shape and key.budget(stage.name) >= len(habits.EITHER_SHIFT)
    ]
    return sorted(stages, key=lambda stage: _LIKELIEST_FIRST.index(stage.visibility))
