"""Commands as a new user types them."""

import json
import re
import shlex

import pytest
from support import PROBLEM

from softmax_cli.reading.keys import KEYS

AS_WRITTEN = [
    "h = [0.8, 0.2, 0]\nW2 = [0.1 0.4 -0.3\n  0.6 -0.9 0.2\n  -0.2 0.5 0.7]\nb2 = [2, 1.5, 0.9]",
    "# One\r\nx: .8 .2 0\r\n\r\nW:\r\n.1 .4 -.3\r\n.6 -.9 .2\r\n-.2 .5 .7\r\nb: 2 1.5 .9",
    f"h = np.array({PROBLEM['hidden']})\nW₂ = np.array({PROBLEM['W2']})\nb_2 = (2, 1.5, .9);",
    "z <- c(2.2, 1.64, 0.7)\nlabels = ['a', 'b', 'c']\ntarget = 'b'\nby_column = false",
    "2.2 1.64 0.7\n",
    "[2.2, 1.64, 0.7]",
    "softmax([2.2, 1.64, 0.7])",
    "cat = 2.2\ndog = 1.64\nbird = 0.7",
    "cat: 2.2, dog: 1.64, bird: 0.7",
    "<tf.Tensor: shape=(3,), dtype=float32, numpy=array([2.2, 1.64, 0.7], dtype=float32)>",
    "cat 2.20\ndog 1.64\nbird 0.70\ndtype: float64",
]


@pytest.mark.parametrize("text", AS_WRITTEN)
def test_a_problem_as_it_is_written(cli, saved, text):
    for ran in (
        cli("explain", "--json", stdin=text),
        cli("explain", saved("q.txt", text), "--json"),
    ):
        assert ran.json["logits"] == [2.2, 1.64, 0.7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("logits = [2, 1]\ntemprature = 2", '"temprature" is not a known key. Did you mean temp'),
        ("hiden = [0.8, 0.2]", "Did you mean hidden?"),
        ("z = 2 1\ny = 0", "Did you mean target?"),
        ("a = 1\nb = 2", '"a" is not a known key'),
        ("h = [1, 2], W = [1, 2]", "Start a new line"),
        ("Exercise 1\nz = 2 1", '"Exercise 1" has no name'),
        ("Part 1\nz = 2 1\ny = 0\nT0: 2", '"Part 1" has no name. "y" and "T0" are not known keys'),
        ("x = 1 2\nW = 1 2; 3 4\nz = W*x", '"z = W*x" is a formula'),
        ("z = 2 1\nlogits = 1 2", "given twice"),
        ('{"logits": [2, 1],}', "broken JSON"),
        ("z = __import__('os').getcwd()", "not a number"),
    ],
)
def test_other_text_is_an_error(cli, text, cause):
    assert cli("explain", stdin=text).refused(cause)


def test_a_pipe_needs_no_command(cli):
    assert cli(stdin="2 1").out == cli("explain", 2, 1).out


@pytest.fixture
def typed(cli, monkeypatch, saved, tmp_path):
    saved("q.json", PROBLEM | {"target": 1})
    saved("rows.csv", "2,1,0.1\n")
    saved("7", {"logits": [3, 4]})
    monkeypatch.chdir(tmp_path)
    return lambda line: cli(*shlex.split(line))


@pytest.mark.parametrize(
    ("line", "logits"),
    [
        ("2 1 0.1 --json", [2, 1, 0.1]),
        ("-1.5 2 -.5 --json", [-1.5, 2, -0.5]),
        ("explain [2, 1, 0.1] --json", [2, 1, 0.1]),
        ("explain 2,1,0.1 --json", [2, 1, 0.1]),
        ("explain 'tensor([2., 1.])' --json", [2, 1]),
        ("explain cat=2 dog=1 --json", [2, 1]),
        ("""explain '{"logits": [2, 1]}' --json""", [2, 1]),
        ("explain 7 --json", [3, 4]),
        ("explain x=[2] W=[1,2] --json", [2, 4]),
        ("explain --json q.json", [2.2, 1.64, 0.7]),
        ("q.json --json", [2.2, 1.64, 0.7]),
        ("rows.csv --json", [2, 1, 0.1]),
        ("--logits '-1 2' --json", [-1, 2]),
        ("explain --input '1 2' --W '1 0 2; 0 1 1' --Biases=1 --JSON", [2, 3, 5]),
        ("explain 2 1 -T2 --json", [2, 1]),
    ],
)
def test_what_is_taken_for_the_problem(typed, line, logits):
    assert typed(line).json["logits"] == logits


