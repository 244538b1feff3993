"""Students meet problems. Nothing is marked here."""

import random
from dataclasses import dataclass

import numpy as np

from . import honest, problems, wrong
from .truth import Truth, is_finite
from .working import MAX_SHIFT, NO_SHIFT, Working

# For each group: what makes a problem, and how many times fewer of them there are.
GROUPS = {
    "one layer": (problems.one_layer, 1),
    "two layers": (problems.two_layers, 3),
    "a batch": (problems.batch, 3),
    "attention": (problems.attention, 3),
    "formulas": (problems.with_formulas, 3),
}
STUDENTS_PER_PROBLEM = {"honest": 5, "known": 3, "pair": 2, "slip": 3, "guess": 1, "unknown": 1}
CLASS_SHARES = {"honest": 6, "known": 4, "slip": 1.5, "guess": 0.5}
CHANGES = {"slip": wrong.slips, "guess": wrong.guesses, "unknown": wrong.unknown}
# Few problems allow these, so they are drawn more often where they can be made.
SELDOM_POSSIBLE = {"mask_as_zero": 10, "probability_clipped": 10, "transposed_weights": 4}
SELDOM_POSSIBLE |= {"temperature_ignored": 4, "temperature_multiplied": 4, "wrong_reduction": 3}
DRAWS = 100  # Enough to find a way that shows in the answer, wherever there is one.


@dataclass(frozen=True)
class Trial:
    problem: dict
    answers: dict
    group: str  # a key of GROUPS, or "sheet"
    kind: str  # a key of STUDENTS_PER_PROBLEM
    ways: tuple  # the name of the way or the id of the mistake; two ids for a pair
    digits: int
    classes: int
    within_bound: bool
    is_far: bool  # more than 0.01 off
    both_show: bool  # for a pair: the answer is not what either mistake gives alone


def trials(count, seed=1):
    """Students on `count` one-layer problems, and on a third as many in each other group."""
    for group, (make, share) in GROUPS.items():
        rng = random.Random(f"{group} {seed}")
        for _ in range(count // share):
            problem = make(rng, rng.randint(2, 5))
            questions = problems.questions(problem)
            for kind, students in STUDENTS_PER_PROBLEM.items():
                for _ in range(students):
                    digits = rng.randint(2, 4)
                    if trial := draw(rng, problem, questions, group, kind, digits):
                        yield trial


def papers(problem, stages, count=200, seed=1, digits=None):
    """The trials of a class in which everyone answers the same stages of one problem."""
    rng, made = random.Random(seed), []
    for _ in range(count * DRAWS):
        [kind] = rng.choices(list(CLASS_SHARES), CLASS_SHARES.values())
        if trial := draw(
            rng, problem, {tuple(stages): 1}, "sheet", kind, digits or rng.randint(2, 4)
        ):
            made.append(trial)
        if len(made) == count:
            return made
    raise ValueError(f"the stages {stages} have no finite answers")


@np.errstate(all="ignore")
def draw(rng, problem, questions, group, kind, digits):
    """The way is drawn before the question, so that one which reaches few stages is as common."""
    for _ in range(DRAWS):
        habit, errors = student(rng, problem, kind, digits)
        ways, truth = tuple(errors), Truth(problem, habit.shift)
        changes = [change for change in errors.values() if change]
        calculator = honest.calculator(digits, habit.shift)
        for stages in sorted(questions, key=lambda stages: rng.expovariate(questions[stages])):
            if not would_answer(stages, habit, errors):
                continue
            alone = [calculator.answers(problem, stages, [change]) for change in changes]
            answers = habit.answers(problem, stages, changes)
            if any(map(truth.equals, alone)) or not is_finite(answers):
                continue
            if ways[0] in wrong.TYPOS:
                answers = wrong.with_typo(rng, answers, wrong.TYPOS[ways[0]])
            within_bound = truth.is_within(answers)
            if kind != "honest" and truth.equals(answers):
                continue
            if "rounded_too_early" in ways and within_bound:
                continue  # Within the bound, it is no mistake.
            both_show = kind == "pair" and calculator.answers(problem, stages, changes) not in alone
            typed_digits = 1 if "over_rounded" in ways else digits
            classes = Working(problem).logits.shape[1]
            nearness = within_bound, not truth.is_within(answers, bound=0.01)
            return Trial(
                problem, answers, group, kind, ways, typed_digits, classes, *nearness, both_show
            )
    return None


def student(rng, problem, kind, digits):
    """A habit, and for each named way the change that it makes to the working, if any."""
    habits = honest.ways(rng, digits)
    if kind == "honest":
        name = rng.choice(list(habits))
        return habits[name], {name: None}
    habit = habits[rng.choice(["calculator", "rounding each step"])]
    errors = CHANGES.get(kind, wrong.known)(rng, problem)
    if kind == "known":
        errors |= {"over_rounded": None, "rounded_too_early": wrong.rounded_too_early(rng)}
    if kind == "slip":
        errors |= dict.fromkeys(wrong.TYPOS)
    if kind == "pair":
        chosen = rng.sample(list(errors), 2)
    else:
        chosen = rng.choices(list(errors), [SELDOM_POSSIBLE.get(name, 1) for name in errors])
    if chosen == ["over_rounded"]:
        habit = honest.calculator(1, habit.shift)
    return habit, {name: change for name, change in errors.items() if name in chosen}


def would_answer(stages, habit, errors):
    """Whether a way means anything when these stages are all that is shown."""
    if "shifted" in stages and habit.shift is NO_SHIFT:
        return False
    if "sum" in stages and habit.shift not in (NO_SHIFT, MAX_SHIFT):
        return "exp" in stages or "shifted" in stages
    if "classes_reordered" in errors:
        return "probabilities" in stages or "attention" in stages
    if "rounded_too_early" in errors:
        return errors["rounded_too_early"].keys().isdisjoint(stages)
    return True
