"""How fairly `check` marks made-up students, and how well it names their mistakes."""

import random
import sys
from collections import defaultdict

import students

import softmax_cli

HONEST = "honest work that passes"
WRONG = "mistaken or random answers that pass"
LISTED = "the true mistake is listed"
FIRST = "the true mistake is listed first"
RANDOM = "random answers that get a diagnosis"
NEAR = "one logit off at random, and a diagnosis"


def simulate(problems, classes, places, seed=1):
    """For each figure, the outcome of every trial. `places` is that of the wrong answers."""
    rng = random.Random(seed)
    outcomes = defaultdict(list)

    def marked(problem, answer):
        result = softmax_cli.check([students.written(p, places) for p in answer], **problem)
        outcomes[WRONG].append(result.passed)
        return [mistake["id"] for mistake in result.mistakes]

    for _ in range(problems):
        problem = students.random_problem(rng, rng.choice(classes))
        for _ in range(2):
            _, answers = students.honest(rng, problem, rng.randint(2, 4) if places > 2 else 2)
            outcomes[HONEST].append(softmax_cli.check(answers, **problem).passed)
        made = list(students.mistakes(rng, problem))
        for name, answer in rng.sample(made, min(2, len(made))):
            listed = marked(problem, answer)
            outcomes[LISTED].append(name in listed)
            outcomes[FIRST].append([name] == listed[:1])
        for kind, answer in students.guesses(rng, problem).items():
            outcomes[RANDOM if kind == "random" else NEAR].append(bool(marked(problem, answer)))
    return outcomes


def main(problems=1000):
    for classes, places in (([3, 4, 5], 3), ([3, 4, 5], 2), ([2], 3), ([2], 2)):
        print(f"{'/'.join(map(str, classes))} classes, wrong answers at {places} decimals")
        outcomes = simulate(problems, classes, places)
        for figure in (HONEST, WRONG, LISTED, FIRST, RANDOM, NEAR):
            hits, trials = sum(outcomes[figure]), len(outcomes[figure])
            print(f"  {figure:42}{hits / trials:8.2%}  ({hits} of {trials})", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
