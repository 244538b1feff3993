"""A homework of several questions, for a whole class."""

import csv
import io
import json
import re

import numpy as np
import openpyxl
import pytest
from scipy.special import softmax
from support import PROBLEM, ROOT

FIRST = {"logits": [1.3, -0.4, 2.1], "target": 0, "ask": {"p": 2, "loss": 1}}
SECOND = {"logits": [2, 1, 0.5], "temperature": 2, "ask": {"p": 1.5}}
HOMEWORK = {"title": "Homework 4", "digits": 3, "questions": [FIRST, SECOND]}
HEADER = "id,1.probabilities,1.loss,2.probabilities"
RIGHT, WRONG = (
    "0.293 0.054 0.653,1.226,0.481 0.292 0.227",
    "0.293 0.054 0.653,1.226,0.629 0.231 0.140",
)
CANVAS = '\ufeffName,id,HW 10 (7),HW 1 (8)\r\n Points,,9,5\r\n"A",a,-,{}\r\n\r\n"B\nb",b,=1,2\r\n'
BY_ID = ["--student", "id"]


@pytest.fixture
def grade(cli, saved):
    def run(rows, *options, roster=None, homework=HOMEWORK, header=HEADER):
        sheet = saved("sheet.csv", "\n".join([header, *rows]))
        more = [] if roster is None else [*BY_ID, "--roster", saved("roster.csv", roster)]
        return cli("grade", saved("homework.json", homework), sheet, *more, *options)

    return run


def test_one_total_and_each_questions_marks(cli, saved, grade):
    data = grade([f"a,{RIGHT}", f"b,{WRONG}"], "--json").json
    assert [(s["passed"], s["score"], s["max_score"]) for s in data["students"]] == [
        (True, 4.5, 4.5),
        (False, 3, 4.5),
    ]
    alone = ["--question", 2, "--answer", "0.629 0.231 0.140", "--json"]
    assert (
        data["students"][1]["questions"][1] == cli("check", saved("h.json", HOMEWORK), *alone).json
    )
    (row,) = csv.DictReader(io.StringIO(grade([f"b,{WRONG}"], "--format", "csv").out))
    assert row["first_wrong"] == "2.probabilities"
    assert row["2.probabilities_verdict"] == "wrong"
    assert row["feedback"].startswith("2.probabilities: These are")


def test_marks_can_be_graded_again(grade):
    once = grade([f"b,{WRONG}"], "--format", "csv").out
    header, *rows = once.splitlines()
    assert grade(rows, "--format", "csv", header=header).out == once


def test_columns_come_from_the_file_and_an_option_replaces_one(grade):
    questions = [
        FIRST | {"columns": {"p": "1a", "loss": "1b"}},
        SECOND | {"columns": {"p": "gone"}},
    ]
    ran = grade(
        [f"a,{RIGHT}"],
        *["--column", "2.probabilities=Last", "--json"],
        homework={"questions": questions},
        header="id,1a. Find p,1b. Find L,Last one",
    )
    assert ran.json["summary"]["passed"] == 1


def test_a_missing_column_is_suggested_with_its_question(grade):
    ran = grade([f"a,{RIGHT}"], header="id,1.p,1.loss,Last one")
    assert ran.refused('--column "2.probabilities=Last one"')


def test_one_question_sheet_and_one_solution_sheet(cli, saved):
    file = saved("h.json", HOMEWORK)
    question, solution = (cli(c, file, "--format", "markdown").out for c in ("practice", "explain"))
    assert re.findall(r"(?m)^## (.*)", question) == ["Homework 4", "Question 1", "Question 2"]
    assert [("1.226" in each, "0.481" in each) for each in (question, solution)] == [
        (False, False),
        (True, True),
    ]
    each = [cli("explain", file, "--question", n, "--json").json for n in (1, 2)]
    assert cli("explain", file, "--json").json == {"title": "Homework 4", "questions": each}


def test_the_quiz_takes_each_question_in_turn(cli, saved):
    ran = cli("practice", saved("h.json", HOMEWORK), stdin=RIGHT.replace(",", "\n"))
    assert "Of 3 stages: 3 right first time." in ran.out


