"""Print the marker's figures: `cd benchmarks && python -m simulation [problems] [seed]`."""

import sys
from multiprocessing import Pool

from . import own_numbers
from .report import mark, sections
from .students import trials


def main(problems=600, seed=1):
    with Pool() as pool:
        everyone = pool.map(mark, trials(problems, seed), chunksize=20)
        varied = pool.map(own_numbers.keeps_follow_through, own_numbers.papers(problems, seed))
    for title, marked, figures in sections(everyone):
        print(f"{title} ({len(marked)} answers)")
        if refusals := [trial.refusal for trial in marked if trial.refusal]:
            print(f"  {len(refusals)} refused as bad input, such as: {refusals[0]}")
        for name, target, outcomes in figures:
            show(name, outcomes, target)
    print("with vary, follow-through is kept for")
    for kind in sorted({kind for kind, _ in varied}):
        show(", ".join(kind), [kept for its, kept in varied if its == kind and kept is not None])


def show(name, outcomes, target=""):
    if outcomes:
        hits, count = sum(outcomes), len(outcomes)
        print(f"  {name:50}{hits / count:8.2%}{f'{hits} of {count}':>16}   {target}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