@pytest.mark.parametrize(
    ("line", "stages"),
    [
        ("check q.json 0.557 0.318 0.124", ["probabilities"]),
        ("check q.json loss=1.145", ["loss"]),
        ("check q.json 0.557 0.318 0.124 z=2.2 1.64 0.7", ["logits", "probabilities"]),
        ("check q.json --target 0 loss=0.585", ["loss"]),
        ("check 2 1 0.1 --answer '0.659 0.242 0.099'", ["probabilities"]),
        ("check '2 1 0.1' '0.659 0.242 0.099'", ["probabilities"]),
        ("check 2 1 0.1 p[0]=0.659", ["probabilities[0]"]),
    ],
)
def test_what_is_taken_for_an_answer(typed, line, stages):
    result = typed(f"{line} --json").json
    assert result["passed"]
    assert list(result["stages"]) == stages


def test_batch_takes_a_file_of_rows(typed):
    assert typed("batch rows.csv").out == typed("batch --rows rows.csv").out != ""
    assert typed("batch q.json rows.csv").out == typed("batch q.json --rows rows.csv").out != ""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("explain --logits 2 1 0.1", '--logits "2 1 0.1"'),
        ("explain 2 1 --temperature 0.5 1 2", '--temperature "0.5 1 2"'),
        ("explain --json 2 1", "straight after explain"),
        ("explain 2 1 --labels cat dog", '--labels "cat dog"'),
        ("check --logits '2 1' 0.7 0.3", '--answer "0.7 0.3"'),
        ("check 0.7 0.3 --logits '2 1'", '--answer "0.7 0.3"'),
        ("explain '2 1' '0 3'", "given twice"),
        ("explain 2 1 --logits '0 3'", "given twice"),
        ("explain 2 1 --target 0 --TARGET 1", "--target is given twice"),
        ("explain smaple.json", "no such file"),
        ("explain hw3", "no such file"),
        ("q.jsn", "Did you mean q.json?"),
        ("explain q.json q.json", "too many"),
        ("explian q.json", "Did you mean explain?"),
        ("explain 2 1 --jsn", "Did you mean --json?"),
        ("explain 2 1 -logits", "Did you mean --logits?"),
        ("explain 2 1 --precision 5", "Did you mean --digits?"),
        ("explain 2 1 --verbose", "See softmax-cli explain --help."),
        ("batch --logit 1", "See softmax-cli batch --help."),
        ("batch rows.csv -o out.csv", "> results.jsonl"),
        ("explain --probs '0.7 0.3'", "Did you mean --probabilities?"),
        ("explain --q 1 --k 1 --causal", "Did you mean --mask causal?"),
        ("explain --q 1 --k 1 --mask", "causal, or numbers"),
        ("attention --q 1 --k 1", "use explain"),
        ("explain '>>> z\n[1, 2]'", "Python's prompt"),
        ("explain 2 1 --target", "needs a value"),
        ("check 2 1 --answer sofa=1", "Try probabilities or prediction."),
    ],
)
def test_what_is_mistyped_is_an_error_with_its_fix(typed, line, cause):
    assert typed(line).refused(cause)


@pytest.mark.parametrize("command", ["explain", "check", "grade", "practice", "batch"])
def test_help_fits_a_screen(cli, command):
    short, whole = cli(command, "-h").out, cli(command, "--help").out
    assert len(short.splitlines()) <= 32
    assert "--help" in short
    assert command == "explain" or len(whole.splitlines()) <= 55
    assert cli("help", command).out == whole


def test_the_help_of_explain_has_every_flag_of_a_problem(cli):
    whole = cli("explain", "--help").out
    assert [key.name for key in KEYS.values() if key.flags and key.flags[-1] not in whole] == []


@pytest.mark.parametrize("command", ["", "explain", "check", "practice"])
def test_the_first_examples_run_as_they_stand(cli, command):
    examples = re.findall(r"(?m)^ +softmax-cli (.*)", cli(*command.split(), "-h").out)
    assert [cli(*shlex.split(each)).status for each in examples[:2]] == [0, 0]


