"""Commands as a new user types them."""

import pytest
from support import PROBLEM

AS_WRITTEN = [
    "h = [0.8, 0.2, 0]\nW2 = [0.1 0.4 -0.3\n  0.6 -0.9 0.2\n  -0.2 0.5 0.7]\nb2 = [2, 1.5, 0.9]",
    "# One\r\nx: .8 .2 0\r\n\r\nW:\r\n.1 .4 -.3\r\n.6 -.9 .2\r\n-.2 .5 .7\r\nb: 2 1.5 .9",
    f"h = np.array({PROBLEM['hidden']})\nW₂ = np.array({PROBLEM['W2']})\nb_2 = (2, 1.5, .9);",
    "z <- c(2.2, 1.64, 0.7)\nlabels = ['a', 'b', 'c']\ntarget = 'b'\nby_column = false",
    "2.2 1.64 0.7\n",
    "[2.2, 1.64, 0.7]",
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
        ("z = 2 1\nlogits = 1 2", "given twice"),
        ('{"logits": [2, 1],}', "broken JSON"),
        ("z = __import__('os').getcwd()", "not a number"),
    ],
)
def test_other_text_is_an_error(cli, text, cause):
    assert cli("explain", stdin=text).refused(cause)