def test_a_questions_own_setting_wins_and_a_flag_wins_over_that(cli, saved):
    file = saved("h.json", HOMEWORK | {"questions": [FIRST | {"digits": 1}, SECOND]})
    assert re.findall(r"to (\d) decimal", cli("practice", file, "--format", "latex").out) == [*"13"]
    with_flag = cli("practice", file, "--format", "latex", "--digits", 2).out
    assert re.findall(r"to (\d) decimal", with_flag) == [*"22"]


@pytest.mark.parametrize(
    ("homework", "arguments", "cause"),
    [
        (HOMEWORK, ["check", "--answer", "1 0 0"], "--question 1"),
        (HOMEWORK, ["explain", "--question", 3], "2 questions"),
        (HOMEWORK, ["explain", "--target", 1], "one question"),
        (HOMEWORK, ["batch"], "a homework"),
        (HOMEWORK | {"logits": [1, 2]}, ["explain"], "beside questions"),
        ({"questions": []}, ["explain"], "a list"),
        ({"questions": [FIRST] * 51}, ["explain"], "at most 50"),
        ({"questions": [FIRST, {"logits": [1, 2]}]}, ["explain"], "question 2: it must"),
        ({"questions": [FIRST, SECOND | {"logits": "x"}]}, ["explain"], "question 2: logits"),
        (FIRST | {"vary": ["target"]}, ["explain"], "cannot be varied"),
        (FIRST | {"vary": ["W2"]}, ["explain"], "Use logits"),
        (FIRST | {"vary": ["z"], "logits": "1/3 1"}, ["explain"], "1/3"),
        (FIRST | {"vary": ["z"]}, ["explain", "--sample", 0], "--sample"),
        (FIRST | {"columns": ["a"]}, ["explain"], "header"),
        ({"x": [1], "W": [[1, 1]], "vary": ["x"]}, ["explain", "--for", "a"], "tie"),
    ],
)
def test_what_is_refused(cli, saved, homework, arguments, cause):
    assert cli(arguments[0], saved("h.json", homework), *arguments[1:]).refused(cause)


@pytest.mark.parametrize(
    "id", ["", "-", "N/A", "anonymous", "1.23457E+11", "#REF!", "nan", "Average"]
)
def test_answers_with_no_id_are_reported_and_never_merged(grade, id):
    ran = grade([f"{id},{RIGHT}", f"a,{RIGHT}", f"{id},{WRONG}"], *BY_ID, "--json")
    assert ran.status == 2
    assert len(ran.json["students"]) == 1
    assert [each["line"] for each in ran.json["reported"]] == [2, 4]
    assert "line 2" in ran.err
    assert "line 4" in ran.err


def test_a_closing_row_is_left_out_with_a_note(grade):
    ran = grade([f"a,{RIGHT},", ",,-,,Average"], *BY_ID, header=HEADER + ",name")
    assert ran.status == 0
    assert "1 student:" in ran.out
    assert "Note:" in ran.err


@pytest.mark.parametrize(("options", "score"), [([], 4.5), (["--attempt", "last"], 3)])
def test_the_attempt_that_counts(grade, options, score):
    ran = grade([f"a,{RIGHT}", f" A ,{WRONG}"], *BY_ID, *options, "--json")
    assert [student["score"] for student in ran.json["students"]] == [score]


def test_an_unreadable_attempt_is_reported_and_stays_out_of_the_mean(grade):
    ran = grade([f"a,{RIGHT}", "a,photo,,", "b,photo,,"], *BY_ID)
    assert ran.status == 2
    assert "marked in full is 4.5 of 4.5" in ran.words
    assert re.search(r"line 3: question 1: .*Another attempt counts.\n.*line 4", ran.err)


@pytest.mark.parametrize(
    ("header", "cells", "is_advised"),
    [
        ("Name,Email", ["A,a@x.edu", "A,A@x.edu"], True),
        ("Name,Submission ID", ["A,77", "A,77"], False),
        ("Name,Tutor's email", ["A,t@x.edu", "B,t@x.edu"], False),
    ],
)
def test_student_is_advised_only_with_one_persons_column(grade, header, cells, is_advised):
    ran = grade([f"{each},{RIGHT}" for each in cells], header=HEADER.replace("id", header))
    assert ("--student" in ran.err) == is_advised


