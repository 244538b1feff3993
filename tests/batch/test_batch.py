import json

import numpy as np
import pytest
from scipy.special import softmax
from support import PROBLEM, SAMPLE, random_network, random_problem

import softmax_cli
from softmax_cli import limits

ROW = "[0.8, 0.2, 0]"
P = pytest.approx(softmax([2.2, 1.64, 0.7]))


@pytest.mark.parametrize("seed", range(15))
def test_it_agrees_with_explain(cli, saved, seed):
    problem = random_problem(seed)
    row = json.dumps({key: problem[key] for key in ("hidden", "target")})
    (line,) = cli("batch", saved("p.json", problem), stdin=row).lines
    wanted = softmax_cli.explain(**problem)
    assert line["probabilities"] == pytest.approx(wanted.probabilities, rel=1e-9)
    assert line["prediction"] == wanted.prediction
    assert line["loss"] == pytest.approx(wanted.loss)


def test_many_rows_keep_their_order(cli):
    hidden = np.random.default_rng(0).normal(size=(20_000, 3))
    ran = cli("batch", SAMPLE, stdin="\n".join(map(json.dumps, hidden.tolist())))
    wanted = softmax(hidden @ PROBLEM["W2"] + PROBLEM["b2"], axis=1)
    assert np.allclose([line["probabilities"] for line in ran.lines], wanted, rtol=1e-9, atol=0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"[1, 2,", "broken JSON"),
        (b"[1, 2]", "W2 takes 3"),
        (b"[]", "empty"),
        (b"[1, null, 3]", "null"),
        (b"[1, true, 3]", "true"),
        (b"[NaN, 1, 1]", "NaN"),
        (b"[1e999, 1, 1]", "too large"),
        (b"[1.7e308, -1.7e308, 1e308]", "too large"),
        (b'{"hidden": [1, 2, 3], "target": 9}', "no class 9"),
        (b'{"id": "\xff", "hidden": [1, 2, 3]}', "UTF-8"),
        (b'{"text": "hello"}', '"hidden"'),
        (b"null", "a row is an array"),
        (b"1 2 3", "--rows FILE.csv"),
        (b"[" * 50_000, "nested"),
        (b"[" + b"1," * limits.ROW_BYTES + b"1]", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_gets_its_own_line_and_the_rest_go_on(cli, row, cause):
    ran = cli("batch", SAMPLE, stdin=b"\n".join([ROW.encode(), b" ", row, ROW.encode()]))
    first, bad, last = ran.lines
    assert first["probabilities"] == P
    assert bad["line"] == 3
    assert last == first
    assert cause in bad["error"]
    assert ran.status == 2
    assert "1 of 3 rows" in ran.err


@pytest.mark.parametrize("id", ["1.50", "123456789012345678901234567890", "null", '{"a":[1]}'])
@pytest.mark.parametrize("rest", [f'"hidden": {ROW}', '"hidden": [1]', f'"x": NaN, "H": {ROW}'])
def test_an_id_comes_back_unchanged(cli, id, rest):
    assert f'"id":{id},' in cli("batch", SAMPLE, stdin=f'{{"id": {id}, {rest}}}').out


def test_logits_masks_and_labels(cli):
    rows = '[0, -Infinity]\n{"logits": ["-Infinity", 0], "target": "a"}'
    assert cli("batch", "--labels", "a,b", stdin=rows).lines == [
        {"probabilities": [1, 0], "prediction": 0, "label": "a"},
        {"probabilities": [0, 1], "prediction": 1, "label": "b", "loss": "Infinity"},
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rows.jsonl", f"{ROW}\r\n{ROW}\r\n"),
        ("rows.csv", ",0,1,2\r\n0,0.8,0.2,0\r\n1,.8,.2,0\r\n"),
        ("rows.csv", "a;b;c\n0,8;0,2;0\n\n0,8;0,2;0"),
    ],
)
def test_rows_as_people_save_them(cli, saved, name, text, encoding):
    ran = cli("batch", SAMPLE, "--rows", saved(name, text.encode(encoding)))
    assert [line["probabilities"] for line in ran.lines] == [P, P]


def test_csv_ids_targets_and_bad_rows(cli, saved):
    rows = saved("rows.csv", 'a,b,id,c,target\n1,"2,x,3,0\n1,,y,3,0\n0.8,0.2,z,0,0\n')
    quote, empty, good = cli("batch", SAMPLE, "--rows", rows).lines
    assert quote["line"] == 2
    assert empty["id"] == "y"
    assert empty["error"][:7] == "cell B3"
    assert good["id"] == "z"
    assert good["loss"] == pytest.approx(0.58463683)


def test_a_row_that_may_be_a_header_is_never_worked(cli, saved):
    doubtful, good = cli(
        "batch", SAMPLE, "--rows", saved("rows.csv", "0,1,2" + "\n0.8,0.2,0" * 2)
    ).lines[:2]
    assert "first row" in doubtful["error"]
    assert good["probabilities"] == P


def test_a_header_in_another_order_than_the_labels(cli, saved):
    rows = saved("rows.csv", "dog,cat\n1,2")
    assert cli("batch", "--rows", rows, "--labels", "cat,dog").lines[0]["label"] == "cat"


