"""Mark the trials, and count how the marker did."""

from dataclasses import dataclass

import softmax_cli

from .students import Trial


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
    wrong = [m for m in marked if m.kind != "honest"]
    pairs = [m for m in marked if m.both_show and min(m.classes, m.digits) >= 3]
    pairs = [m for m in pairs if not set(m.answers) <= {"loss", "losses", "new_loss"}]
    only_false = [bool(m.names) and m.ways[0] not in m.names for m in known]
    slips_named = [bool(set(m.names) - {"rounded_too_early"}) for m in slips]
    return [
        ("honest work within the bound passes", ">= 99%", passes(honest, within_bound=True)),
        ("wrong answers pass", "<= 2%", [m.passed for m in wrong]),
        ("wrong answers beyond the bound pass", "none", passes(wrong, within_bound=False)),
        ("a known mistake is named first", ">= 90%", [m.names[:1] == [*m.ways] for m in known]),
        ("a known mistake gets only false names", "<= 1%", only_false),
        ("an arithmetic slip is given a name", "<= 3%", slips_named),
        ("both of two mistakes are named", ">= 70%", [{*m.ways} <= {*m.names} for m in pairs]),
        (
            "names stated as fact that are false",
            "",
            [name not in m.ways for m in wrong for name in m.sure],
        ),
    ]


def probability_figures(marked):
    """For probabilities alone, where a wrong answer counts once it moves one by 0.02."""
    moved = [m for m in marked if m.kind != "honest" and not m.within_bound]
    honest, known = of_kind(marked, "honest"), of_kind(moved, "known")
    random = [m for m in moved if m.ways == ("random",)]
    return [
        ("honest work within the bound passes", ">= 99.5%", passes(honest, within_bound=True)),
        ("mistaken or random answers pass", "none", [m.passed for m in moved]),
        ("the true mistake is listed", ">= 99%", [m.ways[0] in m.names for m in known]),
        ("it is listed first", ">= 95%", [m.names[:1] == [*m.ways] for m in known]),
        ("random answers get a diagnosis", "<= 2%", [bool(m.names) for m in random]),
    ]


def of_kind(marked, kind):
    return [m for m in marked if m.kind == kind]


def passes(marked, within_bound):
    return [m.passed for m in marked if m.within_bound == within_bound]


def sections(marked):
    """Each section's title, its trials and their figures."""
    one, two, alone = (
        [m for m in marked if m.group == group]
        for group in ("one layer", "two layers", "probabilities")
    )
    coarse = [m for m in one if m.classes == m.digits == 2]
    alone = [m for m in alone if m.digits == 3]
    return [
        ("One layer, the whole mix", one, figures(one)),
        ("Of those, two classes at 2 decimals", coarse, figures(coarse)),
        ("Two layers", two, figures(two)),
        ("Probabilities alone, 3 to 5 classes at 3 decimals", alone, probability_figures(alone)),
    ]
