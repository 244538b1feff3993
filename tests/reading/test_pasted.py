"""Numbers as people paste them."""

import contextlib
import json
import math
import random
import sys

import numpy as np
import pytest

from softmax_cli import InputError
from softmax_cli.reading.arrays import read_plain

VECTORS = [
    "1.5,-2,0.25",
    " 1.5  -2  .25 ",
    "(1.5, -2., 0.25,)",
    "[1.5; -2; 0.25].",
    "b^{(2)} = (1.5, −2, 0.25)^T",
    "[ 1.5e+00 -2.0e+00\n  2.5e-01]",
    "array([ 1.5 , -2.  ,  0.25], dtype=float16)",
    "[np.float32(1.5), np.int64(-2), np.float64(0.25)]",
    "tensor([ 1.5000, -2.0000,  0.2500], device='cuda:1', grad_fn=<ViewBackward0>)",
    "tf.Tensor([[ 1.5  -2.    0.25]], shape=(1, 3), dtype=float32)",
    "3/2, -4/2, \\frac{1}{4}",
    "150%, -200%, 25%",
    "sqrt(2.25), -2, 2.5×10^-1",
    "1.5\r\n-2\r\n0.25\r\n",
    "1,5\t-2\t0,25",
    "`1.5` `-2` `0.25`",
    "c(1.5, -2, 0.25)",
    "[1]  1.50 -2.00\n[3]  0.25",
    "    a     b     c \n 1.50 -2.00  0.25 ",
    "Matrix([[3/2], [-2], [1/4]])",
    "⎡3/2⎤\n⎢   ⎥\n⎢-2 ⎥\n⎢   ⎥\n⎣1/4⎦",
    "a: 1.5, b: -2, c: 0.25",
    "a = 1.5\nb = -2\nc = 0.25",
    "z = {'a b': 1.5, 'c': -2, 'd': np.float32(0.25)}",
    "{2: 0.25, 0: 1.5, 1: -2}",
    "2    0.25\n0    1.50\n1   -2.00\nName: z, dtype: float64",
    "kind\ntabby cat    1.50\ndog   -2.00\nbird  0.25\ndtype: float32",
    "<1.5, -2, 0.25>",
    "$z_1 = 1.5$, $z_2 = -2$, $z_3 = 0.25$",
    "1{,}5; -2; 0{,}25",
    r"\frac{1}{4}\begin{pmatrix} 6 \\ -8 \\ 1 \end{pmatrix}",
    "SQRT(2.25), -Ln(e^2), 0.25",
    "| class | logit |\n|:--|--:|\n| **a** | 1.5 |\n| b | -2 |\n| c | 0.25 |",
    "a\tb\tc\n1.5\t-2\t0.25",
    "z =\n\n  1×3 single row vector\n\n   1.0e-02 *\n\n  150 -200 25",
    "CausalLMOutputWithPast(loss=tensor(9.), logits=tensor([[[1.5, -2, 0.25]]]), past=None)",
    "(1 + 2)/2, -2^1, 2**-2",
    r"\frac{1 + 2}{2}, -\ln e^2, \left(1 - 0.5\right)^{2}",
    "3*0.5, -log2(4), (1 - 2)²/4",
]
MATRICES = [
    "1 2 3; 4 5 6",
    "[1 2 3\n4 5 6]",
    "[[1 2 3]\n [4 5 6]]",
    "1\t2\t3\r\n4\t5\t6\r\n",
    "[1 4; 2 5; 3 6]'",
    "   a  b  c\n0  1  2  3\n1  4  5  6",
    "   a  b  c\nunit\n1  4  5  6\n0  1  2  3\n\n[2 rows x 3 columns]",
    "   a  b  \\\n0  1  2\n1  4  5\n\n   c\n0  3\n1  6",
    "     [,1] [,2]\n[1,]    1    2\n[2,]    4    5\n     [,3]\n[1,]    3\n[2,]    6",
    "W =\n\n  Columns 1 through 2\n\n   1   2\n   4   5\n\n  Column 3\n\n   3\n   6\n",
    "h0: 1 2 3\nh1: 4 5 6",
    "W2 = np.array([[1, 2, 3],  # first\n [4, 5, 6],])",
    "Parameter containing:\ntensor([[1., 2., 3.],\n [4., 5., 6.]], requires_grad=True)",
    r"$W = \begin{pmatrix} 1 & 2 & 3 \\ 4 & 5 & 6 \\ \end{pmatrix}$",
    r"\left[\begin{array}{cc} 1 & 4 \\ 2 & 5 \\ 3 & 6 \end{array}\right]^\top",
]
REFUSED = {
    "[1, 2, ..., 9]": "missing where the dots",
    "1,5 2,5": "two ways",
    "1,000, 2,000": "two ways",
    "[1 - 2]": "sign stands alone",
    "1, l.5": '"l.5" is not a number',
    "1,,2": "empty",
    "1\t\t2": "empty",
    "1\t2\t\n\t3\t4": "empty",
    "1.2.3": '"1.2.3" is not a number',
    "[1, 2": "not closed",
    "1, nan": "NaN",
    "3/0": "divides by zero",
    "1.0e+03 * 1 2": "a factor for all",
    "1+2 3": "not a number",
    "-(1 + 2), 3": "not a number",
    "10/5/2026": "not a number",
    "1/2e^2": "two ways",
    "9^9^9^9": "too large",
    "(-8)^0.5": "undefined",
    "1,234\t987": "two ways",
    "0.659`3.": "not a number",
    "[1] 1 2\n[4] 3": "whole printout",
    "Columns 1 and 2:\n1 2\nColumn 4:\n3": "whole printout",
    "0  0.8\n1  0.2\n   ...\n9  0.1\ndtype: float64": "dots",
    "cat  1.5\ndog  NaN\ndtype: float64": "not a number",
    "O.8\n1\n2": "not a number",
    "log(2)\n1\n2": "its base",
    "cat: 1, dog: x": "not a number",
    "[[1, 2], [3]]": "row 2 has 1 number",
    "array([1.5], dtype=int32)": "would change",
    "tf.Tensor([1 2], shape=(3,), dtype=int32)": "shape",
    "data.xlsx": ".csv",
    "print(1)": "not a number",
    "[" * 40: "nested",
    "1" * 300: "limit",
    "1e12345678901": "limit",
    "1e400": "too large",
}


