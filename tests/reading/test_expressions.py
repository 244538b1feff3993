"""Where an answer is one number, its whole text is one expression."""

import random
import re

import mpmath
import pytest

import softmax_cli

# For each way of writing: a product, a quotient, a power, a bracket and the functions.
WRITINGS = {
    "hand": ("{} × {}", "{}/{}", "{}^{}", "({})", "ln({})", "√({})", "e^({})"),
    "python": ("{}*{}", "{} / {}", "{}**{}", "({})", "np.log({})", "math.sqrt({})", "exp({})"),
    "latex": (
        r"{} \cdot {}",
        r"\frac{{{}}}{{{}}}",
        "{}^{{{}}}",
        r"\left({}\right)",
        r"\ln({})",
        r"\sqrt{{{}}}",
        "e^{{{}}}",
    ),
}
SUM, PRODUCT, POWER, ATOM = range(4)


def expression(rng, depth, writing):
    """Its text, with only the brackets that it needs, its value, and how tightly it binds."""
    times, over, power, bracket, ln, root, exp = writing
    if not depth:
        text = rng.choice(["2", "3", "10", "0.5", "1.25", "e"])
        return text, mpmath.e + 0 if text == "e" else mpmath.mpf(text), ATOM

    def operand(binding):
        text, value, own = expression(rng, rng.randrange(depth), writing)
        return text if own >= binding else bracket.format(text), value

    (a, x), (b, y), (c, z), (d, w) = map(operand, (SUM, PRODUCT, POWER, ATOM))
    n = rng.choice([2, 3, -1])
    return rng.choice(
        [
            (f"{a} + {b}", x + y, SUM),
            (f"{a} - {b}", x - y, SUM),
            (f"-{b}", -y, SUM),
            (times.format(b, c), y * z, PRODUCT),
            (over.format(b, c), y / (z or mpmath.nan), PRODUCT),
            (power.format(d, n), (w or mpmath.nan) ** n, POWER),
            (ln.format(f"1 + {power.format(d, 2)}"), mpmath.log(1 + w**2), POWER),
            (root.format(f"1 + {power.format(d, 2)}"), mpmath.sqrt(1 + w**2), POWER),
            (exp.format(a), mpmath.exp(x) if abs(x) < 20 else mpmath.nan, POWER),
        ]
    )


def given(text):
    return softmax_cli.check({"loss": text}, logits=[0, 1], target=0).stages["loss"]["given"]


@pytest.mark.parametrize("writing", WRITINGS)
def test_random_expressions_are_read_as_their_value(writing, monkeypatch):
    monkeypatch.setattr("softmax_cli.marking.marker.diagnose", lambda *_: [])
    rng = random.Random(writing)
    for _ in range(200):
        text, value, _ = expression(rng, 3, WRITINGS[writing])
        if mpmath.isfinite(value) and not re.fullmatch(
            r"-?[\d.]+( - [\d.]+| ?/ ?\d+ ?/ ?\d+)", text
        ):
            assert given(text) == pytest.approx(float(value), abs=1e-12), text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 ln 3", 2 * mpmath.log(3)),
        ("3ln5", 3 * mpmath.log(5)),
        ("sqrt(3)/2/e", mpmath.sqrt(3) / 2 / mpmath.e),
        ("-1/2*(ln(0.5) + ln(0.25))", mpmath.log(8) / 2),
        (r"-\frac{1}{2}[\ln 0.5 + \ln 0.25]", mpmath.log(8) / 2),
        ("L = 2(1 - 0.25) nats", 1.5),
        ("1/4*10^-1", 0.025),
        ("2^3*10^2", 800),
        ("2e+01", 20),
    ],
)
def test_one_expression(text, value):
    assert given(text) == pytest.approx(float(value))


@pytest.mark.parametrize(
    "text",
    [
        *("1 1/2", "0.417 (0.602)", "0.41 - 0.42", "2.417 - 2", "[1 -2]", "1/2/3", "1/2e"),
        *("-1/2 ln(0.5)", "ln 2/3", "2e+1", "1/(2e+1)", "ln(2e+1)"),
    ],
)
def test_two_readings_are_refused(text):
    with pytest.raises(softmax_cli.InputError):
        given(text)


def test_a_problem_binds_a_power_of_ten_in_the_same_way(cli):
    assert cli("explain", "1/4*10^-1, 2e+1", "--json").json["logits"] == [0.025, 20]
    assert cli("explain", "1/(2e+1), 0").refused("two ways")