@pytest.mark.parametrize(
    ("question", "advice"),
    [
        ({"logits": [2, 1], "ask": ["loss"]}, 'as in "target": 0.'),
        ({"h": [1, 2], "W2": [[1, 2]] * 3, "ask": ["p"]}, 'add "layout": "CxH".'),
        ({"h": [1, 2], "ask": ["p"]}, 'Add "W2", or start from "logits" instead.'),
    ],
)
def test_a_homework_is_advised_keys_since_it_refuses_flags(cli, saved, question, advice):
    assert cli("explain", saved("h.json", {"questions": [question]})).refused(advice)


@pytest.mark.parametrize("answer", ["softmax=0.731 0.269", "Probs: 0.731 0.269", "probs[0]=0.731"])
def test_other_names_for_the_probabilities(cli, answer):
    assert cli("check", 2, 1, "--top-k", 1, "--answer", answer).status == 0


def test_those_are_no_headers(cli, saved):
    sheet = saved("s.csv", "softmax,p\ndone,0.731 0.269")
    assert cli("grade", "2 1", sheet, "--json").json["columns"] == {"probabilities": ["p"]}


def test_self_attention_with_no_projections(cli):
    x = ["--x", "1 0; 1 2", "--divide-by", 1]
    assert cli("explain", *x).refused("--wq I --wk I --wv I")
    data = cli("explain", *x, "--wq", "I", "--wk", "I", "--wv", "I", "--json").json
    assert data["scores"] == [[1, 1], [1, 5]]
    assert data["V"] == [[1, 0], [1, 2]]


@pytest.mark.parametrize(
    ("text", "logits"),
    [
        ("cat,dog,bird\n2,1,0.1", [2, 1, 0.1]),
        ("cat,dog,bird\n1,1,0.1\n2,3,0.5", [[1, 1, 0.1], [2, 3, 0.5]]),
        ("1,2,3\n0.5,0.2,0.1", [[1, 2, 3], [0.5, 0.2, 0.1]]),
        ("class,logit\npoor,0.5\naverage,2.5\ngood,1.5", [0.5, 2.5, 1.5]),
        ("cat,dog,bird\n2,1,0.1\n2,1,0.1\n2,1,0.1", None),
        ("2,1,0.1\n1,2,3", [[2, 1, 0.1], [1, 2, 3]]),
        ("epoch,cat,dog\n1,2.5,0.1", None),
        ("cat,dog,y\n2.5,0.1,1", None),
        ("0,0.5,0.2\n1,0.1,0.3", None),
        ("0,2\n1,1\n2,5", None),
        ("class,logit\na,1\nb,2\nmean,1.5\nstd,0.5", None),
        ("class,logit\na,1\nb,2\naverage,7", None),
    ],
)
def test_ordinary_tables_are_read_and_doubtful_ones_refused(cli, saved, text, logits):
    ran = cli("explain", saved("z.csv", text), "--json")
    assert ran.refused() if logits is None else ran.json["logits"] == logits


def test_the_shapes_may_still_leave_a_column_out(cli, saved):
    hidden = saved("h.csv", "n0,a,b\n7,0.5,0.25")
    assert cli("explain", "--h", hidden, "--w2", "1 0; 0 1", "--json").json["logits"] == [0.5, 0.25]


@pytest.mark.parametrize(
    ("flags", "logits", "labels"),
    [
        (["[1,2, 3]"], [1, 2, 3], None),
        (["(1, 2, 3)^t"], [1, 2, 3], None),
        (["log p = -0.3 -1.3"], [-0.3, -1.3], None),
        (["dog cat = 2 1", "--labels", "cat,dog"], [1, 2], ["cat", "dog"]),
    ],
)
def test_ordinary_lists(cli, flags, logits, labels):
    data = cli("explain", "--logits", *flags, "--json").json
    assert data["logits"] == logits
    assert data.get("labels") == labels


def test_a_header_is_no_label(cli, saved):
    labels = saved("l.csv", "label\ncat\ndog\n")
    assert cli("explain", 2, 1, "--labels", labels, "--json").json["labels"] == ["cat", "dog"]
    assert cli("explain", 2, 1, 0, "--labels", labels).refused("2 names for 3 classes")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--h 0,8,0,2 --w2 '1,2;3,4'", "If 0,8 is one number, write it as 0.8."),
        ("--x '1 2' --w '1 2; 3 4' --target 0 --lr 0,1", "write it as 0.1."),
        ("2 1 --top-p 0,9", "write it as 0.9."),
        ("[0,8, 2]", "Write decimals with a point"),
        ("[1,5, 2,5]", "Write decimals with a point"),
    ],
)
def test_decimal_commas_are_named_where_they_are_the_cause(cli, line, cause):
    assert cli("explain", *shlex.split(line)).refused(cause)


