"""Write the seeded inputs of speed.py into a folder."""

import csv
import json
import random
import sys
from pathlib import Path

import numpy as np
import students

SAMPLE = Path(__file__).parent.parent / "samples" / "sample.json"


def rows(folder, rng):
    layer = {"W2": rng.normal(0, 0.2, (64, 10)).tolist(), "b2": rng.normal(size=10).tolist()}
    (folder / "layer.json").write_text(json.dumps(layer))
    text = "".join(json.dumps(row) + "\n" for row in rng.random((100_000, 64)).round(6).tolist())
    (folder / "rows.jsonl").write_text(text)
    with (folder / "more-rows.jsonl").open("w") as more:
        more.writelines([text] * 10)


def large_layer(folder, rng):
    np.save(folder / "h.npy", rng.standard_normal(768, np.float32))
    np.save(folder / "weight.npy", rng.standard_normal((50_257, 768), np.float32) / 10)
    np.save(folder / "bias.npy", rng.standard_normal(50_257, np.float32))


def sheets(folder, rng):
    """Half the students are right, a third make a known mistake, and the rest guess.

    They write their digits so variously that hardly two rows are the same.
    """
    problem, rng = json.loads(SAMPLE.read_text()), random.Random(int(rng.integers(1000)))

    def answer():
        if (draw := rng.random()) < 1 / 2:
            return students.honest(rng, problem, rng.randint(2, 4))[1]["probabilities"]
        known = dict(students.mistakes(rng, problem))
        wrong = known if draw < 5 / 6 else students.guesses(rng, problem) or known
        return [students.written(p, 3) for p in rng.choice(list(wrong.values()))]

    def row(number):
        probabilities = answer()
        logits, exps, _ = students.on_paper(problem, shift=rng.random() < 0.4)
        earlier = (
            [students.written(v, rng.randint(2, 4)) for v in each] for each in (logits, exps)
        )
        return [f"Student {number}", *map(" ".join, [*earlier, probabilities])]

    for size in (200, 2000):
        with (folder / f"{size}.csv").open("w", newline="") as sheet:
            header = ["name", "logits", "exp", "probabilities"]
            csv.writer(sheet).writerows([header, *map(row, range(size))])


def pasted(folder, rng):
    for classes in (1000, 10_000):
        lines = (" ".join(map(str, row)) for row in rng.normal(size=(50, classes)).round(4))
        (folder / f"{classes}.txt").write_text("[" + ";\n".join(lines) + "]")


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), np.random.default_rng(0))
