import csv
import datetime
import io
import re
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pytest
from support import PROBLEM, SAMPLE, common_mistakes, verdicts

RIGHT = "0.557 0.318 0.124"


@pytest.fixture
def grade(cli, saved):
    return lambda text, *options: cli("grade", SAMPLE, saved("sheet.csv", text), *options)


def test_a_class_of_200_gets_the_right_counts(grade):
    answers = common_mistakes(PROBLEM)
    made = np.random.default_rng(0).choice(["", "bias_omitted", "sigmoid", "exp_skipped"], 200)
    rows = [" ".join(f"{p:.3f}" for p in answers[name]) if name else RIGHT for name in made]
    ran = grade(
        "id,probabilities\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows)), "--json"
    )
    counts = Counter(made)
    passed = counts.pop("")
    summary = {"passed": passed, "failed": 200 - passed, "unreadable": 0, "mistakes": counts}
    assert ran.status == 0
    assert ran.json["summary"] == summary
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
    assert student["row"] == {"Name": "A"}
    assert student["passed"]


def test_no_student_is_dropped_and_none_passes_by_skipping(grade):
    sheet = f"name,z,p\nA,2.2 1.64 0.7,\nB,oops,{RIGHT}\nC,2.2,1.64,0.7,{RIGHT}\nD\n"
    ran = grade(sheet, "--json")
    a, b, c, d = ran.json["students"]
    assert not a["passed"]
    assert a["stages"]["probabilities"]["verdict"] == "missing"
    assert "oops" in b["error"]
    assert "quotes" in c["error"]
    assert not d["passed"]
    assert ran.status == 2
    assert "2 of 4 rows" in ran.err
    assert "4 students: 2 failed and 2 unreadable" in grade(sheet).words


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"name,answer\nMax,{RIGHT}", '--column "probabilities=answer"'),
        (f"logits,probabilites\n1 2 3,{RIGHT}", "probabilities=probabilites"),
        ("name,colour\nA,red", "logits, probabilities or prediction"),
        (f"name,Q10,p\nA,1,{RIGHT}\nB,2.5,{RIGHT}", '"Q10" may hold answers'),
        ("probabilities_0,probabilities_1\n1,0", "incomplete"),
        (f"p,probabilities\n{RIGHT},{RIGHT}", "two columns"),
        (f'name,p\n"A,{RIGHT}\nB,{RIGHT}\n', "line 2 opens a quote"),
        (f'name,note,p\nA,"hard,{RIGHT}\nB,,{RIGHT}\nC,5 inch",{RIGHT}', "line 2 opens a quote"),
        (f"logits,Probabilities (3 d.p.)\n1 2 3,{RIGHT}", "may hold answers"),
        (f"logits,probs\n1 2 3,{RIGHT}", "may hold answers"),
        ("name,loss\nA,1", "--target"),
    ],
)
def test_bad_sheets(grade, text, cause):
    assert grade(text).refused(cause)


def test_csv_keeps_cells_as_they_came_unless_they_would_run(grade):
    notes = ["=1+1", "@x", "-1.5", "+2", "007", " é", "a\nb, c"]
    ran = grade(
        "note,p\n" + "".join(f'"{note}",1 0 0\n' for note in notes), "--format", "csv", "--ask", "p"
    )
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    assert [row["note"] for row in rows] == ["'=1+1", "'@x", *notes[2:]]
    assert {(row["result"], row["mistake"]) for row in rows} == {("failed", "")}


@pytest.mark.parametrize(
    ("heading", "cell", "stage"),
    [
        ("Cross-entropy loss", "99", "loss"),
        ("Result", "7.31", "loss"),
        ("Part c", '"1,145"', "loss"),
        ("Last one", "L = 1.145 nats", "loss"),
        ("Softmax output", "0.9 0.05 0.05", "probabilities"),
        ("The “$1” answer, in 100% of cases!", "cat: 0.9; dog: 0.1; bird: 0", "probabilities"),
        ("What is the loss, in nats? Give 3 decimals (2 points)", "9", "loss"),
    ],
)
def test_no_answer_goes_unmarked_and_the_options_can_be_pasted(grade, heading, cell, stage):
    sheet, flags = f'name,exp,"{heading}"\nA,1 0.571 0.223,{cell}\n', ["--labels", "cat,dog,bird"]
    refusal = grade(sheet, *flags, "--target", 1)
    assert refusal.refused("may hold answers")
    options = re.findall(r'(--column) "(.*?)"', refusal.err)
    ran = grade(
        sheet, *flags, "--target", 1, *(word for option in options for word in option), "--json"
    )
    assert set(ran.json["columns"]) == {"exp", stage}


