"""Long text goes to a library's parser, with the results and the errors of the exact reader."""

import json

import numpy as np
import pytest
from scipy.special import softmax

from softmax_cli.reading.arrays import read_array

WEIGHTS = np.random.default_rng(0).normal(size=(3, 4000)).round(6)


def joined(between, end="\n"):
    return end.join(between.join(map(repr, row)) for row in WEIGHTS.tolist())


NAMES = ",".join(f"c{n}" for n in range(4000))
FORMS = {
    "plain.csv": joined(","),
    "named.csv": f",{NAMES}\r\n"
    + "".join(f"{n},{r}\r\n" for n, r in enumerate(joined(",").split())),
    "commas.csv": joined(";").replace(".", ","),
    "cells.tsv": joined("\t"),
    "savetxt.txt": joined(" ") + "\n",
    "matlab.txt": "W = [" + joined(" ", ";\n") + "]",
    "semicolons.txt": joined(" ", "; "),
    "python.txt": f"np.array({WEIGHTS.tolist()}, dtype=np.float32)",
    "rows.json": json.dumps(WEIGHTS.tolist(), indent=1),
}


@pytest.mark.parametrize("name", FORMS)
def test_it_is_read_as_floats_and_read_rightly(saved, name):
    (reading, *_) = read_array(saved(name, FORMS[name]))
    assert reading.array.dtype == float
    assert np.array_equal(reading.array, WEIGHTS)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    ("bad", "cause"),
    [("1e400", "too large"), ("1e-400", "too close to 0"), ("1" * 300, "limit"), ("NaN", "NaN")],
    ids=lambda value: value[:9],
)
def test_a_bad_number_gets_its_usual_error(cli, saved, name, bad, cause):
    number = repr(float(WEIGHTS[1, 7]))
    text = FORMS[name].replace(number.replace(".", ",") if name == "commas.csv" else number, bad)
    assert cli("explain", "--hidden", "1 1 1", "--w2", saved(name, text)).refused(cause)


def test_a_problem_with_masks_and_a_late_syntax_error(cli):
    bias = [-np.inf, *[0.5] * 3999]
    text = json.dumps({"W2": WEIGHTS.tolist(), "b2": bias, "hidden": [1, 1, 1]}, indent=1)
    got = cli("explain", "--json", stdin=text).json["probabilities"]
    assert np.allclose(got, softmax(WEIGHTS.sum(axis=0) + bias), 1e-9, 0)
    broken = cli("explain", stdin=text[:-1] + "// done\n}")
    assert broken.refused("no comments", f"line {text.count(chr(10)) + 1},")


def test_a_long_batch_line_with_a_mask(cli):
    (line,) = cli("batch", stdin=json.dumps([-np.inf, *[0] * 20_000])).lines
    assert line["probabilities"][:2] == [0, 1 / 20_000]
