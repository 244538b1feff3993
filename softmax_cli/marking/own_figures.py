"""Later stages, worked on from the figures that a person gave for earlier ones."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.core.working import Step, Steps
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.fairness import agree_with, reproduces_whole
from softmax_cli.marking.key import BUDGET, Key
from softmax_cli.marking.routes import Passes, unrounded_routes


class OwnFigures:
    def __init__(self, key: Key, claims: Mapping[str, Claim], shift: bool) -> None:
        self._key = key
        self._claims = claims
        self._shift = shift
        self._passes: dict[tuple[object, ...], Passes] = {}

    def steps(self, stages: Sequence[str]) -> Steps:
        """Steps that give the person's figures for these stages."""
        return {stage: _giving(self._values(stage)) for stage in stages}

    def are_rounded_into(self, stage: str, earlier: Sequence[str]) -> bool:
        """Whether the stage is just what their earlier figures give. This can earn a pass."""
        claim = self._claims[stage]
        for sources, passes in self._starts(stage, earlier):
            usable = agree_with(passes, {source: self._claims[source] for source in sources})
            usable &= passes.routes.digits >= claim.digits.max()
            if {stage, *sources} & {"exp", "sum"}:
                usable &= passes.routes["shift"] == self._shift
            worked = passes.rows(stage)
            fits = claim.is_rounding_of(worked) | claim.is_cut_from(worked)
            if (fits & usable).all(axis=-1).any():
                return True
        return False

    def lead_to(self, stage: str, earlier: Sequence[str], wrong: Sequence[str]) -> bool:
        """Whether it follows from wrong figures, which may have had more digits than were shown."""
        claim = self._claims[stage]
        for sources, passes in self._starts(stage, earlier):
            if not set(sources) & set(wrong):
                continue
            if reproduces_whole(claim, passes, stage):
                return True
            leeway = sum(self._sway(stage, sources, one) for one in sources if one in wrong)
            if reproduces_whole(claim, passes, stage, leeway):
                return True
        return False

    def favour(self, index: int, earlier: Sequence[str]) -> bool:
        """Whether a class is the likeliest by the latest figures that they gave for it."""
        if not earlier:
            return False
        passes = self._worked("probabilities", tuple(earlier))
        latest = "log_probabilities" if "log_probabilities" in earlier else "probabilities"
        scores = passes.rows(latest)[0, 0]
        return bool(scores[index] == scores.max())

    def _starts(self, stage: str, earlier: Sequence[str]) -> Iterator[tuple[Sequence[str], Passes]]:
        """People go on from their last figures, or from earlier ones that the calculator holds."""
        up_to = [tuple(earlier[:end]) for end in range(len(earlier), 0, -1)]
        for sources in [*up_to, *((one,) for one in earlier[1:])]:
            yield sources, self._worked(stage, sources)

    def _worked(self, stage: str, sources: tuple[str, ...]) -> Passes:
        routes = self._key.common_routes(stage)
        if (routes, sources) not in self._passes:
            self._passes[routes, sources] = self._key.passes(routes, self.steps(sources))
        return self._passes[routes, sources]

    def _sway(self, stage: str, sources: Sequence[str], unsure: str) -> Array | float:
        """How far the stage moves, in all, as each figure of `unsure` moves by half a unit."""
        values, unit = self._values(unsure), self._claims[unsure].unit
        if values.size * max(values.size, self._key.size(stage)) > BUDGET:
            return 0.0
        nudges = np.vstack([0 * unit, np.diag(unit / 2)]).reshape(-1, 1, *values.shape)
        steps = {**self.steps(sources), unsure: _giving(values + nudges)}
        worked = self._key.passes(unrounded_routes(), steps).rows(stage)
        sway = np.nan_to_num(np.abs(worked - worked[0]), posinf=0.0).sum(axis=0)
        return np.asarray(sway[0 if self._shift else 1])

    def _values(self, stage: str) -> Array:
        claim = self._claims[stage]
        return claim.values.reshape(claim.typed.shape)


def _giving(values: Array) -> Step:
    return lambda _: values