def test_a_roster_sets_the_order_and_shows_who_is_absent(grade):
    rows, roster = [f"c,{RIGHT}", f"A,{WRONG}", f"typo,{RIGHT}"], "Name,id\nPoints,\nA,a\nB,b\nC,c"
    ran = grade(rows, "--json", roster=roster)
    assert [(s["row"]["id"], s["result"], s["score"]) for s in ran.json["students"]] == [
        ("A", "failed", 3),
        ("b", "absent", None),
        ("c", "passed", 4.5),
    ]
    assert ran.status == 2
    assert ran.json["summary"]["absent"] == 1
    assert '"typo"' in ran.err
    absent = list(csv.DictReader(io.StringIO(grade(rows, "--format", "csv", roster=roster).out)))[1]
    assert absent["result"] == "absent"
    assert absent["score"] == ""
    assert "of those marked in full is 3.75" in grade(rows, roster=roster).words


@pytest.mark.parametrize(
    ("roster", "back"),
    [
        (CANVAS.format("-"), CANVAS.format(4.5)),
        ('Term 1\nid;hw 1;Note\na;"";"x;y"\nb', 'Term 1\nid;hw 1;Note\na;4.5;"x;y"\nb'),
        ("id;HW 0;HW 1\na;1.50;", "id;HW 0;HW 1\na;1.50;4.5"),
        ('id,HW 0,HW 1\na,"1,5",', 'id,HW 0,HW 1\na,"1,5","4,5"'),
        ("id,Name,HW 1 (resit)\na\nb,B,3\n", "id,Name,HW 1 (resit),HW 1\na,,,4.5\nb,B,3,\n"),
    ],
)
def test_the_gradebook_comes_back_with_only_its_scores_changed(grade, tmp_path, roster, back):
    ran = grade([f"a,{RIGHT}"], "--into", "HW 1", "--output", tmp_path / "up.csv", roster=roster)
    assert ran.status == 0
    assert (tmp_path / "up.csv").read_bytes().decode() == back


def test_a_workbook_as_the_gradebook(grade, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "HW 1"], ["a"], ["b", 2]):
        book.active.append(row)
    book.save(tmp_path / "r.xlsx")
    ran = grade([f"a,{RIGHT}"], *BY_ID, "--roster", tmp_path / "r.xlsx", "--into", "HW 1")
    assert ran.out.split() == ["\ufeffid,HW", "1", "a,4.5", "b,2"]


