"""Classes with their own numbers for two questions: who keeps follow-through, and who does not."""

import contextlib
import csv
import io
import json
import random
import tempfile
from pathlib import Path

import numpy as np

from softmax_cli.cli.app import run

from . import problems
from .students import GROUPS, draw

# The first layer's, or else the logits, or the queries.
VARIED = [("W1", "b1"), ("W2", "b2"), ("logits",), ("Q",), ("scores",)]
STUDENTS = 200
# For each kind of paper: how it is worked, and which questions come from another's sheet.
PAPERS = {
    "own work, with a mistake in each question": (("known", "slip"), ()),
    "one question copied from a right paper": (("honest",), (0,)),
    "both copied from a right paper": (("honest",), (0, 1)),
    "both copied from a wrong paper": (("known", "slip"), (0, 1)),
}
SHARES = (7, 1, 1, 1)


def command(*words):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()) as errors:
        status = run([*map(str, words)])
    return status, out.getvalue(), errors.getvalue()


def hand_out(folder, questions, ids):
    """Each student's problems, as the record has them."""
    homework, roster = folder / "homework.json", folder / "roster.csv"
    homework.write_text(json.dumps({"digits": 3, "fair": False, "questions": questions}))
    roster.write_text("\n".join(["email", *ids]))
    options = ["--roster", roster, "--roster-id", "email", "-o", folder / "sheets"]
    status, _, errors = command("practice", homework, *options)
    assert status == 0, errors

    def problem(question, inputs):
        own = {
            key: np.reshape(np.array(text.replace(";", "").split(), float), np.shape(question[key]))
            for key, text in inputs.items()
        }
        written = {key: each for key, each in question.items() if key not in ("ask", "vary")}
        return written | {key: each.tolist() for key, each in own.items()}

    students = json.loads(homework.with_suffix(".numbers.json").read_text())["students"]
    return {id: [*map(problem, questions, students[id])] for id in ids}


def classes(count, seed):
    return [(group, f"own numbers {group} {seed} {n}") for group in GROUPS for n in range(count)]


def question_of(rng, group):
    """It asks for two to four stages."""
    problem = GROUPS[group][0](rng, rng.randint(3, 5))
    every = max(problems.questions(problem), key=len)
    ask = sorted(rng.sample(every, min(rng.randint(2, 4), len(every))), key=every.index)
    return problem | {"ask": ask, "vary": next(keys for keys in VARIED if keys[0] in problem)}


def outcomes(a_class):
    """For each paper that has follow-through to lose: its kind, and whether it keeps it all."""
    group, seed = a_class
    rng, ids = random.Random(seed), [f"s{n}" for n in range(STUDENTS)]
    questions = [question_of(rng, group) for _ in range(2)]
    header = [f"{n}.{name}" for n, each in enumerate(questions, 1) for name in each["ask"]]
    with tempfile.TemporaryDirectory() as scratch:
        folder, kinds, rows = Path(scratch), {}, [["email", *header]]
        sheets = hand_out(folder, questions, ids)
        for id in ids:
            [kinds[id]] = rng.choices(list(PAPERS), SHARES)
            ways, copied = PAPERS[kinds[id]]
            friend, row = rng.choice([other for other in ids if other != id]), [id]
            for n, question in enumerate(questions):
                problem, ask = sheets[friend if n in copied else id][n], tuple(question["ask"])
                trial = draw(rng, problem, {ask: 1}, group, rng.choice(ways), 3)
                row += [str(trial.answers[name]).replace("'", "") if trial else "" for name in ask]
            rows.append(row)
        with (folder / "answers.csv").open("w", newline="") as sheet:
            csv.writer(sheet).writerows(rows)
        files = [
            folder / "homework.json",
            folder / "answers.csv",
            "--roster",
            folder / "roster.csv",
        ]
        _, out, errors = command("grade", *files, "--student", "email", "--json")
    results = []
    for student in json.loads(out)["students"]:
        id = student["row"]["email"]
        stages = (each for question in student["questions"] for each in question["stages"].values())
        notes = [line for line in errors.splitlines() if f"For {id}, " in line]
        loses = any("nothing in it follows through" in note for note in notes)
        if loses or any(stage["verdict"] == "follow_through" for stage in stages):
            results.append((kinds[id], not loses, bool(notes)))
    return results
