"""Nothing is misread or dropped in silence."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "2 1 0.1\n-0.5",
        "3\n2, 1, 0.1",
        "3\ncat 2\ndog 1",
        "logits\n2 1",
        "cat dog\n2 1 0.1",
        "cat dog bird\nlogits\n2 1 0.1",
        "2\n-\n1",
        "7\ncat 2\ndog 1\ndtype: int64",
        "cat 2\ndog 1\nT = 2",
        "2 1 0.1\n(T=2)",
    ],
)
def test_each_pasted_line_is_a_row_a_header_or_a_title(cli, text):
    assert cli("explain", "--logits", text).refused("logits: ")


@pytest.mark.parametrize(
    "text",
    [
        "   cat  dog\n7    2    1",
        "       cat  dog\nindex\nfirst    2    1",
        "cat  dog\n0  2.0  1.0\n1  2.0  1.0",
        "0    1\nfirst  2.0  1.0",
    ],
)
def test_a_header_with_no_corner_needs_more_than_its_length(cli, text):
    assert cli("explain", "--logits", text, "--sample", 0, "--json").json["logits"] == [2, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cat,dog\n2,1,0.1", "no name for column 3"),
        ("cat,,bird\n2,1,0.1", "no name for column 2"),
        ("dog,cat,bird\nlogits\n2,1,0.1", "row of units"),
        ("T = 2\n2,1,0.1", "is no title"),
        ("T: 2\ncat,dog,bird\n2,1,0.1", "is no title"),
    ],
)
def test_a_header_is_never_dropped_and_a_setting_is_no_title(cli, saved, text, cause):
    assert cli("explain", saved("z.csv", text)).refused(cause)


def test_a_column_of_text_is_named_in_a_note(cli, saved):
    ran = cli("explain", saved("z.csv", "cat,dog,notes\n2.5,1.5,checked"), "--json")
    assert ran.json["logits"] == [2.5, 1.5]
    assert '"notes" is left out' in ran.err


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("# my three logits\n2 1 0.1", None),
        ("#three\n2 1 0.1 # it's T = 2", None),
        ("# one\ncat: 2  # the first\n# two\ndog: 1\nbird: 0.1", ["cat", "dog", "bird"]),
        ("z = 2 1 0.1\nlabels = C#, #1, bird  # the classes", ["C#", "#1", "bird"]),
        ("z = {'a # b': 2, 'c': 1, 'd': 0.1}", ["a # b", "c", "d"]),
    ],
)
def test_a_comment_is_a_comment(cli, saved, text, labels):
    for ran in (cli("--json", stdin=text), cli(saved("q.txt", text), "--json")):
        assert (ran.json["logits"], ran.json.get("labels")) == ([2, 1, 0.1], labels)


def test_only_a_file_of_numbers_has_savetxts_header(cli, saved):
    text = "# cat dog\n2 1\n"
    assert "labels" not in cli("--logits", text, "--json").json
    for ran in (
        cli("--logits", saved("z.txt", text), "--json"),
        cli(saved("z.csv", text), "--json"),
    ):
        assert ran.json["labels"] == ["cat", "dog"]


def test_a_spreadsheets_error_and_a_titles_number_are_no_comments(cli):
    assert cli(stdin="z =\n2\n#N/A\n1").refused("#N/A")
    assert cli(stdin="title = Homework # 3\n# a note\nz = 2 1").out.startswith("Homework # 3\n\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Q = [1 2; 3 4]\nK' = [0 1; 2 0]", "is not K itself"),
        ("h = 1\nW = 1 2\nb -= 1", "is not b itself"),
        ("Q = K' = [1 2; 3 4]", "is not K itself"),
        ("z = foo = [2, 1]", '"foo" is not a known key'),
        ("z1 = z2 = 1\nz3 = 0", "not known keys"),
        ("probs = {'cat': 0.6, 'dog': 0.4}", "Did you mean probabilities?"),
        (r"$\mathbf{a} = [2, 1]$", "not a known key"),
        ("z1 = 2\nz2 = 1\nT = 2", "may mean temperature"),
        ("- cat: 2\n- dog: 1\n- label: 1", "may mean target"),
        ("z = cat: 2, dog: 1, T = 2", "Start a new line"),
        ("K = V = 1 2\nQ = 1 2\nV = 3", "V is given twice"),
    ],
)
def test_a_name_is_used_whole_and_once(cli, text, cause):
    assert cli("explain", stdin=text).refused(cause)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Q = K = V = [1 2; 0 1]", ["--q", "1 2; 0 1", "--k", "1 2; 0 1", "--v", "1 2; 0 1"]),
        ("z = logits = 2 1\ntemperature = T = 2", [2, 1, "-T", 2]),
        ("p ≈ [0.7, 0.3]", ["--p", "0.7 0.3"]),
        (r"$\mathbf{p} = [0.7, 0.3]$", ["--p", "0.7 0.3"]),
    ],
)
def test_each_name_gets_its_value(cli, text, flags):
    assert cli("--json", stdin=text).json == cli(*flags, "--json").json


def test_a_flag_loses_no_name_and_may_name_any_class(cli):
    assert cli("--q", "1 2", "--k", "K = V = [1 2; 0 1]").refused("K = V gives one value")
    assert cli("--q", "Q' = [1 2; 0 1]", "--k", "1 2").refused("transpose")
    assert cli("--logits", "T = 2, y = 1", "--json").json["labels"] == ["T", "y"]


PROBLEM = ["check", 2, 1, 0.1, "--labels", "cat,dog,bird", "--target", 0, "--json", "--answer"]
P = [0.659, 0.242, 0.099]


@pytest.mark.parametrize(
    ("answer", "stage", "given", "remark"),
    [
        ("loss=0.417 where y = 0", "loss", 0.417, "where y = 0"),
        ("loss=9 x=0.417", "loss", 9, "x=0.417"),
        ("loss=-ln(0.659) = 0.417 nats, T = 1", "loss", 0.417, "T = 1"),
        ("loss=p = 0.659, so L = 0.417", "loss", 0.417, "p = 0.659"),
        ("y = 0, loss = 0.417", "loss", 0.417, "y = 0"),
        ("0.659, 0.242, 0.099 sum = 1", "probabilities", P, "sum = 1"),
        ("0.659, 0.242, 0.099 (sum = 1).", "probabilities", P, "sum = 1"),
        ("loss=0.417 nats (0.602 bits)", "loss", 0.417, "0.602 bits"),
        ("loss=0.417 (≈ 0.602 bits)", "loss", 0.417, "0.602 bits"),
        ("prediction=cat (65.9%)", "prediction", 0, "65.9%"),
        ("prediction=class 0 (p = 0.659)", "prediction", 0, "p = 0.659"),
        ("Answer: z = 2 1 0.1", "logits", [2, 1, 0.1], ""),
        ("p[0]=7.389 divided by 11.213 = 0.659", "probabilities[cat]", 0.659, ""),
        ("loss=-1 log p = 0.417", "loss", 0.417, ""),
        ("loss=0.602 bits = 0.417 nats", "loss", 0.417, ""),
        ("loss=0.417  # y = 0", "loss", 0.417, ""),
    ],
)
def test_a_remark_is_quoted_and_never_marked(cli, answer, stage, given, remark):
    marked = cli(*PROBLEM, answer).json["stages"][stage]
    quotes = [each for each in marked["remarks"] if each.startswith("Not marked")]
    assert marked["given"] == given
    assert [remark in each for each in quotes] == [True] * bool(remark)


@pytest.mark.parametrize(
    "answer",
    [
        "loss=0.417 (or 0.9)",
        "loss=0.9 (L = 0.417)",
        "loss=0.9 (0.417 nats)",
        "loss=0.659 so answer = 0.417",
        "prediction=cat where y = 1",
        "prediction=0 (1)",
    ],
)
def test_a_second_guess_is_refused(cli, answer):
    assert cli(*PROBLEM, answer).refused("Error")
