"""Write the seeded inputs of speed.py into a folder."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from simulation import papers
from simulation.own_numbers import hand_out

SAMPLE = Path(__file__).parent.parent / "samples" / "sample.json"


def rows(folder, rng):
    layer = {"W2": rng.normal(0, 0.2, (64, 10)).tolist(), "b2": rng.normal(size=10).tolist()}
    (folder / "layer.json").write_text(json.dumps(layer))
    text = "".join(json.dumps(row) + "\n" for row in rng.random((100_000, 64)).round(6).tolist())
    (folder / "rows.jsonl").write_text(text)
    (folder / "rows.csv").write_text(text.translate(str.maketrans("", "", "[] ")))
    with (folder / "more-rows.jsonl").open("w") as more:
        more.writelines([text] * 10)


def logits(folder, rng):
    np.save(folder / "z.npy", rng.normal(1000, 3, 50_000))


def large_layer(folder, rng):
    np.save(folder / "h.npy", rng.standard_normal(768, np.float32))
    np.save(folder / "weight.npy", rng.standard_normal((50_257, 768), np.float32) / 10)
    np.save(folder / "bias.npy", rng.standard_normal(50_257, np.float32))


def attention(folder, rng):
    for name in "qkv":
        np.save(folder / f"{name}.npy", rng.standard_normal((1024, 64), np.float32))


def sheets(folder, rng):
    """Half the students are right, a third make a known mistake, and the rest slip or guess."""
    problem, stages = json.loads(SAMPLE.read_text()), ["logits", "exp", "probabilities"]
    for size in (200, 2000):
        with (folder / f"{size}.csv").open("w", newline="") as sheet:
            writer = csv.writer(sheet)
            writer.writerow(["name", *stages])
            for number, paper in enumerate(papers(problem, stages, size)):
                writer.writerow(
                    [f"Student {number}", *(" ".join(paper.answers[s]) for s in stages)]
                )


def steps(folder, rng):
    """A class on the two-layer step, and a large step to check."""
    problem = json.loads(SAMPLE.with_name("two-layers.json").read_text())
    stages = ["hidden", "probabilities", "loss", "grad_W2", "grad_W1", "new_W1"]
    with (folder / "200.csv").open("w", newline="") as sheet:
        unlabelled = {key: each for key, each in problem.items() if key != "labels"} | {"target": 2}
        rows = [[paper.answers[s] for s in stages] for paper in papers(unlabelled, stages, 200)]
        texts = ([str(each).replace("'", "") for each in row] for row in rows)
        csv.writer(sheet).writerows([stages, *texts])
    shapes = {"x": (40, 30), "W1": (30, 40), "b1": (40,), "W2": (40, 30), "b2": (30,)}
    large = {key: rng.normal(0, 0.3, shape).round(2).tolist() for key, shape in shapes.items()}
    large |= {"activation": "tanh", "targets": rng.integers(30, size=40).tolist(), "lr": 0.1}
    (folder / "large.json").write_text(json.dumps(large))


def homework(folder, rng, students=200):
    """Three one-layer questions, which each student answers with their own numbers."""
    ask = ["logits", "probabilities", "loss"]
    written = json.loads(SAMPLE.read_text()) | {"ask": ask, "vary": ["hidden", "W2", "b2"]}
    questions = [written | {"target": n, "b2": [2.0, 1.5, n / 2]} for n in range(3)]
    ids = [f"s{number}@example.edu" for number in range(students)]
    sheets = hand_out(folder, questions, ids)
    rows = [["email", *(f"{n}.{name}" for n in (1, 2, 3) for name in ask)]]
    for id in ids:
        rows.append([id])
        for problem in sheets[id]:
            [paper] = papers(problem, ask, 1, rng.random(), 3)
            rows[-1] += [" ".join(np.ravel(paper.answers[name])) for name in ask]
    with (folder / "answers.csv").open("w", newline="") as sheet:
        csv.writer(sheet).writerows(rows)


def large_class(folder, rng):
    homework(folder, rng, 1000)


def long_text(folder, rng):
    hidden, weights = rng.random(512), rng.normal(0, 0.1, (512, 1000))
    np.save(folder / "h.npy", hidden)
    np.savetxt(folder / "w.csv", weights, "%.17g", ",")
    np.savetxt(folder / "w.txt", weights)
    (folder / "w.json").write_text(json.dumps(weights.tolist()))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), np.random.default_rng(0))
