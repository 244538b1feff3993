"""Random homeworks go through practice and grade, and each paper is marked as check marks it."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from support import random_attention, random_network

IDS = ["right", "slipped", "flipped", "blank"]
FORMULAS = [
    {},
    {"lam": 0.1, "loss": "ce + lam*sum(sum(W2^2))"},
    {"gamma": 2, "focal": "-(1-p[target])^gamma*ln(p[target])"},
]


def random_question(seed):
    rng = np.random.default_rng(seed)
    if seed % 3 == 0:
        question = random_attention(seed // 3)
        vary, ask = (
            [key for key in ("Q", "x", "scores", "V") if key in question],
            ["attention", "output"],
        )
    else:
        question = random_network(seed)
        question["targets"] = np.argmax(
            question["targets"], int(not question["by_column"])
        ).tolist()
        question["let"] = FORMULAS[rng.integers(len(FORMULAS))]
        vary, ask = ["x", "W2"], ["logits", "probabilities", "loss", "grad_logits"]
        ask += ["focal"] if "focal" in question["let"] else []
        if rng.random() < 0.5:
            question |= {"count_from": 1, "targets": [each + 1 for each in question["targets"]]}
    return question | {"vary": vary, "ask": ask, "no_shift": bool(rng.integers(2))}


def typed(values, id):
    values = np.array(values, float, ndmin=2)
    if id == "slipped":
        values[0, 0] += 0.5
    values = -values if id == "flipped" else values
    # No trailing zeros, which a sheet's lone number loses.
    return "" if id == "blank" else "; ".join(" ".join(map(str, row)) for row in values.round(5))


@pytest.mark.parametrize("seed", range(0, 36, 3))
def test_a_class_is_marked_as_each_student_would_be(cli, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    questions = [random_question(seed + n) for n in range(3)]
    Path("h.json").write_text(json.dumps({"fair": False, "questions": questions}))
    Path("r.csv").write_text("\n".join(["id", *IDS]))
    roster = ["--roster", "r.csv", "--student", "id"]
    assert cli("practice", "h.json", *roster, "-o", "sheets").status == 0

    papers = {id: {} for id in IDS}
    for id, paper in papers.items():
        worked = cli("explain", "h.json", "--for", id, "--json").json["questions"]
        for number, (question, stages) in enumerate(zip(questions, worked, strict=True), 1):
            stages |= stages.get("let", {})
            paper |= {f"{number}.{name}": typed(stages[name], id) for name in question["ask"]}
    with Path("s.csv").open("w", newline="") as sheet:
        rows = ([id, *paper.values()] for id, paper in papers.items())
        csv.writer(sheet).writerows([["id", *papers["right"]], *rows])

    ran = cli("grade", "h.json", "s.csv", *roster, "--json", "--feedback", "pages")
    graded = dict(zip(IDS, ran.json["students"], strict=True))
    assert [each["result"] for each in graded.values()] == ["passed", "failed", "failed", "absent"]
    for id in IDS[:-1]:
        for number, question in enumerate(questions, 1):
            answers = [f"--answer={n}={papers[id][f'{number}.{n}']}" for n in question["ask"]]
            alone = cli("check", "h.json", "--for", id, "--question", number, *answers, "--json")
            assert marks_in(graded[id]["questions"][number - 1]) == marks_in(alone.json)


def marks_in(paper):
    answers = [(each["verdict"], each["low"], each["high"]) for each in paper["stages"].values()]
    return paper["score"], answers, [each["id"] for each in paper["mistakes"]]
