"""Files as people save them, and problems that do not fit together."""

import json

import numpy as np
import pytest
from support import PROBLEM, SAMPLE

import softmax_cli

LOGITS = [2.2, 1.64, 0.7]
ROWS = ["0.1,0.4,-0.3", "0.6,-0.9,0.2", "-0.2,0.5,0.7"]
PLAIN = "\n".join(ROWS)
NUMBERED = "\n".join(f"{n},{row}" for n, row in enumerate(ROWS))
NAMED = "\n".join(f"h{n},{row}" for n, row in enumerate(ROWS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_from_notepad_and_powershell(cli, saved, encoding):
    problem = {"H": ["0.8", "0.2", "0"], "Weights": "; ".join(ROWS), "BIAS": [[2], [1.5], [0.9]]}
    text = json.dumps(problem, indent=2).replace("\n", "\r\n")
    assert cli("explain", saved("p.json", text.encode(encoding)), "--json").json["logits"] == LOGITS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"logits": [1, 2,]}', "comma follows the last"),
        ("{'logits': [1]}", "double quotes"),
        ('{"logits": [1, 2]', "ends too soon"),
        ('{"logits": [1 2]}', "comma is missing"),
        ('{"logits": [.5]}', "digit on each side"),
        ('{"logits": [1] // note\n}', "no comments"),
        ('{"logits": [1], "logits": [2]}', "repeated"),
        ('{"logits": [1], "Z": [2]}', "given twice"),
        ('{"h": [1], "W": [[1, 2]], "bais": [1, 2]}', "Did you mean bias?"),
        ('{"logits": [1, null]}', "entry 2 is null"),
        ('{"logits": [true]}', "entry 1 is true"),
        ('{"logits": []}', "empty"),
        ('{"logits": [1, Infinity]}', "infinite"),
        ('{"logits": ["-Infinity"]}', "every class is masked"),
        ('{"logits": [1], "h": [1]}', "not both"),
        ('{"h": [1], "W": [[1, 2]], "b": [1, 2, 3]}', "3 numbers for 2 classes"),
        ('{"h": [1, 2, 3], "W": [[1, 2, 3], [4, 5, 6]]}', "--layout CxH"),
        ('{"logits": [1, 2], "target": [0.5, 0.6]}', "distribution"),
        ('{"logits": [1, 2], "target": 2}', "--count-from 1"),
        ('{"logits": [1, 2], "temperature": 0}', "above 0"),
        ("[" * 100_000, "nested"),
        ('{"title": ' + "[" * 40 + "]" * 40 + "}", "nested"),
        ('{"x": [1], "W1": [[1, 2]], "W2": [[1], [2]]}', "--activation"),
        ('{"x": [1], "W1": [[1, 2]], "W2": [[1], [2], [3]], "activation": "relu"}', "W1 gives 2"),
        ('{"x": [1], "W": [[1, 2]], "activation": "relu"}', "needs W1"),
        ('{"x": [1], "h": [1], "W": [[1, 2]]}', "given twice"),
        ('{"x": [1], "W": [[1, 2], [3, 4]]}', "--bias-in-weights"),
        ('{"x": [1], "W": [[1], [3]], "b": 1, "bias_in_weights": "last"}', "one or the other"),
        ('{"x": [[1, 2, 3], [4, 5, 6]], "W": [[1, 2], [3, 4]]}', "--by-column"),
        ('{"x": [1], "W": [[1, 2]], "lr": 0.1}', "--target"),
        ('{"logits": [1, 2], "lr": 0.1, "target": 0}', "changes weights"),
        ('{"logits": [[1, 2], [3, 4]], "targets": [0, 1, 0]}', "3 classes for 2 samples"),
        ('{"logits": [[1, 2], [3, 4]], "targets": [0, 2]}', "entry 2"),
        ('{"logits": [[1, 2], [3, 4]], "target": [0, 1]}', "--targets"),
        ('{"logits": [1, 2], "target": 0, "targets": [0]}', "Keep one"),
        ('{"logits": [1, 2], "p": [0.5, 0.5]}', "not both"),
        ('{"p": [1, 0, 1]}', "add up to 2"),
        ('{"p": [0.55, 0.43]}', "add up to 0.98"),
        ('{"p": [0.5, 0.5], "temperature": 2}', "divides the logits"),
        ('{"logits": "0 0.8; 1 -0.2; 2 0.5"}', "beside its index"),
        ('{"logits": [1, 2], "top_k": 0}', "whole number"),
        ('{"logits": [1, 2], "ask": ["loss"]}', "--target"),
        ('{"logits": [1, 2], "ask": {"p": -1}}', "points"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_problems(cli, text, cause):
    assert cli("explain", "-", stdin=text).refused(cause)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n\r\n"),
        PLAIN.replace(",", " "),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t"),
        f"Layer 2 weights,,,\n,,,\nunit,cat,dog,bird\n{NAMED}",
        f",0,1,2\n{NUMBERED}",
        f"0,1,2\n{PLAIN}",
        f"unit,0,1,2\n{NUMBERED}",
        f"id,a,b,c\n{NUMBERED}",
        ",0,1,2\n" + "\n".join(f"{n},{row}" for n, row in zip((7, 2, 9), ROWS, strict=True)),
        NUMBERED,
        f"1,2,3\n{PLAIN}",
        f"sample_id,a,b,c\n{NUMBERED}",
        NAMED.replace("h1", "none"),
        "a,b,c,note\n" + "\n".join(f"{row},fine" for row in ROWS),
    ],
)
def test_tables(cli, saved, text):
    ran = cli("explain", SAMPLE, "--w2", saved("w.csv", text), "--layout", "HxC", "--json")
    assert ran.json["logits"] == LOGITS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN.replace("-0.9", ""), "cell B2"),
        (PLAIN.replace("0.1", "n/a"), "cell A1"),
        (f"{NAMED}\nTotal,0.5,0,0.6", "totals"),
        (f"unit,cat,dog,bird\n,-,-,-\n{NAMED}", "row of units"),
        ("=1/3,1,2", "cell A1"),
        (",1,2", "cell A1"),
        ("####\n1\n2", "cell A1"),
        (f"a,b,c\nto,be,done\n{PLAIN}", "cell A2"),
        (f"bird,dog,fish\n{PLAIN}", "the same names"),
        (f"log(2),log(3),log(4)\n{PLAIN}", "cell A1"),
        ("2x,1,2", "cell A1"),
        ("1,234\t2\t3\n4\t5\t6\n7\t8\t9", "two ways"),
        (f",a,b,c\ncat,{ROWS[0]}\ndog,{ROWS[1]}\nbird,{ROWS[2]}", "--layout CxH"),
    ],
)
def test_bad_tables(cli, saved, text, cause):
    ran = cli("explain", SAMPLE, "--w2", saved("w.csv", text), "--labels", "cat,dog,bird")
    assert ran.refused(cause)