@pytest.mark.parametrize(
    ("options", "roster", "cause"),
    [
        (["--into", "HW"], None, "--roster"),
        (["--attempt", "last"], None, "--student"),
        (["--into", "id"], "id\na", "not that of the ids"),
        (["--into", "HW"], "id,HW (1),HW (2)\na,,", "whole header"),
        (["--into", "HW", "--json"], "id\na", "csv"),
        ([], "id\na\nA", "lines 2 and 3"),
        ([], "id\n1.23457E+11", "rounded"),
        ([], "Login\na", "no column"),
        ([], "id\n" + "x\n" * 100_001, "100,000"),
        (["--feedback", "pages"], "id\n" + "\n".join(map(str, range(2501))), "5,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_a_class_is_refused(grade, options, roster, cause):
    assert grade([f"a,{RIGHT}"], *options, roster=roster).refused(cause)


def test_feedback_pages_stay_in_their_folder_and_are_never_shared(grade, tmp_path):
    ids = ["../../x", "a/b", "a_b", "a\\b", "CON", ".hidden", "é" * 300, "é" * 301]
    folder, outside = tmp_path / "pages", tmp_path / "outside.md"
    folder.mkdir()
    outside.write_text("kept")
    (folder / "mine.txt").write_text("kept")
    (folder / "a_b.md").symlink_to(outside)
    assert grade([f"{id},{WRONG}" for id in ids], *BY_ID, "--feedback", folder).status == 0
    assert len(list(folder.glob("*.md"))) == len(ids) == len(list(folder.iterdir())) - 1
    assert outside.read_text() == "kept"
    assert (folder / "mine.txt").read_text() == "kept"
    page = (folder / "a_b.md").read_text()
    for said in (
        r"For a\_b",
        "total is 3 of 4.5",
        "(2 of 2 points)",
        "0.480 to 0.482",
        "temperature",
    ):
        assert said in page
    assert "--" not in page.replace(":--", "").replace("--:", "")


def test_no_page_is_written_over_an_input_or_before_all_are_made(cli, saved, tmp_path, monkeypatch):
    file, sheet = saved("h.json", HOMEWORK), saved("b.md", f"{HEADER}\na,{RIGHT}\nb,{RIGHT}")
    assert cli("grade", file, sheet, *BY_ID, "--feedback", tmp_path).refused("one of the inputs")
    pages = iter(["the first"])
    monkeypatch.setattr(
        "softmax_cli.render.markdown.markdown", lambda _: next(pages, None) or bytes(2**62)
    )
    assert cli("grade", file, sheet, *BY_ID, "--feedback", tmp_path / "new").refused("memory")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.md", "h.json"]


VARIED = PROBLEM | {"target": 1, "ask": ["probabilities"], "vary": ["h", "W2", "b2"]}


RELUS = {"x": [1.0, 2.0], "W1": [[0.5, -0.7], [0.2, 0.6]], "activation": "relu", "target": 0}
RELUS |= {"W2": [[1.0, 0.3], [0.5, -0.8]], "ask": ["hidden"], "vary": ["W1"]}


def own(cli, problem, id):
    return cli("explain", "--for", id, "--json", stdin=json.dumps(problem)).json


def test_an_id_gives_the_same_numbers_in_every_release(cli):
    problem = FIRST | {"vary": ["logits"]}
    for keys in ({}, {"fair": False}):
        assert own(cli, problem | keys, " S1@example.edu")["logits"] == [2.3, 2.5, 1.8]
    assert own(cli, RELUS | {"fair": True}, "a")["z1"] == [1.9, 1]
    assert own(cli, VARIED, "a")["logits"] == [2.7, 2.88, 1.53]


def test_they_depend_only_on_the_id_and_the_written_numbers(cli):
    other = VARIED | {"title": "x", "digits": 5, "target": 0, "vary": ["b2", "weights", "hidden"]}
    second = own(cli, {"questions": [FIRST, other]}, "a")["questions"][1]
    assert second["logits"] == own(cli, VARIED, "A")["logits"] != own(cli, VARIED, "b")["logits"]


def test_they_have_the_written_decimals_and_size_and_no_tie(cli):
    problem = {"logits": [1.5, 1.4, "-inf", 1.7], "vary": ["logits"]}
    drawn = np.array([own(cli, problem, str(n))["logits"] for n in range(60)]).astype(float)
    assert np.isneginf(drawn[:, 2]).all()
    drawn = np.delete(drawn, 2, axis=1)
    assert set(drawn.flat) == {1.3, 1.4, 1.5, 1.6, 1.7, 1.8}
    assert ((drawn == drawn.max(axis=1, keepdims=True)).sum(axis=1) == 1).all()


def test_each_student_is_handed_and_marked_on_their_own_numbers(cli, saved, grade, tmp_path):
    roster, folder = "id\na\nb", tmp_path / "sheets"
    options = ["--roster", saved("r.csv", roster), "--roster-id", "id", "--output", folder]
    assert cli("practice", saved("homework.json", VARIED), *options).status == 0
    arrays = re.findall(r"(?s)begin\{array\}\{r+\}(.*?)\\end", (folder / "a.md").read_text())
    h, W, b = (np.array(re.findall(r"-?[\d.]+", each), float) for each in arrays)
    answer = " ".join(f"{p:.3f}" for p in softmax(h @ W.reshape(3, 3) + b))
    rows, sheet = [f"a,{answer}", f"b,{answer}"], {"homework": VARIED, "header": "id,p"}
    students = grade(rows, "--json", roster=roster, **sheet).json["students"]
    assert [student["passed"] for student in students] == [True, False]
    assert grade(rows, *BY_ID, **sheet).refused("--roster")
    assert cli("practice", saved("q.json", VARIED), *options, "--format", "latex").status == 0
    assert "\\end{document}" in (folder / "b.tex").read_text()


def test_grading_again_leaves_an_absent_student_absent(grade):
    roster = "id,HW\n@a,\nb,EX"
    header, *rows = grade([f"@a,{RIGHT}"], "--format", "csv", roster=roster).out.splitlines()
    assert grade(rows, "--into", "HW", roster=roster, header=header).out == "id,HW\n@a,4.5\nb,EX"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,Q2 p,Q1 p,Q1 loss", "0.481 0.292 0.227,0.293 0.054 0.653,1.226"),
        ("id,R1,Right answer 1,Loss,Last", "0.293 0.054 0.653,0.2 0.2 0.6,1.226,0.481 0.292 0.227"),
    ],
)
def test_suggested_options_can_be_pasted(grade, header, row):
    options = re.findall(r'(--column) "(.*?)"', grade([f"a,{row}"], header=header).err)
    ran = grade([f"a,{row}"], *(word for each in options for word in each), "--json", header=header)
    assert ran.json["summary"]["passed"] == 1


AWKWARD_CELLS = [
    "",
    "-",
    "id",
    "1.loss",
    "p;1.loss;2.p",
    "1.226",
    "0.293 0.054 0.653",
    "late",
    "N/A",
]


@pytest.mark.parametrize("seed", range(40))
def test_every_row_below_the_header_is_accounted_for(grade, seed):
    rng = np.random.default_rng(seed)
    ids = [f"s{n}" for n in rng.integers(5, size=6)]
    rows = [",".join([id, *rng.choice(AWKWARD_CELLS, rng.integers(6))]) for id in ids]
    rows.insert(rng.integers(len(rows)), HEADER + rng.choice(["", ",comment", ";p;loss;z;sum"]))
    data = grade(rows, *BY_ID, "--json").json
    students = {student["row"]["id"] for student in data["students"]}
    assert students == {*ids, "id"}
    each_row = grade(rows, "--json").json["students"]
    assert (each_row[-1]["line"], len(each_row)) == (len(rows) + 1, len(rows))


@pytest.mark.parametrize("title", ["id list", "id list\nAutumn term", "id list,,\n"])
def test_a_title_that_begins_as_the_header_does(grade, title):
    ran = grade([f"a,{RIGHT}"], "--json", roster=f"{title}\nid,Name\na,A")
    assert ran.json["summary"]["passed"] == 1


def test_a_row_with_no_answers_is_no_attempt(grade):
    ran = grade([f"a,{RIGHT}", "a,-,-,-", "b,-,-,-"], *BY_ID, "--attempt", "last", "--json")
    assert [student["score"] for student in ran.json["students"]] == [4.5, None]
    assert ran.json["summary"]["absent"] == 1


def test_a_column_of_attempts_orders_them(grade):
    rows, header = [f"a,{WRONG},10", f"a,{RIGHT},9"], f"{HEADER},Attempt"
    options = [*BY_ID, "--attempt", "last", "--json"]
    assert grade(rows, *options, header=header).json["students"][0]["score"] == 3
    assert grade([*rows, f"a,{RIGHT},"], *options, header=header).refused("line 4", "no order")


def test_a_report_names_the_student(grade):
    rows, header = ["kim17,a photo,1,1 2 3,Kim", f",{RIGHT},Lee"], f"{HEADER},Name"
    ran = grade(rows, *BY_ID, "--json", header=header)
    assert re.findall(r"line \d \((.*?)\)", ran.err) == ["kim17", "Lee"]
    assert [each["student"] for each in ran.json["reported"]] == ["kim17", "Lee"]


@pytest.mark.parametrize(
    ("problem", "stage", "zeros"),
    [
        (RELUS, "hidden", 0),
        ({"logits": [1.0, -1.0, 0.0], "top_p": 0.92, "vary": ["logits"]}, "filtered", 0),
        ({"scores": [[1, 2], [0, 1]], "vary": ["scores"]}, "shifted", 2),
    ],
)
def test_fair_draws_have_no_more_zeros(cli, problem, stage, zeros):
    def most_zeros(**keys):
        drawn = (own(cli, problem | keys, str(id))[stage] for id in range(25))
        return max((np.array(each) == 0).sum() for each in drawn)

    assert most_zeros(fair=True) == zeros < most_zeros()


@pytest.mark.parametrize(
    ("edit", "changes"),
    [
        ({"ask": ["loss"], "title": "x", "digits": 4, "labels": ["a", "b"]}, False),
        ({"x": [1, 2]}, False),
        ({"x": [1.0, 2.1]}, True),
        ({"target": 1}, True),
        ({"temperature": 2}, True),
        ({"log_base": 2}, True),
    ],
)
def test_an_edit_that_changes_a_value_changes_every_fair_draw(cli, edit, changes):
    fair = RELUS | {"fair": True}
    for id in "abc":
        assert (own(cli, fair | edit, id)["z1"] != own(cli, fair, id)["z1"]) == changes


def test_unfair_sheets_are_not_handed_out_unasked(cli, saved, tmp_path):
    roster = saved("r.csv", "\n".join(["id", *"abcdefgh"]))
    options = ["--roster", roster, "--roster-id", "id", "--output", tmp_path / "sheets"]
    ran = cli("practice", saved("h.json", {"questions": [RELUS]}), *options)
    assert ran.refused("question 1", '"fair": true', '"fair": false')
    assert not (tmp_path / "sheets").exists()
    for fair in (True, False):
        homework = saved(f"{fair}.json", {"questions": [RELUS], "fair": fair})
        assert cli("practice", homework, *options[:-1], tmp_path / str(fair)).status == 0


def test_the_sample_has_enough_variety_for_a_large_class(cli):
    homework = json.loads((ROOT / "samples" / "homework-4.json").read_text())
    drawn = [own(cli, homework, f"s{n}@example.edu")["questions"] for n in range(150)]
    assert len({str(first["logits"]) for first, _ in drawn}) >= 147
    assert len({str(second["scores"]) for _, second in drawn}) >= 147


def test_feedback_never_replaces_a_question_sheet(cli, saved, grade, tmp_path):
    options = ["--roster", saved("r.csv", "id\na"), "--roster-id", "id", "--output", tmp_path / "q"]
    cli("practice", saved("h.json", HOMEWORK), *options)
    assert grade([f"a,{RIGHT}"], *BY_ID, "--feedback", tmp_path / "q").refused("question sheet")
    for _ in range(2):
        assert grade([f"a,{RIGHT}"], *BY_ID, "--feedback", tmp_path / "f").status == 0


@pytest.mark.parametrize(
    "header",
    [
        "id,1a,1b,2a",
        "id,1a. Find p,1(b) The loss,2A: again",
        "id,1a,1.loss,2a,1a (feedback),1b score,1st try",
    ],
)
def test_a_header_may_be_a_parts_label(grade, header):
    assert grade([f"a,{RIGHT}"], "--json", header=header).json["summary"]["passed"] == 1


def test_a_label_gives_way_to_an_option_and_must_be_a_parts(grade):
    swapped = ["--column", "1.p=1b", "--column", "1.loss=1a", "--json"]
    row = "a,1.226,0.293 0.054 0.653,0.481 0.292 0.227"
    assert grade([row], *swapped, header="id,1a,1b,2a").json["summary"]["passed"] == 1
    assert grade([f"a,{RIGHT},1"], header="id,1a,1b,2a,1c").refused('"1c"', "ask may have changed")
    assert grade([f"a,{RIGHT},1"], header="id,1a p,1b,2a,1a q").refused("needs --column")
    alone = {"homework": FIRST, "header": "A name,(a),b)"}
    assert grade(["x,0.293 0.054 0.653,1.226"], "--json", **alone).json["summary"]["passed"] == 1


def test_people_are_told_the_score_first_and_feedback_has_labels_and_inputs(grade, tmp_path):
    ran = grade([f"a,{WRONG}"], *BY_ID, "--feedback", tmp_path / "pages")
    assert "failed" not in ran.out
    assert "The class The mean score is 3 of 4.5." in ran.words
    page = (tmp_path / "pages" / "a.md").read_text("utf-8").split("Question 2")[1]
    order = [
        "Score: 0 of 1.5",
        "is 2a (probabilities)",
        "{2} & {1} & {0.5}",
        "2a (probabilities):",
    ]
    assert sorted(order, key=page.index) == order
