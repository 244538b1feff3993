"""Write the seeded inputs of speed.py into a folder."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from simulation import papers

SAMPLE = Path(__file__).parent.parent / "samples" / "sample.json"


def rows(folder, rng):
    layer = {"W2": rng.normal(0, 0.2, (64, 10)).tolist(), "b2": rng.normal(size=10).tolist()}
    (folder / "layer.json").write_text(json.dumps(layer))
    text = "".join(json.dumps(row) + "\n" for row in rng.random((100_000, 64)).round(6).tolist())
    (folder / "rows.jsonl").write_text(text)
    (folder / "rows.csv").write_text(text.translate(str.maketrans("", "", "[] ")))
    with (folder / "more-rows.jsonl").open("w") as more:
        more.writelines([text] * 10)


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


def long_text(folder, rng):
    hidden, weights = rng.random(512), rng.normal(0, 0.1, (512, 1000))
    np.save(folder / "h.npy", hidden)
    np.savetxt(folder / "w.csv", weights, "%.17g", ",")
    np.savetxt(folder / "w.txt", weights)
    (folder / "w.json").write_text(json.dumps(weights.tolist()))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), np.random.default_rng(0))