def test_records_are_carried(grade):
    header = "ID,Year,Started,On,Time taken,Email,Phone,Note,p"
    row = "0430,2,10/5/2026 9:01:02.5,5.10.2026,10.5 mins,a.1@x.edu,+44 7700 900123,2.5 hours,"
    ran = grade(f"{header}\n{row}{RIGHT}\n", "--json")
    assert ran.status == 0
    assert ran.err == ""
    assert len(ran.json["students"][0]["row"]) == 8


def test_what_is_left_out_on_purpose_is_still_named(grade):
    sheet = f"name,logits,Q1\nA,9 9 9,{RIGHT}\n"
    ran = grade(sheet, "--column", "p=Q1")
    assert ran.status == 0
    assert "Not marked" in ran.err
    assert '"logits"' in ran.err
    assert grade(sheet, "--ask", "p").refused("asks for probabilities", "probabilities=Q1")


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ("part 2: 0.318; part 1: 0.557; part 3: 0.124", "correct"),
        ("part 1: 0,557; part 2: 0,318; part 3: 0,124", "correct"),
        ('{""0""=>""0.557"", ""1""=>""0.318"", ""2""=>""0.124""}', "correct"),
        (
            r'{""0""=>""$$\\boxed{0.557}$$"", ""1""=>""0.318\n"", ""2""=>""\u00a00.124""}',
            "correct",
        ),
        (r'{""0""=>""0.557\r\n0.318\r\n0.124""}', "correct"),
        (r"0\,557,0\,318,0\,124", "correct"),
        (r"0.557\, 0.318\, 0.124", "correct"),
        (r"$0.557,\,0.318,\,0.124$", "correct"),
        (
            r"[LaTeX: p=\left[0.557,\:0.318,\:0.124\right]] (/equation_images/p%253D?scale=1)",
            "correct",
        ),
        ('<p><img class=""equation_image"" alt=""LaTeX: 0.557, 0.318, 0.124"" /></p>', "correct"),
        ("<p>0.557,&nbsp;0.318, <strong>0.124</strong></p>", "correct"),
        ("<p>0.557</p><p>0.318</p><p>0.124</p>", "correct"),
        ("0.557 0.318 1.24×10<sup>-1</sup>", "correct"),
        ("0.557 0.318 <s>0.124</s>", "unreadable"),
        ("<p>&nbsp;</p>", "missing"),
        ("part 1: 0.557; part 2: ; part 3: 0.124", "missing"),
        ('{""0""=>"""", ""1""=>nil, ""2""=>""""}', "missing"),
        ("0.557,,0.124", "missing"),
        (",,", "missing"),
        ("-", "missing"),
        ("part 1: 0.557; part 2: oops; part 3: ", "unreadable"),
    ],
)
def test_cells_as_forms_export_them(grade, cell, verdict):
    assert verdicts(grade(f'name,p\nA,"{cell}"\n', "--json").json["students"][0]) == [verdict]


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("55.70%", "correct"),
        ("0.5600", "correct"),
        ("0.6", "wrong"),
        ("1/2/2026", "a date"),
        ("2-Jan", "a date"),
    ],
)
def test_a_spreadsheets_own_doing(grade, cell, said):
    assert said in grade(f"name,P(0)\nA,{cell}\n", "--json").out


def test_points_entries_and_the_class(grade):
    sheet = "name,z,P(1),loss\nA,0.2 0.14 -0.2,0.361,1.470\nB,2.2 1.64 0.7,oops,1.145\n"
    asked = ["--ask", "z=0.5", "--ask", "p[1]=2", "--ask", "loss"]
    data = grade(sheet, "--target", 1, *asked, "--json").json
    assert [(s["score"], s["max_score"]) for s in data["students"]] == [(2, 3.5), (1.5, 3.5)]
    assert data["summary"]["mistakes"] == {"bias_omitted": 1, "wrong_log_base": 1}
    assert data["stages"]["probabilities[1]"] == {"follow_through": 1, "unreadable": 1}
    table = grade(sheet, "--target", 1, *asked, "--format", "csv").out
    feedback = next(csv.DictReader(io.StringIO(table)))["feedback"]
    assert "b2 is left out" in feedback
    assert "base 2" in feedback
    assert "--" not in feedback


