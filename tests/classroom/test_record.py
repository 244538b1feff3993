"""A class is marked against the numbers that it was given."""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from support import ROOT

LAYER = {"hidden": [1.0, 0.5], "W2": [[0.5, -0.3, 0.2], [-0.7, 0.8, 0.1]], "b2": [0.2, -0.5, 0.4]}
FIRST = LAYER | {"target": 0, "vary": ["W2", "b2"], "ask": ["logits", "probabilities"]}
SECOND = {"logits": [1.3, -0.4, 2.1], "target": 0, "vary": ["logits"], "ask": ["p", "loss"]}
IDS = [f"s{n}" for n in range(1, 7)]
ROSTER = "id,Email\n" + "\n".join(f"{id},{id}@example.edu" for id in IDS)
HEADER = "id,1.logits,1.probabilities,2.probabilities,2.loss"
RELEASED = json.loads((ROOT / "tests" / "cases" / "released-homework.json").read_text())


class Course:
    def __init__(self, cli):
        self.cli = cli
        self.pose(FIRST, SECOND)
        Path("r.csv").write_text(ROSTER)

    def pose(self, *questions):
        Path("h.json").write_text(json.dumps({"digits": 3, "fair": True, "questions": questions}))

    def hand_out(self, *options, by="id"):
        sheets = ["--roster", "r.csv", "--roster-id", by, "-o", "sheets"]
        return self.cli("practice", "h.json", *sheets, *options)

    @property
    def record(self):
        return json.loads(Path("h.numbers.json").read_text())

    def paper(self, id, target=0):
        """The two questions, worked by SciPy from the record."""
        written = [each["written"] for each in self.record["questions"]]
        first, second = self.record["students"][id] if id else written
        W, b, z = (
            np.array([row.split() for row in text.split(";")], float)
            for text in (first["W2"], first["b2"], second["logits"])
        )
        logits = LAYER["hidden"] @ W + b
        stages = logits, softmax(logits), softmax(z), -np.log(softmax(z)[:, target])
        cells = [" ".join(f"{n:.3f}" for n in stage.ravel()) for stage in stages]
        return ",".join(cells[:2]), ",".join(cells[2:])

    def grade(self, papers, *options):
        rows = [",".join([id, *paper]) for id, paper in papers.items()]
        Path("s.csv").write_text("\n".join([HEADER, *rows]))
        by_id = ["--student", "id", "--roster", "r.csv"]
        return self.cli("grade", "h.json", "s.csv", *by_id, "--json", *options)


@pytest.fixture
def course(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(cli)


def scores(ran):
    return [each["score"] for each in ran.json["students"] if each["score"] is not None]


def test_an_erratum_and_a_late_joiner_change_nobodys_numbers(course):
    assert "h.numbers.json" in course.hand_out("--question", 2).err
    before = course.record["students"]
    course.pose(FIRST | {"b2": "0.20 -0.5 0.400"}, SECOND | {"target": 1})
    assert course.cli("practice", "h.json", "--for", "late", "-o", "late.md").status == 0
    assert course.record["students"] == before | {"late": course.record["students"]["late"]}
    Path("r.csv").write_text("id\n#S1\n#late")
    ran = course.grade({id: course.paper(id, target=1) for id in ("s1", "late")})
    assert (ran.status, scores(ran)) == (0, [4, 4])
    assert {len(each) for each in course.record["students"]["late"][0]["b2"].split()} <= {3, 4}


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ([FIRST | {"b2": [0.2, -0.5, 0.9]}, SECOND], '"b2": "0.2 -0.5 0.4"'),
        ([FIRST | {"vary": ["W2"]}, SECOND], '"vary": ["W2", "b2"]'),
        ([FIRST | {"vary": []}, SECOND | {"vary": []}], "vary has changed in question 1"),
        ([SECOND, FIRST], "question 1 was question 2"),
        ([FIRST], "vary has changed in question 2"),
    ],
)
def test_an_edit_that_the_record_cannot_follow_is_named(course, questions, cause):
    course.hand_out()
    papers, record = {"s1": course.paper("s1")}, course.record
    course.pose(*questions)
    own = course.cli("explain", "h.json", "--for", "s1")
    for ran in (course.grade(papers), course.hand_out(), own):
        assert ran.refused(cause, "only if no sheet is out")
    assert course.record == record