def test_unknown_flags_are_reported_together(cli):
    ran = cli("--query", 1, "--keys", 1, "--latex", "--causal", "--fifth")
    assert ran.refused("--q?", "--k?", "--format latex?", "--mask causal?")


def test_a_file_to_read_is_never_offered_as_the_output(cli):
    assert "--output" not in cli("--file", "problem.txt").err


def test_batch_never_passes_over_a_file_of_numbers(cli, saved):
    assert cli("batch", saved("z.txt", "1 2 3\n0 0 4")).refused("end in .csv")
    assert len(cli("batch", saved("z.csv", "1.0 2.0 3.0\n0.5 0.5 4")).lines) == 2


def test_grade_says_which_file_goes_first(cli, saved):
    ran = cli("grade", saved("answers.csv", "id,p\n7,"), saved("q.json", PROBLEM))
    assert ran.refused("the problem goes first")


def test_bare_numbers_never_replace_a_files_logits(typed):
    assert typed("explain 7 0 1").refused("--logits")
    assert typed("explain 7 z=0,1 --json").json["logits"] == [0, 1]


@pytest.mark.parametrize(
    ("shares", "advice"), [("0.57 0.34 0.06", "0.03 is missing"), ("0.7 0.4", "0.1 too much")]
)
def test_what_could_be_probabilities_is_not_sent_to_the_logits(cli, shares, advice):
    ran = cli("explain", "--probabilities", shares)
    assert ran.refused(advice)
    assert "--logits" not in ran.err


def test_batch_says_what_a_single_logit_gives(cli):
    assert "sigmoid" in cli("batch", stdin="[1.2]\n[-3.4]\n").err
    assert cli("batch", stdin="[1.2, 0]\n").err == ""


@pytest.mark.parametrize("line", ["ln2 ln(3) 0", "explain 'ln 2' 'ln 3' 0", "-ln3 -ln2 '-ln(6)'"])
def test_formulas_as_bare_words(typed, line):
    assert typed(f"{line} --json").json["probabilities"] == pytest.approx([1 / 3, 1 / 2, 1 / 6])


@pytest.mark.parametrize(
    ("line", "fix", "left_out"),
    [
        ("check 1 2 --target 0 --loss 0.3", "--answer loss=", "--ask"),
        ("explain 1 2 --loss", "--ask loss. It needs the true class", "--answer"),
        ("explain 1 2 --pdf", "-o page.html", "--help"),
        ("explain --target 0 2 1 0.1", "straight after explain", "quotes"),
        ("explain --digits 4 2 1", "straight after explain", "quotes"),
        ("explain 2 1 0 --target 0 1 0", '--target "0 1 0"', "--help"),
    ],
)
def test_a_first_try_gets_a_fix_that_works(typed, line, fix, left_out):
    ran = typed(line)
    assert ran.refused(fix)
    assert left_out not in ran.err


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--x '1 2' --w1 '1 -1; 2 1' --activation relu --w2 '4 2; -2 4' --brief", "--layout CxH"),
        ("2 1 0 --target 2 --lr 0.5", "z - 0.5*grad_logits"),
        ("2 1 0 --top-p '0.5 0.9'", "it has 2 numbers. Give one."),
        ("--q 1 --k 1 --no-scale", "--divide-by 1"),
        ("""explain "{'cat': 3.2, 'dog': 5.1}" """, "Prediction: dog"),
        ("""explain '{"hiden": 3, "W": 5}'""", "Did you mean hidden?"),
        ("--q '1 0; 0 1' --k '1 0; 0 1' --mask causal", "for query 1"),
    ],
)
def test_first_tries(typed, line, said):
    ran = typed(line)
    assert said in ran.out + ran.err


def test_a_short_flag_may_have_an_equals_sign(cli, tmp_path):
    assert cli("explain", 2, 1, "-T=2", f"-o={tmp_path / 'out.json'}").status == 0
    assert json.loads((tmp_path / "out.json").read_text())["scaled"] == [1, 0.5]
