"""Where each student has their own numbers: who keeps follow-through, and who does not."""

import random

import numpy as np

import softmax_cli

from . import problems
from .students import GROUPS, draw

# The first layer's, or else the logits, or the queries.
VARIED = [("W1", "b1"), ("W2", "b2"), ("logits",), ("Q",)]
WHO = {"students who made a mistake": ("known", "slip"), "copied papers": ("honest",)}
HOW_MUCH = ("every stage", "two to four stages")


def papers(count, seed):
    """Who it is, how much they hand in, their own problem, and their answers."""
    for group, (make, share) in GROUPS.items():
        rng = random.Random(f"own numbers {group} {seed}")
        for _ in range(count // share):
            problem = make(rng, rng.randint(3, 5))
            vary = next(keys for keys in VARIED if keys[0] in problem)
            every = max(problems.questions(problem), key=len)
            some = sorted(rng.sample(every, min(rng.randint(2, 4), len(every))), key=every.index)
            for who, kinds in WHO.items():
                worked = with_other_numbers(rng, problem, vary) if "copied" in who else problem
                for how_much, stages in zip(HOW_MUCH, (every, tuple(some)), strict=True):
                    if trial := draw(rng, worked, {stages: 1}, group, rng.choice(kinds), 3):
                        yield who, how_much, problem | {"vary": vary}, trial.answers


def with_other_numbers(rng, problem, keys):
    def redrawn(values):
        finite = values[np.isfinite(values)]
        others = problems.numbers(rng, values.shape, finite.min() - 0.5, finite.max() + 0.5, 1)
        return np.where(np.isfinite(values), others, values).tolist()

    return problem | {key: redrawn(np.array(problem[key], float)) for key in keys}


def keeps_follow_through(paper):
    """None for a paper that has none to lose."""
    who, how_much, problem, answers = paper

    def follows(**keys):
        stages = softmax_cli.check(answers, **problem | keys).stages
        return any(stage["verdict"] == "follow_through" for stage in stages.values())

    return (who, how_much), follows() if follows(vary=None) else None