def test_a_header_is_named_by_its_beginning(grade):
    sheet = f"Q1 one,Q1 one [Score],Q1 two\n{RIGHT},3,x\n"
    assert grade(sheet, "--column", "p=Q1 o", "--json").json["columns"] == {
        "probabilities": ["Q1 one"]
    }
    assert grade(sheet, "--column", "p=Q1").refused("Give more of the header")
    assert grade(f"Q10: last\n{RIGHT}", "--column", "p=Q1").refused("no column")
    assert grade(f"Q1: first,Q10: last\n{RIGHT},", "--column", "p=Q1").status == 0


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def test_a_workbook(cli, saved):
    answers = [
        ["Quiz 1"],
        [],
        ["id", "z", "P(0)"],
        [7, "2.2 1.64 0.7", 0.557],
        [8, None, 0.1 + 0.2],
    ]
    answers.append([9, "2.2 1.64 0.7", datetime.datetime(2026, 1, 2)])
    ran = cli("grade", SAMPLE, saved("s.xlsx", workbook([["Read me"]], answers)), "--json")
    right, wrong, dated = ran.json["students"]
    assert right["row"] == {"id": "7"}
    assert right["passed"]
    assert "date" in dated["error"]
    assert wrong["stages"]["probabilities[0]"]["given"] == 0.3


def test_a_workbook_is_read_as_the_teacher_sees_it(cli, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (
        ["id", "p"],
        [],
        [430, "1 0 0"],
        [None, "0.557_x000D_\n0.318_x000D_\n0.124"],
        [7, "=A1"],
    ):
        sheet.append(row)
    sheet["A3"].number_format = "00000"
    for span in ("A1:A2", "B1:B2", "A3:A4"):
        sheet.merge_cells(span)
    book.create_sheet("Late").append(["someone", "0.5 0.3 0.2"])
    book.save(tmp_path / "s.xlsx")
    ran = cli("grade", SAMPLE, tmp_path / "s.xlsx", "--student", "id", "--json")
    merged, formula = ran.json["students"]
    assert merged["row"] == {"id": "00430"}
    assert merged["passed"]
    assert merged["line"] == 4
    assert verdicts(formula) == ["unreadable"]
    assert "no saved value" in formula["error"]
    assert ran.status == 2
    assert '"Late"' in ran.err


def test_bad_workbooks(cli, saved):
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 50_000_001)
    assert cli("grade", SAMPLE, saved("s.xlsx", bomb.getvalue())).refused("unpacked", "50 MB")
    assert cli("grade", SAMPLE, saved("s.xlsx", workbook([[1]])[:900])).refused("not a whole")
    sparse = workbook([{1: "p", 16_384: "x"}] * 700)
    assert cli("grade", SAMPLE, saved("s.xlsx", sparse)).refused("limit")


def test_marks_can_be_graded_again(cli, saved, tmp_path):
    rows = 'name;score;shifted;note\nJosé;7,25;"-0,5 0 -1";"x,=1+1\t@y"\nB;1;0 -0,56 -1,5;\n'
    marks, ask = tmp_path / "marks.csv", ["--ask", "shifted=1.5"]
    assert cli("grade", SAMPLE, saved("s.csv", rows), *ask, "--output", marks).out == ""
    once = marks.read_bytes()
    assert once.startswith(
        "\ufeffname;score;shifted;note;result;first_wrong;mistake;feedback;score (2);".encode()
    )
    assert "José;7,25;'-0,5 0 -1;x,'=1+1\t'@y;failed" in once.decode()
    assert b";1,5;1,5;" in once
    assert cli("grade", SAMPLE, marks, *ask, "--output", tmp_path / "again.csv").status == 0
    assert (tmp_path / "again.csv").read_bytes() == once


def test_a_failure_never_harms_the_output_file(cli, saved, tmp_path, monkeypatch):
    def failing(data):
        yield "{"
        raise MemoryError

    kept = saved("marks.json", "kept")
    monkeypatch.setattr("softmax_cli.render.data.json_text", failing)
    assert cli("explain", SAMPLE, "--output", kept).refused("memory")
    assert kept.read_text() == "kept"
    assert list(tmp_path.iterdir()) == [kept]
    assert cli("explain", SAMPLE, "--output", tmp_path / "no" / "x.md").refused("cannot be written")
    assert cli("explain", SAMPLE, "--output", tmp_path / "x.pdf").refused(".tex")


@pytest.mark.parametrize("heading", ["Loss (2 points)", "Q3 [2 marks]", "Loss score", "Total", ""])
def test_an_answer_is_not_hidden_by_a_header_that_sounds_like_a_score(grade, heading):
    ran = grade(f"name,{heading},p\nA,1.145,{RIGHT}\nB,99,{RIGHT}", "--target", "1")
    assert ran.refused("may hold answers")


def test_a_workbook_with_two_sheets_of_answers(cli, saved):
    book = workbook([["name", "p"], ["A", "1 0 0"]], [["z", "p"], ["2.2 1.64 0.7", RIGHT]])
    assert cli("grade", SAMPLE, saved("s.xlsx", book)).refused("Hide all but")


