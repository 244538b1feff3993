"""Print the marker's figures: `cd benchmarks && python -m simulation [problems] [seed]`."""

import sys
from multiprocessing import Pool

from . import own_losses, own_numbers
from .report import mark, sections
from .students import trials

# So many problems take about as long as one class in each group.
PROBLEMS_FOR_A_CLASS = 150


def main(problems=600, seed=1):
    with Pool() as pool:
        everyone = pool.map(mark, [*trials(problems, seed), *own_losses.trials(problems, seed)], 20)
        classes = own_numbers.classes(max(problems // PROBLEMS_FOR_A_CLASS, 1), seed)
        papers = [paper for each in pool.map(own_numbers.outcomes, classes) for paper in each]
    for title, marked, figures in sections(everyone):
        print(f"{title} ({len(marked)} answers)")
        if refusals := [trial.refusal for trial in marked if trial.refusal]:
            print(f"  {len(refusals)} refused as bad input, such as: {refusals[0]}")
        for name, target, outcomes in figures:
            show(name, outcomes, target)
    for kind in own_numbers.PAPERS:
        print(f"with vary: {kind}")
        show("keeps its follow-through", [keeps for its, keeps, _ in papers if its == kind])
        show("is listed in a note", [is_listed for its, _, is_listed in papers if its == kind])


def show(name, outcomes, target=""):
    if outcomes:
        hits, count = sum(outcomes), len(outcomes)
        print(f"  {name:50}{hits / count:8.2%}{f'{hits} of {count}':>16}   {target}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