def test_columns_of_text_and_a_late_decimal_comma(cli, saved):
    rows = saved("rows.csv", "id;text;a;b;c\n" + "1;hi;1;1;1\n2;;1;1;1\n" * 60 + "3;7;0,8;0,2;0")
    ran = cli("batch", SAMPLE, "--rows", rows)
    assert ran.status == 0
    assert ran.lines[-1]["id"] == "3"
    assert ran.lines[-1]["probabilities"] == P


def test_a_quoted_cell_of_several_lines_is_one_row_but_stray_quotes_are_not(cli, saved):
    rows = 'a,b,text\n2,1,"one\ntwo, 3"\n1,2,"5 inch\n3,1,6 inch"\n'
    lines = cli("batch", "--rows", saved("rows.csv", rows)).lines
    assert [line["prediction"] for line in lines] == [0, 1, 0]


def test_ids_and_targets_are_never_classes(cli, saved):
    (line,) = cli("batch", "--rows", saved("r.csv", "sample_id,a,b,target\n101,2,1,1.0\n")).lines
    assert line["id"] == "101"
    assert line["label"] == "a"
    assert round(line["loss"], 3) == 1.313


@pytest.mark.parametrize("seed", range(10))
def test_a_whole_network_with_a_cut(cli, saved, seed):
    problem = random_network(seed) | {"top_p": 0.7}
    wanted = softmax_cli.explain(**problem, sample=0)
    x = np.transpose(problem["x"]) if problem["by_column"] else np.array(problem["x"])
    (line,) = cli("batch", saved("p.json", problem), stdin=json.dumps({"x": x[0].tolist()})).lines
    assert line["filtered"] == pytest.approx(wanted.filtered)


@pytest.mark.parametrize(
    "flag",
    [
        "--lr=1",
        "--targets=0",
        "--reduction=sum",
        "--by-column",
        "--x=1",
        "--digits=2",
        "--sample=0",
    ],
)
def test_a_flag_that_it_cannot_honour_is_refused(cli, flag):
    assert cli("batch", SAMPLE, flag, stdin=ROW).refused(flag.partition("=")[0])


def test_npy_rows(cli, tmp_path):
    np.save(tmp_path / "rows.npy", np.array([[0.8, 0.2, 0], [0, np.nan, 0]], np.float32))
    good, bad = cli("batch", SAMPLE, "--rows", tmp_path / "rows.npy").lines
    assert good["probabilities"] == P
    assert bad["line"] == 2
    assert "NaN" in bad["error"]


def test_what_is_left_out_is_said(cli, saved):
    ran = cli("batch", "--rows", saved("rows.csv", "0,1,2\n0.5,0.2,0.1\n"))
    assert ran.status == 0
    assert ran.out.count("\n") == 1
    assert '"0,1,2", is left out' in ran.err


def test_numbered_columns_and_a_target(cli, saved):
    ran = cli("batch", "--rows", saved("rows.csv", "0,1,2,target\n1.5,1.5,1.5,1\n"))
    assert ran.status == 0
    assert ran.err == ""
    assert ran.json["loss"] == pytest.approx(np.log(3))


@pytest.mark.parametrize(
    ("setting", "is_bad"),
    [
        ('"temperature": 5', True),
        ('"b2": [0, 0, 0]', True),
        ('"Top-K": 1', True),
        ('"labels": ["a", "b", "c"]', True),
        ('"temperature": 1', False),
        ('"b2": [2, 1.5, 0.9]', False),
        ('"title": "a"', False),
    ],
)
def test_a_row_whose_own_setting_would_change_its_result_is_bad(cli, setting, is_bad):
    (line,) = cli("batch", SAMPLE, stdin=f'{{"hidden": {ROW}, {setting}}}').lines
    assert ("error" in line) == is_bad


def test_a_column_of_settings_or_targets_is_never_a_class(cli, saved):
    rows = saved("r.csv", "a,b,temperature\n1.5,2.5,1\n1.5,2.5,0.5")
    good, bad = cli("batch", "--rows", rows).lines
    assert len(good["probabilities"]) == 2
    assert "temperature" in bad["error"]
    rows = saved("r.csv", "a,b,y\n2.0,1.5,1\n0.5,2.5,0")
    assert cli("batch", "--rows", rows).refused('column "y"', "delete it", "as in 1.0")
    assert cli("batch", "--rows", rows, "--labels", "b,a").lines[0]["label"] == "a"


def test_every_row_must_have_the_first_rows_names(cli, saved):
    rows = '{"z": {"cat": 1, "dog": 2}}\n{"z": {"spam": 5, "ham": 0}}'
    assert "same names" in cli("batch", stdin=rows).lines[1]["error"]
    rows = saved("r.csv", "# dog,cat\n1.0,2.0\n")
    assert cli("batch", "--rows", rows, "--labels", "cat,dog").json["label"] == "cat"


def test_a_column_of_true_classes_is_not_dropped_in_silence(cli, saved):
    ran = cli("batch", saved("rows.csv", "cat,dog,label\n2.0,1.0,cat\n0.5,2.5,cat"))
    assert 'column "label" (for a loss, head it "target")' in ran.err