@pytest.mark.parametrize(
    ("added", "kept"),
    [
        ("result,first_wrong,mistake,feedback,score,max_score", ["score", "max_score"]),
        ("result,first_wrong,feedback,Notes,score,max_score,probabilities_verdict", ["Notes"]),
        ("first_wrong", ["first_wrong"]),
        ("result,result (2),first_wrong,mistake,feedback", ["result"]),
        ("first_wrong,score,probabilities_verdict,final_verdict", ["final_verdict"]),
    ],
)
def test_grading_an_edited_sheet_again_keeps_what_is_the_teachers(grade, added, kept):
    (student,) = grade(f"name,p,{added}\nA,{RIGHT}", "--json").json["students"]
    assert list(student["row"]) == ["name", *kept]


def test_csv_on_a_terminal_sends_no_escape_code(grade, monkeypatch):
    sheet = f"name,p\nA\x1b[2J,{RIGHT}"
    assert "\x1b" in grade(sheet, "--format", "csv").out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "A\\x1b[2J," in grade(sheet, "--format", "csv").out


def test_no_header_comes_out_twice_and_no_column_is_lost(grade):
    sheet = f"name,score,feedback,1.0,1.0,,,p\nA,7,fine,1,2,3,4,{RIGHT}"
    ran = grade(sheet, "--format", "csv")
    header, row = csv.reader(io.StringIO(ran.out))
    assert len(set(header)) == len(header)
    assert header[:4] == ["name", "score", "feedback", "1.0"]
    assert row[:7] == [*"A", "7", "fine", *"1234"]
    assert row[header.index("score (2)")] == "1"
    assert 'ours is "score (2)"' in ran.err
    assert grade(ran.out, "--format", "csv").out == ran.out


def test_work_that_was_not_asked_for_costs_nothing(grade):
    ran = grade(f"name,z,p\nA,no idea,{RIGHT}\nB,,{RIGHT}", "--ask", "p", "--json")
    assert ran.status == 0
    assert ran.json["summary"]["passed"] == 2


@pytest.mark.parametrize(
    ("format", "seen"),
    [
        ("000-00-0000", "000-01-2345"),
        ('"S"000000', "S012345"),
        ("000000_)", "012345"),
        ("00", "12345"),
    ],
)
def test_padded_ids_and_a_header_that_is_merged_across(cli, tmp_path, format, seen):
    book = openpyxl.Workbook()
    for row in (["id", "probabilities"], [12345, 0.557, 0.318, 0.124]):
        book.active.append(row)
    book.active["A2"].number_format = format
    book.active.merge_cells("B1:D1")
    book.save(tmp_path / "s.xlsx")
    (student,) = cli("grade", SAMPLE, tmp_path / "s.xlsx", "--json").json["students"]
    assert student["row"] == {"id": seen}
    assert student["passed"]


@pytest.mark.parametrize("run", [" ", "0", "1", ", ", "(", " and", "[LaTeX:"])
def test_a_long_run_in_a_cell_is_only_an_unreadable_answer(cli, saved, run):
    """With a pattern that backtracks, this would not end."""
    cell = f"x{run * (100_000 // len(run))}y"
    sheet = saved("s.csv", f'p,"{cell}"\n"{cell}",\n"1.{cell[1:]}",\n')
    assert cli("grade", SAMPLE, sheet, "--json").json["summary"]["unreadable"] == 2


LETTERED = {"logits": [2, 1, 0], "target": 0, "ask": ["probabilities", "entropy", "loss"]}


def test_a_letter_never_wins_over_another_answers_name(cli, saved):
    sheet = saved("s.csv", "(a) Yours,(b) The loss,(c) The entropy\n.665 .245 .090,0.408,0.832")
    command = ["grade", saved("p.json", LETTERED), sheet, "--json"]
    assert cli(*command).refused("(b) entropy and (c) loss", "--column")
    ran = cli(*command, "--column", "loss=(b)", "--column", "entropy=(c)")
    assert ran.json["students"][0]["score"] == 3


@pytest.mark.parametrize(
    ("cell", "verdicts"),
    [
        ("part 1: .665 .245 .090; part 2: 0.832; part 3: 0.408", "correct correct correct"),
        (
            "part 1: .665; part 2: .245; part 3: .090; part 4: ; part 5: .408",
            "correct missing correct",
        ),
        ("part 1: ; part 2: 0.408; part 3: 0.832", "missing wrong wrong"),
        ("part 1: 0.832; part 2: 0.408", "unreadable unreadable unreadable"),
        ("-", "missing missing missing"),
    ],
)
def test_answers_with_one_column_take_its_parts_by_their_letters(cli, saved, cell, verdicts):
    problem = LETTERED | {
        "columns": dict.fromkeys(["loss", "probabilities", "entropy"], "Response")
    }
    sheet = saved("s.csv", f"Name,Response 1\nA,{cell}")
    stages = cli("grade", saved("p.json", problem), sheet, "--json").json["students"][0]["stages"]
    assert [stages[name]["verdict"] for name in LETTERED["ask"]] == verdicts.split()
