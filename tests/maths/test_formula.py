"""A formula is worked as numpy would work it, and is printed as people write it."""

import numpy as np
import pytest

from softmax_cli.core.stage import Wording, given
from softmax_cli.maths.arithmetic import calculating, decimals
from softmax_cli.maths.evaluator import Evaluator
from softmax_cli.maths.formula import Delta, Pad, exp, largest, ln, number, sqrt, total
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import Axis, symbol_for

RNG = np.random.default_rng(0)
N, H, C = Axis("sample", 2, is_rows=True), Axis("unit", 3), Axis("class", 4)
ARRAYS = {"x": RNG.normal(size=(2, 3)), "W": RNG.normal(size=(3, 4)), "b": RNG.normal(size=4)}
X, W, B = ARRAYS.values()


def entry(name, subscripts, *axes):
    zeros = np.zeros([axis.size for axis in axes])
    return given(name, zeros, *axes, wording=Wording(symbol_for(name)))[subscripts]


x, w, b = entry("x", "ni", N, H), entry("W", "ij", H, C), entry("b", "j", C)


@pytest.mark.parametrize(
    ("formula", "subscripts", "wanted"),
    [
        (total("i", x * w) + b, "nj", X @ W + B),
        (total("i", w * x), "jn", (X @ W).T),
        (x * w, "nij", np.einsum("ni,ij->nij", X, W)),
        (exp(x) / total("i", exp(x)), "ni", np.exp(X) / np.exp(X).sum(1, keepdims=True)),
        (1 - largest("i", x), "n", 1 - X.max(1)),
        (b * Delta("kj", C), "kj", np.diag(B)),
        (Pad("i", x, -1, C), "ni", np.column_stack([[1, 1], X])),
        (Pad("i", x, 0, C, fill=0), "ni", np.column_stack([X, [0, 0]])),
        (Pad("i", w, 1, Axis("unit", 2)), "ij", W[1:]),
    ],
)
@pytest.mark.parametrize("convert", [np.asarray, decimals])
def test_all_entries_and_each_alone_agree_with_numpy(formula, subscripts, wanted, convert):
    evaluator = Evaluator(lambda variable: convert(ARRAYS[variable.name]), convert is decimals)
    with calculating():
        assert np.allclose(evaluator.evaluate(formula, subscripts).astype(float), wanted, 1e-12)
        for place in np.ndindex(wanted.shape):
            alone = evaluator.evaluate(formula, "", dict(zip(subscripts, place, strict=True)))
            assert float(alone) == pytest.approx(wanted[place])


@pytest.mark.parametrize(
    ("formula", "plain", "tex"),
    [
        (total("i", x * w) + b, "Σ x[n,i] × W[i,j] + b[j]", r"\sum_i x[n,i] \times W[i,j] + b_{j}"),
        (b - (b - 1), "b[j] - (b[j] - 1)", "b_{j} - (b_{j} - 1)"),
        (
            number(-1) * -2 + number(-3) * 4,
            "-1 × (-2) + (-3) × 4",
            r"-1 \times (-2) + (-3) \times 4",
        ),
        ((b - 1) / (2 * sqrt(3)), "(b[j] - 1) / (2 × √3)", r"\frac{b_{j} - 1}{2 \times \sqrt{3}}"),
        (-ln(1 + exp(-b)), "-ln(1 + e^-b[j])", r"-\ln(1 + e^{-b_{j}})"),
    ],
)
def test_printing(formula, plain, tex):
    assert as_symbol(formula, is_indexed=True)[:2] == (plain, tex)