def test_two_questions_on_the_same_written_numbers_cannot_change_places(course):
    course.pose(SECOND, SECOND | {"target": 1})
    course.hand_out()
    course.pose(SECOND | {"target": 1}, SECOND)
    assert course.hand_out().refused("order")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("}\n}", "", "damaged"),
        ('"version": 1', '"version": 2', "later release"),
        ('"s2"', '"#S1"', "damaged"),
        ('"s2"', '"s1"', "repeated"),
        ('[{"W2": "', '[{"W2": "1 ', "damaged"),
        ('[{"W2": "', '[{"W2": "x', "damaged"),
    ],
)
def test_a_record_that_cannot_be_read_is_left_alone(course, old, new, cause):
    course.hand_out()
    text = Path("h.numbers.json").read_text().replace(old, new)
    Path("h.numbers.json").write_text(text)
    assert course.hand_out().refused("h.numbers.json", cause)
    assert Path("h.numbers.json").read_text() == text


def test_no_sheet_is_written_without_its_record(course, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    piped = course.cli("practice", "-", "--for", "a", "-o", "a.md", stdin=json.dumps(SECOND))
    assert piped.refused("Save it")
    monkeypatch.setattr("softmax_cli.classroom.record.write_whole", full)
    assert course.hand_out().refused("cannot be written")
    assert sorted(map(str, Path().glob("[!.]*"))) == ["h.json", "r.csv"]


@pytest.mark.parametrize(
    "flag", [("--target", 1), ("--logits", "1 2 3"), ("--ask", "loss"), ("--through", "loss")]
)
def test_sheets_say_nothing_that_the_file_does_not(course, flag):
    one = course.cli("practice", "h.json", "--question", 2, "--for", "a", "-o", "a.md", *flag)
    assert one.refused(flag[0], "in the file")
    assert course.hand_out("--question", 2, *flag).refused(flag[0], "in the file")
    assert sorted(map(str, Path().iterdir())) == ["h.json", "r.csv"]


def test_sheets_that_are_out_are_not_drawn_again_under_another_name(course):
    course.hand_out()
    sheet = Path("sheets/s1.md").read_bytes()
    Path("h.numbers.json").unlink()
    assert course.hand_out().status == 0
    Path("h.numbers.json").unlink()
    course.pose(FIRST | {"hidden": [1.0, 0.7]}, SECOND)
    assert course.hand_out().refused("s1.md", "Restore the record")
    assert course.cli("practice", "h.json", "--for", "s1", "-o", "sheets/s1.md").refused("Restore")
    assert Path("sheets/s1.md").read_bytes() == sheet
    assert not Path("h.numbers.json").exists()


def test_runs_at_once_keep_each_others_students(course):
    command = [sys.executable, "-m", "softmax_cli", "practice", "h.json", "--for"]
    runs = [subprocess.Popen([*command, id, "-o", f"{id}.md"]) for id in IDS]
    assert [run.wait() for run in runs] == [0] * len(IDS)
    assert sorted(course.record["students"]) == IDS


def test_the_output_never_replaces_a_record(course):
    course.hand_out()
    record = course.record
    assert course.cli("explain", "1 2", "-o", "h.numbers.json").refused("record")
    assert course.record == record


def test_a_record_that_0_5_0_wrote_is_marked_against_and_added_to(course):
    for file in (ROOT / "tests" / "cases" / "written-by-0.5.0").iterdir():
        Path(file.name.replace("homework", "h")).write_bytes(file.read_bytes())
    students, rows = course.record["students"], ["id,1.logits,1.loss,2.loss"]
    for id, (first, second) in students.items():
        W, b, z = (
            np.array([row.split() for row in text.split(";")], float)
            for text in (first["W2"], first["b2"], second["logits"])
        )
        (logits,) = W @ [1.0, 0.5] + b
        losses = -np.log(softmax(logits)[0]), -np.log(softmax(z, axis=1)[[0, 1], [0, 2]]).mean()
        rows.append(f"{id},{' '.join(f'{n:.3f}' for n in logits)},{losses[0]:.3f},{losses[1]:.3f}")
    Path("s.csv").write_text("\n".join(rows))
    Path("r.csv").write_text("\n".join(["id", *students, "late"]))
    assert course.hand_out().status == 0
    ran = course.cli("grade", "h.json", "s.csv", "--student", "id", "--roster", "r.csv", "--json")
    assert scores(ran) == [3, 3, 3]
    assert course.record["students"] == students | {"late": course.record["students"]["late"]}


def test_with_no_record_nothing_is_graded_and_for_draws(course):
    assert course.grade({"s1": ["1,1", "1,1"]}).refused("Copy it", "practice --roster")
    assert "drawn afresh" in course.cli("explain", "h.json", "--for", "s1").err
    assert course.cli("practice", "h.json", "--for", "s1", stdin="q").status == 0
    assert not Path("h.numbers.json").exists()


def test_an_id_with_no_sheet_is_not_marked(course):
    course.hand_out()
    assert course.cli("explain", "h.json", "--for", "nobody").refused("has no sheet")
    Path("r.csv").write_text(f"{ROSTER}\nnobody,")
    ran = course.grade(dict.fromkeys(["s1", "nobody"], course.paper("s1")))
    assert (ran.status, scores(ran)) == (2, [4])
    assert '"nobody" has no sheet' in ran.err


def test_sheets_that_were_made_for_another_column(course):
    course.hand_out(by="Email")
    papers = {"s1": course.paper("s1@example.edu")}
    assert course.grade(papers).refused('--sheets-by "Email"')
    assert scores(course.grade(papers, "--sheets-by", "Email")) == [4]


@pytest.mark.parametrize(("right", "wrong", "status"), [(0, 2, 0), (0, 3, 2), (1, 3, 2), (2, 4, 0)])
def test_few_passes_put_the_record_in_doubt(course, right, wrong, status):
    course.hand_out()
    papers = {
        id: course.paper(id if n < right else "") for n, id in enumerate(IDS[: right + wrong])
    }
    ran = course.grade(papers)
    assert (ran.status, "the record may not have" in ran.err) == (status, bool(status))


@pytest.mark.parametrize(
    ("sheets", "score", "note"),
    [
        (["s3", "s1"], 3, "question 1 fits the sheet of s3. That can be chance"),
        (["s3", "s4"], 2, "question 2 fits the sheet of s4. That can be chance"),
        (["s3", "s3"], 0, "question 2 fits the sheet of s3. So does another"),
        (["", ""], 0, "question 1 fits the written numbers. So does another"),
    ],
)
def test_only_two_questions_that_fit_one_sheet_lose_follow_through(course, sheets, score, note):
    course.hand_out()
    paper = [course.paper(id)[question] for question, id in enumerate(sheets)]
    ran = course.grade({"s1": paper}, "--feedback", "pages")
    assert (ran.status, scores(ran)) == (0, [score])
    assert f"For s1, {note}" in ran.err
    page = Path("pages/s1.md").read_text("utf-8")
    assert ("other numbers than those on your sheet" in page) == (score == 0)
    assert "s3" not in page


def test_an_answer_of_two_entries_fits_no_other_sheet(course):
    course.pose(FIRST, SECOND | {"logits": [1.3, -0.4]})
    course.hand_out()
    ran = course.grade({"s1": course.paper("s3")})
    assert scores(ran) == [2]
    assert "question 2" not in ran.err


@pytest.mark.parametrize("case", RELEASED, ids=lambda case: case["name"])
def test_a_released_homework_gets_the_same_sheets_and_numbers(course, case):
    """`sheets` and `explained` are digests of the figures that that release itself wrote."""

    def digest(texts):
        return hashlib.sha256("".join(texts).encode()).hexdigest()

    Path("h.json").write_text(case["file"])
    Path("r.csv").write_text("\n".join(["id", *case["ids"]]))
    assert course.hand_out().status == 0
    explained = (course.cli("explain", "h.json", "--for", id, "--json").json for id in case["ids"])
    assert digest(map(json.dumps, explained)) == case["explained"]
    sheets = (path.read_text("utf-8") for path in sorted(Path("sheets").iterdir()))
    figures = (re.findall(r"\{(-?[\d.]+)\}", sheet) for sheet in sheets)
    assert digest(map(json.dumps, figures)) == case["sheets"]


def test_the_samples_record_is_the_one_that_its_sheets_make(course):
    samples = ROOT / "samples"
    Path("h.json").write_text((samples / "homework-4.json").read_text())
    Path("r.csv").write_text((samples / "gradebook.csv").read_text())
    course.hand_out(by="Email")
    assert course.record == json.loads((samples / "homework-4.numbers.json").read_text())


def test_a_recorded_number_is_never_drawn_again(cli, saved, tmp_path):
    file = saved("q.json", {"logits": [2.1, 1.3, 0.4], "vary": ["logits"]})
    sheet, path = (
        ["practice", file, "--for", "s1", "--format", "markdown"],
        tmp_path / "q.numbers.json",
    )
    cli(*sheet)
    record = json.loads(path.read_text())
    record["students"]["s1"] = [{"logits": "7.5 8.5 9.5"}]
    path.write_text(json.dumps(record))
    assert "8.5" in cli(*sheet).out
    assert json.loads(path.read_text()) == record
