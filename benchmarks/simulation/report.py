"""Mark the trials, and count how the marker did."""

from dataclasses import dataclass

import numpy as np

import softmax_cli

from .own_losses import GROUP
from .students import GROUPS, Trial


@dataclass(frozen=True)
class Marked(Trial):
    passed: bool
    names: list
    sure: list  # The names that are stated as fact.
    refusal: str | None  # Input that is refused neither passes nor gets a name.


def mark(trial):
    try:
        result = softmax_cli.check(trial.answers, **trial.problem)
    except softmax_cli.InputError as error:
        return Marked(**vars(trial), passed=False, names=[], sure=[], refusal=str(error))
    names = [mistake["id"] for mistake in result.mistakes]
    sure = [mistake["id"] for mistake in result.mistakes if mistake["sure"]]
    return Marked(**vars(trial), passed=result.passed, names=names, sure=sure, refusal=None)


def figures(marked):
    """Each figure's name, its target, and the outcome of every trial that counts towards it."""
    honest, known, slips = (of_kind(marked, kind) for kind in ("honest", "known", "slip"))
    honest = [m for m in honest if not has_rounded_its_update_away(m)]
    wrong = [m for m in marked if m.kind != "honest"]
    pairs = [m for m in marked if m.both_show and min(m.classes, m.digits) >= 3]
    pairs = [m for m in pairs if not set(m.answers) <= {"loss", "losses", "new_loss"}]
    only_false = [bool(m.names) and m.ways[0] not in m.names for m in known]
    slips_named = [bool(set(m.names) - {"rounded_too_early"}) for m in slips]
    false_facts = [name not in m.ways for m in wrong for name in m.sure]
    return [
        (
            "honest work within the bound passes",
            ">= 98%, and 99% for one layer",
            passes(honest, within_bound=True),
        ),
        ("all honest work passes", "", [m.passed for m in of_kind(marked, "honest")]),
        ("wrong answers pass", "<= 3%", [m.passed for m in wrong]),
        ("those more than 0.01 off", "<= 1%", [m.passed for m in wrong if m.is_far]),
        ("those with a known mistake", "<= 1%", [m.passed for m in known]),
        ("a known mistake is named first", ">= 90%", [m.names[:1] == [*m.ways] for m in known]),
        ("causes stated as fact that are false", "<= 2%", false_facts),
        ("a known mistake gets only false names", "", only_false),
        ("an arithmetic slip is given a name", "", slips_named),
        ("both of two mistakes are named", "", [{*m.ways} <= {*m.names} for m in pairs]),
    ]


def has_rounded_its_update_away(trial):
    """The old weights are no update, however honestly they came about."""
    return any(
        np.array_equal(np.array(texts, float), trial.problem.get(stage.removeprefix("new_")))
        for stage, texts in trial.answers.items()
        if stage.startswith("new_")
    )


def of_kind(marked, kind):
    return [m for m in marked if m.kind == kind]


def passes(marked, within_bound):
    return [m.passed for m in marked if m.within_bound == within_bound]


def sections(marked):
    """Each section's title, its trials and their figures."""
    groups = {group: [m for m in marked if m.group == group] for group in [*GROUPS, GROUP]}
    return [(title, some, figures(some)) for title, some in (groups | {"all": marked}).items()]
