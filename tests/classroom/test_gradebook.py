"""Scores on their way into a course system's gradebook."""

import openpyxl
import pytest

PROBLEM = {"logits": [2, 1, 0.1], "target": 0, "digits": 3, "ask": {"p": 3, "loss": 1}}
SHEET = "id,p,loss\na,0.659 0.242 0.099,0.417\nb,0.659 0.242 0.099,9\n"


@pytest.fixture
def into(cli, saved):
    def run(roster, *options, heading="HW"):
        path = saved("r.csv", roster) if isinstance(roster, str) else roster
        files = saved("p.json", PROBLEM), saved("s.csv", SHEET)
        return cli(
            "grade", *files, "--student", "id", "--roster", path, "--into", heading, *options
        )

    return run


@pytest.mark.parametrize("waiting", ["", "-", "Needs Grading", " needs grading "])
def test_a_cell_that_waits_is_filled_and_the_same_mark_stays(into, waiting):
    ran = into(f"id,HW\na,4.00\nb,{waiting}\nc,-\n")
    assert ran.status == 0
    assert ran.out == "id,HW\na,4.00\nb,3\nc,-\n"


def test_other_marks_stay_and_are_reported(into):
    ran = into("id,HW\na,EX\nb,3.5\n")
    assert ran.status == 2
    assert ran.out == "id,HW\na,EX\nb,3.5\n"
    assert 'line 3 (b): it has "3.5", which stays. The score is 3.' in ran.err


def test_replace_takes_numbers_and_never_words(into):
    ran = into("id,HW\na,EX\nb,3.5\n", "--replace")
    assert ran.status == 2
    assert ran.out == "id,HW\na,EX\nb,3\n"
    assert "(b): 3.5 is replaced by 3." in ran.err
    assert into("id,HW\na,0\nb,3.5\n", "--replace").status == 0


@pytest.mark.parametrize(
    "header",
    [
        "HW (12)",
        "HW [Total Pts: 4 Score] |7003",
        "HW Points Grade <Numeric MaxPoints:4 Weight:10 Category:Work>",
        "Assignment: HW (Real)",
        "HW (Real)",
    ],
)
def test_a_name_inside_a_course_systems_header(into, header):
    assert into(f"id,{header},HW 2\na,,\nb,,\n").out.splitlines()[1:] == ["a,4,", "b,3,"]


@pytest.mark.parametrize(
    "roster",
    [
        "Student,id,HW (5)\n    Points Possible,,10.00\nA,a,\nB,b,",
        "id,HW (5)\nPoints Possible,10\na,\nb,",
        "id,HW [Total Pts: 10 Score] |7\na,\nb,",
        "id,HW Points Grade <Numeric MaxPoints:10>\na,\nb,",
        "id,Maximum Grade,HW\na,10.00,\nb,10.00,",
    ],
)
def test_another_maximum_needs_out_of(into, roster):
    assert into(roster).refused("out of 10", "--out-of 10")
    assert into(roster, "--out-of", 10).out.endswith(",7.5")
    assert "the column says 10" in into(roster, "--out-of", 4).err


def test_scaled_scores_have_two_decimals_at_most(into):
    assert into("id,HW\na,\nb,", "--out-of", "1.5").out == "id,HW\na,1.5\nb,1.13"


@pytest.mark.parametrize(
    ("roster", "options", "cause"),
    [
        ("Student,id,HW\nPoints Possible,,(read only)\nA,a,\nB,b,", ["--replace"], "read only"),
        ("id,HW\na,\nb,", ["--out-of", 0], "above 0"),
        ("id,HW\na,\nb,", ["--out-of", "ten"], "--out-of"),
    ],
)
def test_what_is_refused(into, roster, options, cause):
    assert into(roster, *options).refused(cause)


@pytest.mark.parametrize(("other", "score"), [("-", "1.5"), ("2,5", "1,5"), ("1,234", "1.5")])
def test_a_decimal_comma_only_where_the_roster_shows_one(into, other, score):
    assert into(f"id;old;HW\na;{other};\nb;;", "--out-of", 2).out.endswith(f"b;;{score}")


@pytest.mark.parametrize(
    ("roster", "nearest"),
    [
        ("id,Quiz (11),HW 4 (12)\na,,\nb,,", '"HW 4"'),
        ("id,Assignment: HW 4 (Real)\na,\nb,", '"HW 4"'),
        ("id,End-of-Line Indicator\r\n#a,#\r\n#b,#\r\n", "nearest"),
    ],
)
def test_a_course_systems_export_gets_no_new_column(into, roster, nearest):
    assert into(roster).refused(nearest, "create the assignment")


@pytest.mark.parametrize("header", ["Total [Total Pts: up to 4 Score] |7", "Course total (Real)"])
def test_a_total_that_the_system_works_out_is_refused(into, header):
    assert into(f"id,{header}\na,\nb,", heading=header).refused("read only")


@pytest.mark.parametrize(
    ("most", "read"), [("1,000", "1000"), ("1,000.5", "1000.5"), ("4,5", "4.5")]
)
def test_a_maximum_may_have_thousands(into, most, read):
    assert into(f'id,"HW [Total Pts: {most} Score] |7"\na,\nb,').refused(f"out of {read},")


def test_a_workbooks_lone_dash_comes_back_as_it_was(into, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "old", "HW"], ["a", "-", "-"], ["b", "-x"], ["c", 1, "-"]):
        book.active.append(row)
    book.save(tmp_path / "r.xlsx")
    assert into(tmp_path / "r.xlsx").out.split()[1:] == ["a,-,4", "b,'-x,3", "c,1,-"]