def test_a_bare_pandas_header_that_shapes_do_not_settle(cli, saved):
    ran = cli("explain", "--logits", saved("z.csv", "0,1,2\n5,6,7\n8,9,9"), "--sample", 0)
    assert ran.refused("delete it", "as in 1.0")


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", ">f4"])
def test_npy(cli, tmp_path, dtype):
    np.save(tmp_path / "z.npy", np.array([3, 250], dtype))
    assert cli("explain", "--logits", tmp_path / "z.npy", "--json").json["shifted"] == [-247, 0]


def test_npy_refusals(cli, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.save(tmp_path / "square.npy", np.eye(3))
    assert cli("explain", "--logits", tmp_path / "objects.npy").refused("pickled")
    assert cli("explain", SAMPLE, "--w2", tmp_path / "square.npy").refused("--layout")


def test_a_flag_replaces_the_files_value(cli):
    assert cli("explain", SAMPLE, "--b2", "-1", "--json").json["logits"] == [-0.8, -0.86, -1.2]


def test_whole_number_labels_number_the_classes():
    from_one = softmax_cli.explain(**PROBLEM, labels=[1, 2, 3], target=1)
    assert from_one.loss == softmax_cli.explain(**PROBLEM, target=0).loss


def test_a_number_names_the_same_class_however_it_is_typed():
    problem = {"logits": [1, 2, 3], "labels": ["1", "2", "3+"]}
    assert {softmax_cli.explain(**problem, target=t).loss for t in (1, "1")} == {
        softmax_cli.explain(logits=[1, 2, 3], target=0).loss
    }


def test_an_id_column_is_never_taken_for_a_logit(cli, saved):
    assert cli("explain", "--logits", saved("z.csv", "id,a,b\n17,2,1")).refused('"id"')


@pytest.mark.parametrize("name", ["W^T", r"W_2^{\mathsf{T}}", r"W^\intercal", "W^{T}_2", "W.t()"])
def test_a_name_that_says_transposed_is_refused(cli, name):
    assert cli("explain", "--hidden", "1 2", "--w2", f"{name} = [1 2; 3 4]").refused("transpose")


def test_with_no_input_it_shows_how_to_start(cli):
    assert cli("explain").refused("softmax-cli explain 2 1 0.1")
    assert cli("explain", "no-such-file.json").refused("no such file")


@pytest.mark.parametrize(
    "keys",
    [
        {"logit": [1]},
        {"logits": [1], "digits": -1},
        {"logits": [1], "digits": 2.5},
        {"logits": {}},
        {"logits": np.ma.masked_equal([1, 2], 2)},
    ],
)
def test_python_raises_input_error(keys):
    with pytest.raises(softmax_cli.InputError):
        softmax_cli.explain(**keys)
