"""Which known mistakes reproduce a wrong stage, and whether that could be chance."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.steps import STAGES
from softmax_cli.core.working import Steps
from softmax_cli.marking import write_up
from softmax_cli.marking.case import Case, Match
from softmax_cli.marking.catalogue import Mistake, catalogue
from softmax_cli.marking.chance import could_be_chance, slip_could_be_chance
from softmax_cli.marking.fairness import reproduces, reproduces_whole
from softmax_cli.marking.key import BUDGET, Key
from softmax_cli.marking.routes import Passes, Routes, unrounded_routes
from softmax_cli.marking.slips import Family, changed_by, slips, suspect

_MOST_SLIPS_LISTED = 4
# Errors of any size in one logit, to see how many of them an answer cannot tell from a slip.
_DECOYS = np.linspace(-4, 4, 400) + np.pi / 1000


class Diagnoser:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._catalogue = [Family([m], steps) for m, steps in catalogue(key.in_floats)]
        self._slips: dict[object, Family] = {}
        self._passes: dict[object, Passes] = {}

    def from_the_start(self, case: Case, after: str | None = None) -> list[Match]:
        """Mistakes made after the stage `after`, in work that was right until then."""
        if too_short := write_up.too_short(self._key, case):
            return too_short
        routes = self._key.common_routes(case.stage)
        if self._gives(case, self._kept(None, routes, {})):
            return []
        trials = [(f, self._kept(id(f), routes, f.steps)) for f in self._known(case, after)]
        return _ranked(
            write_up.padded_with_zeros(self._key, case)
            + self._matches(case, [*trials, *self._slip_trials(case)])
            + write_up.reordered(self._key, case)
        )

    def from_own_figures(self, case: Case, figures: Steps) -> list[Match]:
        """Mistakes made after the person's latest figures, be those wrong or only rough."""
        routes = self._key.common_routes(case.stage)
        trials = [
            (family, self._key.passes(routes, {**figures, **family.steps}))
            for family in self._known(case, after=list(figures)[-1])
        ]
        if self._gives(case, self._key.passes(routes, figures)):
            return []
        return _ranked(self._matches(case, trials))

    def _known(self, case: Case, after: str | None) -> Iterator[Family]:
        start = STAGES.index(after) + 1 if after else 0
        stages = STAGES[start : STAGES.index(case.stage) + 1]
        return (family for family in self._catalogue if family.mistakes[0].stage in stages)

    def _slip_trials(self, case: Case) -> Iterator[tuple[Family, Passes]]:
        key, layer = self._key, self._key.problem.layer
        if layer is None:
            return
        routes, classes = key.common_routes(case.stage), range(key.problem.classes)
        for_one_class = 2 * len(layer.weights) * max(c.values.size for c in case.claims.values())
        for_one_class = max(for_one_class, 2 * len(layer.weights) * len(classes))
        if for_one_class * len(classes) * len(routes) > BUDGET:
            index = suspect(key, case.stage, case.claim.values)
            if index is None or for_one_class > 2 * BUDGET:
                return
            routes, classes = unrounded_routes(), range(index, index + 1)
        stages = {"products": ["products"], "dot_products": ["dot_products"]}
        for stage in stages.get(case.stage, ["logits", "dot_products"]):
            if (stage, classes) not in self._slips:
                self._slips[stage, classes] = slips(key, stage, classes)
            if (family := self._slips[stage, classes]).mistakes:
                yield family, self._kept(id(family), routes, family.steps)

    def _kept(self, name: object, routes: Routes, steps: Steps) -> Passes:
        """Passes are kept for the next student, unless they are large."""
        if (name, routes) in self._passes:
            return self._passes[name, routes]
        passes = self._key.passes(routes, steps)
        if len(routes) > 2:
            self._passes[name, routes] = passes
        return passes

    def _gives(self, case: Case, passes: Passes) -> bool:
        """Where work with no mistake gives the answer, one that changes nothing would match."""
        return reproduces_whole(case.claim, passes, case.stage)

    def _matches(self, case: Case, trials: list[tuple[Family, Passes]]) -> list[Match]:
        """All that fit, if any one of them is unlikely to fit by chance."""
        matches: list[Match] = []
        rivals, is_convincing = 0, False
        for family, passes in trials:
            fits = reproduces(case.claim, passes, case.stage)
            # A rival gives the entries that are right, so only the wrong ones test it.
            rivals += int((fits | case.wrong).all(axis=-1).any(axis=-1).sum())
            for variant in np.flatnonzero(fits.all(axis=-1).any(axis=-1)).tolist():
                if match := _match(case, family.mistakes[variant], passes, variant):
                    matches.append(match)
                    is_convincing = is_convincing or not (
                        could_be_chance(case.stage, case.claim, case.wrong, rivals, match.is_exact)
                        or self._has_decoys(case, match.mistake)
                    )
        return matches if is_convincing else []

    def _has_decoys(self, case: Case, mistake: Mistake) -> bool:
        """Whether the answer says so little about a logit that some slip was likely to fit."""
        key = self._key
        if mistake.term is None or STAGES.index(case.stage) <= STAGES.index("shifted"):
            return False
        if len(_DECOYS) * case.claim.values.size > BUDGET:
            return False
        index = mistake.term[0]
        changes = _DECOYS[:, None, None] * (np.arange(key.problem.classes) == index)
        passes = key.passes(unrounded_routes(), changed_by(key, "logits", changes))
        share = case.claim.is_rounding_of(passes.rows(case.stage)).all(axis=-1).any(axis=-1).mean()
        slips_in_the_class = 2 * (np.count_nonzero(key.in_floats.inputs) + 1)
        return slip_could_be_chance(case.claim, float(share * slips_in_the_class))


def _ranked(matches: list[Match]) -> list[Match]:
    """Those that explain the most, exact ones first, and each mistake once."""
    most = max((len(match.explains) for match in matches), default=0)
    best = sorted((m for m in matches if len(m.explains) == most), key=lambda m: not m.is_exact)
    once: dict[object, Match] = {}
    for match in best:
        once.setdefault((match.mistake.id, match.mistake.done, match.mistake.term), match)
    spare = [match for match in once.values() if match.mistake.term][_MOST_SLIPS_LISTED:]
    return [match for match in once.values() if match not in spare]


def _match(case: Case, mistake: Mistake, passes: Passes, variant: int) -> Match | None:
    """None where the mistake would have spoiled an earlier stage that the person has otherwise."""
    start, here = STAGES.index(mistake.stage), STAGES.index(case.stage)

    def gives(stage: str) -> bool:
        fits = reproduces(case.claims[stage], passes, stage)
        return bool(fits[min(variant, len(fits) - 1)].all(axis=-1).any())

    if not all(gives(stage) for stage in STAGES[start:here] if stage in case.claims):
        return None
    later = frozenset(s for s in STAGES[here + 1 :] if s in case.claims and gives(s))
    unrounded = passes.rows(case.stage)[variant, :2]
    is_exact = case.claim.is_rounding_of(unrounded).all(axis=-1).any()
    return Match(mistake, later, bool(is_exact))
