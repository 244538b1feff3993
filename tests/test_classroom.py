import csv
import io
import json
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import students
from support import PROBLEM, SAMPLE

import softmax_cli

RIGHT = "0.557 0.318 0.124"


@pytest.fixture
def grade(cli, saved):
    return lambda text, *options: cli("grade", SAMPLE, saved("sheet.csv", text), *options)


def test_a_class_of_200_gets_the_right_counts(grade):
    rng = random.Random(0)
    answers = dict(students.mistakes(rng, PROBLEM))
    made = rng.choices(["", "bias_omitted", "sigmoid", "exp_skipped", "transposed_weights"], k=200)
    rows = [" ".join(f"{p:.3f}" for p in answers[name]) if name else RIGHT for name in made]
    ran = grade(
        "id,probabilities\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows)), "--json"
    )
    counts = Counter(made)
    passed = counts.pop("")
    summary = {"passed": passed, "failed": 200 - passed, "unreadable": 0, "mistakes": counts}
    assert (ran.status, ran.json["summary"]) == (0, summary)
    assert [student["row"] for student in ran.json["students"]] == [
        {"id": str(n)} for n in range(200)
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"\ufeffQuiz 3,\r\n,\r\nName, PROBABILITIES \r\nA,{RIGHT}\r\n", []),
        (f"Name\tp\nA\t{RIGHT}".encode("utf-16"), []),
        ("Name;Probabilities\nA;0,557 0,318 0,124", []),
        ("Name;Probabilities 1;Probabilities 2;Probabilities 3\nA;0,557;0,318;0,124", []),
        ("probabilities_2,Name,probabilities_0,probabilities_1\n0.124,A,0.557,0.318", []),
        (f"Homework 3,Fall,CS101\nName,probabilities\nA,{RIGHT}", []),
        (f"Name,Q 1\nA,{RIGHT}", ["--column", "probabilities=q1"]),
    ],
)
def test_sheets_as_people_save_them(grade, text, options):
    (student,) = grade(text, *options, "--json").json["students"]
    assert (student["row"], student["passed"]) == ({"Name": "A"}, True)


def test_no_student_is_dropped_and_none_passes_by_skipping(grade):
    sheet = f"name,z,p\nA,2.2 1.64 0.7,\nB,oops,{RIGHT}\nC,2.2,1.64,0.7,{RIGHT}\nD\n"
    ran = grade(sheet, "--json")
    a, b, c, d = ran.json["students"]
    assert (a["passed"], a["stages"]["probabilities"]["verdict"]) == (False, "missing")
    assert ("oops" in b["error"], "quotes" in c["error"], d["passed"]) == (True, True, False)
    assert (ran.status, "2 of 4 rows" in ran.err) == (2, True)
    assert "4 students: 2 failed and 2 unreadable" in grade(sheet).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"name,answer\nMax,{RIGHT}", "dot_products, logits"),
        (f"logits,probabilites\n1 2 3,{RIGHT}", "nearly probabilities"),
        ("probabilities_0,probabilities_1\n1,0", "incomplete"),
        (f"p,probabilities\n{RIGHT},{RIGHT}", "two columns"),
        (f'name,p\n"A,{RIGHT}\nB,{RIGHT}\n', "line 2 opens a quote"),
        (f'name,note,p\nA,"hard,{RIGHT}\nB,,{RIGHT}\nC,5 inch",{RIGHT}', "line 2 opens a quote"),
        (f"logits,Probabilities (3 d.p.)\n1 2 3,{RIGHT}", "nearly probabilities"),
        (f"logits,probs\n1 2 3,{RIGHT}", "nearly probabilities"),
        ("name,loss\nA,1", "--target"),
    ],
)
def test_bad_sheets(grade, text, cause):
    assert grade(text).refused(cause)


def test_csv_keeps_cells_as_they_came_unless_they_would_run(grade):
    notes = ["=1+1", "@x", "-1.5", "+2", "007", " é", "a\nb, c"]
    ran = grade("note,p\n" + "".join(f'"{note}",1 0 0\n' for note in notes), "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    assert [row["note"] for row in rows] == ["'=1+1", "'@x", *notes[2:]]
    assert {(row["result"], row["mistake"]) for row in rows} == {("failed", "over_rounded")}


def test_a_seed_always_gives_the_same_problem(cli):
    assert cli("practice", "--seed", 7, "--json").json == {
        "title": "Practice problem, seed 7",
        "hidden": [0.4, 0.0, 1.0],
        "W2": [[0.5, 0.1, 0.7], [-0.3, 0.5, -0.8], [-0.3, -0.5, 0.7]],
        "b2": [0.9, -0.4, 0.2],
    }


@pytest.mark.parametrize("seed", range(12))
def test_practice_problems_tell_mistakes_apart(cli, seed):
    sizes = ["--hidden-size", 2 + seed % 3, "--classes", 3 + seed % 2]
    problem = cli("practice", "--seed", seed, *sizes, "--json").json
    numbers = np.concatenate([np.ravel(problem[key]) for key in ("hidden", "W2", "b2")])
    assert (numbers == numbers.round(1)).all()
    assert min(problem["hidden"]) >= 0
    made = dict(students.mistakes(random.Random(0), problem))
    common = [made[name] for name in ("bias_omitted", "relu_on_logits", "exp_skipped", "sigmoid")]
    assert all(students.moves(one, other) for one, other in combinations(common, 2))


def test_the_quiz(cli):
    right = softmax_cli.explain(**cli("practice", "--seed", 7, "--json").json)
    dots, logits = (json.dumps(stage.tolist()) for stage in (right.dot_products, right.logits))
    typed = ["oops", dots, dots, logits, "", "", "", str(right.probabilities.round(3)), "1", "2"]
    ran = cli("practice", "--seed", 7, stdin="\n".join(typed) + "\n")
    assert ran.status == 0
    assert "Not counted" in ran.out
    assert "b2 is left out" in ran.words
    assert "2 right first time, 2 right after a hint and 3 shown" in ran.words
    assert "softmax-cli practice --seed 7 --json | softmax-cli explain -" in ran.out


def test_the_quiz_ends_cleanly_with_its_input(cli):
    ran = cli("practice")
    assert (ran.status, ran.err, "7 not reached" in ran.out) == (0, "", True)
