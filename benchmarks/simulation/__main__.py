"""Print the marker's figures: `cd benchmarks && python -m simulation [problems] [seed]`."""

import sys
from multiprocessing import Pool

from .report import mark, sections
from .students import trials


def main(problems=600, seed=1):
    with Pool() as pool:
        everyone = pool.map(mark, trials(problems, seed), chunksize=20)
    for title, marked, figures in sections(everyone):
        print(f"{title} ({len(marked)} answers)")
        if refusals := [trial.refusal for trial in marked if trial.refusal]:
            print(f"  {len(refusals)} refused as bad input, such as: {refusals[0]}")
        for name, target, outcomes in figures:
            if outcomes:
                hits, count = sum(outcomes), len(outcomes)
                print(f"  {name:40}{hits / count:8.2%}{f'{hits} of {count}':>16}   {target}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
