"""The right values of one stage, handed in for another."""

from softmax_cli.core.mistake import Mistake
from softmax_cli.core.stage import Stage
from softmax_cli.marking import habits as ways
from softmax_cli.marking import odds
from softmax_cli.marking.causes import Cause
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.reworking import Page
from softmax_cli.marking.submission import Case
from softmax_cli.maths.arithmetic import Array

# Of stages with the same values, the one to name is the one that people are likeliest to mean.
_LIKELIEST_FIRST = ("question", "quiz", "tables", "json", "on request")


def other_stage(case: Case, right: Array) -> tuple[Cause, float] | None:
    """The one that fits best, with the likelihood that whoever mixes up stages types this.

    `right` has the rows of the stage that was asked for.
    """
    claim, others = case.claim, case.key.once(_stages_of_its_shape, case.claim.stage)
    likelihoods = {}
    for stage in others:
        (worked,) = case.key.passes([stage.name], ways.EITHER_SHIFT, Page(), ((),))
        rows = claim.among(worked[0])
        fits = odds.likelihood(claim, rows) * odds.tells_apart(claim, rows, right[0])
        likelihoods[stage] = float(fits.max()) / len(others)
    best = max(likelihoods, key=likelihoods.__getitem__, default=None)
    if best is None or not likelihoods[best] or not claim.values.any():
        return None
    mistake = Mistake("wrong_stage", best[best.letters])
    return Cause({claim.stage.name: mistake}, is_in_writing=True, taken_for=best), likelihoods[best]


def _stages_of_its_shape(key: AnswerKey, asked: Stage) -> list[Stage]:
    stages = [
        stage
        for stage in key.graph
        if stage.is_listed and stage is not asked and not stage.picks_among
        if stage.shape == asked.shape and key.budget(stage.name) >= len(ways.EITHER_SHIFT)
    ]
    return sorted(stages, key=lambda stage: _LIKELIEST_FIRST.index(stage.visibility))
