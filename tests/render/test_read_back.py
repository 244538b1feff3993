"""Figures, bars and shades are read back from a page or a picture, and compared with the JSON."""

import html
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ATTENTION, PROBLEM, random_attention, random_network

SVG = "{http://www.w3.org/2000/svg}"
HALF_A_DIGIT = 0.000501
# The key that a matrix has in the problem or in its JSON, by its name on the page.
KEYS = {
    **{name: name for name in ("x", "W1", "W2", "Q", "K", "V", "output")},
    **{f"∂L/∂{name}": f"grad_{name}" for name in ("W1", "W2")},
    **{f"new{name}": f"new_{name}" for name in ("W1", "W2")},
    **{
        "z": "logits",
        "p": "probabilities",
        "g": "grad_logits",
        "score": "scores",
        "A": "attention",
    },
}


@pytest.fixture
def explained(cli):
    def run(problem, format):
        text = json.dumps(problem)
        shown = cli("explain", "--format", format, stdin=text).out
        return shown, problem | cli("explain", "--json", stdin=text).json

    return run


def text_of(markup):
    return "".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def number(text):
    return float(text_of(text).replace("−", "-").replace("∞", "inf"))


def matrices_in(page):
    """Each one's name, its relation, and its rows."""
    for name, table in re.findall(r'"equation"><span>(.*?)</span>.*?<table>(.*?)</table>', page):
        rows = [re.findall("<td.*?>(.*?)</td>", row) for row in table.split("</tr>")[:-1]]
        yield text_of(name)[:-1], text_of(name)[-1], np.vectorize(number)(rows)


@pytest.mark.parametrize("draw", [random_network, random_attention])
@pytest.mark.parametrize("seed", range(6))
def test_each_matrix_has_the_values_of_the_json_in_their_places(explained, draw, seed):
    page, values = explained(draw(seed), "html")
    matrices = [each for each in matrices_in(page) if each[0] in KEYS]
    assert len(matrices) > 1
    for name, relation, rows in matrices:
        true = np.array(values[KEYS[name]], float)
        if min(rows.shape) == 1:
            rows, true = rows.ravel(), true.ravel()
        assert rows == pytest.approx(true, abs=HALF_A_DIGIT), name
        assert relation == ("=" if (rows == true).all() else "≈"), name


def test_the_bars_of_a_page_are_the_probabilities(explained):
    page, values = explained(PROBLEM, "html")
    result = page.split("Result</h2>")[1].split("</table>")[0]
    rows = re.findall(r'"number">(.*?)</td>.*?width: ([\d.]+)%', result)
    wanted = pytest.approx(values["probabilities"], abs=HALF_A_DIGIT)
    assert [number(figure) for figure, _ in rows] == wanted
    assert [float(width) / 100 for _, width in rows] == wanted


def test_the_shades_of_a_page_grow_with_the_weights(explained):
    page, values = explained(ATTENTION, "html")
    cells = re.findall(r'--share: (\d+)%">(.*?)</td>', page)
    shades, weights = np.array([float(shade) for shade, _ in cells]), np.ravel(values["attention"])
    assert [number(figure) for _, figure in cells] == pytest.approx(weights, abs=HALF_A_DIGIT)
    assert shades / shades.max() == pytest.approx(weights / weights.max(), abs=0.02)


def shapes(picture, *kinds):
    """From the top, and then from the left."""
    found = (
        e for e in ElementTree.fromstring(picture).iter(f"{SVG}rect") if e.get("class") in kinds
    )
    return sorted(found, key=lambda each: (float(each.get("y")), float(each.get("x"))))


def test_the_bars_of_a_picture_are_the_probabilities(explained):
    picture, values = explained(PROBLEM | {"b2": [0, 1.5, 0.9]}, "svg")
    bars = shapes(picture, "accent", "pale")
    widths = np.array([float(bar.get("width")) for bar in bars])
    assert widths / widths.sum() == pytest.approx(values["probabilities"], abs=0.002)
    assert [bar.get("class") for bar in bars].index("accent") == values["prediction"] == 1


@pytest.mark.parametrize("stage", ["attention", "scores"])
def test_a_heat_map_is_darkest_at_the_largest(explained, stage):
    picture, values = explained(ATTENTION | {"ask": [stage]}, "svg")
    shades = np.array([float(cell.get("fill-opacity")) for cell in shapes(picture, "cell")])
    true = np.ravel(values[stage])
    assert shades / shades.max() == pytest.approx((true - true.min()) / np.ptp(true), abs=0.02)


def test_a_wide_matrix_is_whole_in_runs_under_one_caption(explained):
    logits = [n + 0.125 for n in range(30)]
    page, _ = explained({"logits": logits}, "html")
    runs = [
        rows for name, _, rows in matrices_in(page) if name.startswith("z") and "columns" in name
    ]
    assert np.hstack(runs).tolist() == [logits]
    first, *others = re.findall('"caption">(.*?)<', page)
    assert [each.startswith("logits") for each in (first, *others)] == [
        True,
        *[False] * len(others),
    ]
    assert others