def read(text):
    return read_plain(text).astype(float)


@pytest.mark.parametrize("text", VECTORS)
def test_vectors(cli, text):
    assert cli("explain", "--logits", text, "--json").json["logits"] == [1.5, -2, 0.25]


@pytest.mark.parametrize("text", MATRICES)
def test_matrices(cli, text):
    assert cli("explain", "--hidden", "1 10", "--w2", text, "--json").json["logits"] == [41, 52, 63]


@pytest.mark.parametrize("text", REFUSED)
def test_refusals_name_the_field_and_the_cause(cli, text):
    assert cli("explain", "--logits", text).refused("logits:", REFUSED[text])


def test_a_matlab_line_break_is_never_a_longer_row(cli):
    both = cli("explain", "--logits", "[1 2 3\n4 5 6]", "--json")
    assert both.json["logits"] == [[1, 2, 3], [4, 5, 6]]
    picked = cli("explain", "--logits", "[1 2 3\n4 5 6]", "--sample", 1, "--json")
    assert picked.json["logits"] == [4, 5, 6]


@pytest.mark.parametrize("seed", range(100))
def test_any_printed_array_reads_back(seed):
    rng = np.random.default_rng(seed)
    shape = (rng.integers(2, 40),) if seed % 2 else tuple(rng.integers(2, 14, 2))
    array = rng.normal(0, 10.0 ** rng.integers(-6, 7), shape).round(rng.integers(0, 12))
    rows = [list(map(repr, row)) for row in np.atleast_2d(array).tolist()]
    with np.printoptions(floatmode="unique", threshold=sys.maxsize):
        texts = [str(array), repr(array), json.dumps(array.tolist(), indent=seed % 3 or None)]
    texts.append("[" + rng.choice(["; ", "\n", ";\n"]).join(map(" ".join, rows)) + "]")
    texts.append(r"\begin{bmatrix}" + "\\\\\n".join(map(" & ".join, rows)) + r"\end{bmatrix}")
    for text in texts:
        assert np.array_equal(read(text), array), text


def test_arbitrary_text_gives_numbers_or_an_input_error():
    rng = random.Random(0)
    pieces = [
        *"0123456789" * 2,
        *"[](){},;.-+e/%^T' \t\n&=<>\\\0é",
        "ln",
        "inf",
        "\\frac",
        ":",
        "|",
        "**",
        "array(",
    ]
    readings = []
    for _ in range(4000):
        text = list(rng.choice(VECTORS + MATRICES + ["", ""]))
        for _ in range(rng.randint(1, 4)):
            start = rng.randint(0, len(text))
            text[start : start + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 3))
        with contextlib.suppress(InputError):
            readings.append(read("".join(text)))
    assert len(readings) > 100
    assert not any(np.isnan(reading).any() for reading in readings)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("e + 2", [math.e + 2]),
        ("e+2", [math.e + 2]),
        ("e^2/(e^2 + 1) - 1", [-1 / (math.e**2 + 1)]),
        ("[1/2 - 1/3, 1 - ln(2); 2 × e, 1]", [1 / 6, 1 - math.log(2), 2 * math.e, 1]),
        ("(1 - 1/e) × (1 + e) - 2", [(1 - 1 / math.e) * (1 + math.e) - 2]),
        ("e/(2e + 1)", [math.e / (2 * math.e + 1)]),
        ("1 - tanh(1)^2", [1 - math.tanh(1) ** 2]),
        ("1 -2", [1, -2]),
        ("ln(2) -1", [math.log(2), -1]),
    ],
)
def test_a_sum_between_commas_is_one_number(text, values):
    assert read_plain(text).astype(float).ravel() == pytest.approx(values)


@pytest.mark.parametrize(
    "text", ["0.41 - 0.42", "1e-3 + 1", "0 ln(2) - 1", "ln(2) - 1 0", "2 * 3, 4", "e/(2e+1)", "2e"]
)
def test_any_other_sum_is_refused(text):
    with pytest.raises(InputError):
        read_plain(text)
