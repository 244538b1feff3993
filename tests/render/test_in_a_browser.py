"""The pages in a real browser: on a phone, in the dark and on paper."""

import base64
import io
import json
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from support import ATTENTION, PROBLEM, ROOT, SAMPLE

import softmax_cli

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is missing")

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 720}
TWO_LAYERS = json.loads((ROOT / "samples" / "two-layers.json").read_text())
LONG = ["a golden retriever running along the beach", "W" * 60, "猫" * 30]
PAGES = {
    "sample": (PROBLEM, "explain"),
    "two layers": (TWO_LAYERS, "explain", "--jacobian", "--top-p", 0.9),
    "a batch": (TWO_LAYERS | {"x": [[1, 2], [0.5, -1]], "temperature": 2}, "explain"),
    "attention": (ATTENTION, "explain"),
    "long tokens": (ATTENTION | {"labels": LONG}, "explain"),
    "many classes": ({"logits": [n / 100 for n in range(1000)], "target": 7}, "explain"),
    "long labels": (PROBLEM | {"labels": LONG, "target": 0}, "explain"),
    "a wrong answer": (PROBLEM, "check", "--answer", "0.383 0.361 0.257"),
    "temperatures": ({"logits": [4, 1, 0.5], "temperature": "0.5 1 2 4", "target": 0}, "explain"),
    "a long fraction": ({"logits": [10, 0, -1], "temperature": 0.5}, "explain", "--jacobian"),
    "a question": (TWO_LAYERS, "practice", "-"),
}
OVERFLOWING = """() => [...document.querySelectorAll("main, main > *:not(.scrolls)")]
    .filter(each => each.getBoundingClientRect().right > innerWidth
        || each.scrollWidth > each.clientWidth + 1)
    .map(each => each.textContent.slice(0, 80))"""
OVERLAPPING = """() => {
    const picture = document.querySelector("svg")?.getBoundingClientRect();
    const words = [...document.querySelectorAll("svg text:not([transform])")]
        .map(each => [each.textContent, each.getBoundingClientRect()]);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    return words.filter(([, box], n) => box.right > picture.right || box.left < picture.left
        || words.slice(0, n).some(([, other]) => meet(box, other))).map(([text]) => text);
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def page(browser):
    """A new one takes longer than most tests."""
    page = browser.new_page()
    page.on("request", lambda request: pytest.fail(f"it fetches {request.url}"))
    return page


@pytest.fixture
def opened(page, cli):
    def run(name, viewport=DESKTOP, color_scheme="light"):
        problem, *command = PAGES[name]
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        page.set_content(cli(*command, "--format", "html", stdin=json.dumps(problem)).out)
        return page

    return run


@pytest.mark.parametrize("name", PAGES)
def test_on_a_phone_nothing_widens_the_page(opened, name):
    page = opened(name, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate(OVERLAPPING) == []


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_light_and_dark(opened, scheme, is_dark):
    page = opened("sample", color_scheme=scheme)

    def is_light(selector, property):
        colour = page.eval_on_selector(selector, f"each => getComputedStyle(each).{property}")
        return int(colour.removeprefix("rgb(").split(",")[0]) > 128

    assert [is_light("main", "color"), is_light("svg text", "fill")] == [is_dark] * 2
    assert [is_light("body", "backgroundColor"), is_light("svg .node", "fill")] == [not is_dark] * 2


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("sample", ["one layer and the softmax", "0.557, 0.318, 0.124"]),
        ("two layers", ["a step of descent", "from 1.878 to 0.851"]),
        ("attention", ["attention for 3 queries", "1.791"]),
        ("temperatures", ["T = 4", "0.997", "0.529", "0.636"]),
        ("a wrong answer", ["Score: 0 of 1"]),
    ],
)
def test_the_first_screen_of_a_phone_has_the_result(opened, name, results):
    page = opened(name, viewport=PHONE)
    for result in results:
        box = page.locator("p, td, th", has_text=result).first.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]
        assert box["y"] + box["height"] <= PHONE["height"]


@pytest.mark.parametrize("name", ["sample", "temperatures", "many classes"])
def test_on_a_phone_bars_give_way_before_figures(opened, name):
    tables = opened(name, viewport=PHONE).locator(".scrolls:has(.bar)")
    assert set(
        tables.evaluate_all("all => all.map(each => each.scrollWidth - each.clientWidth)")
    ) == {0}


def test_only_what_scrolls_has_a_shadow(opened):
    page = opened("sample", viewport=PHONE)

    def has_a_shadow(selector):
        element = page.locator(selector).first
        as_it_is = element.screenshot()
        element.evaluate("each => each.style.backgroundImage = 'none'")
        return element.screenshot() != as_it_is

    assert [has_a_shadow(each) for each in ("figure", ".lines")] == [True, False]


def test_a_sign_has_its_space_and_infinity_has_none(opened):
    page = opened("attention")
    assert page.locator("mo", has_text="∞").count() == 0
    sign = page.locator(".formula", has_text="max").locator("mo", has_text="=").first
    gap = "e => e.nextElementSibling.getBoundingClientRect().left - e.getBoundingClientRect().right"
    assert sign.evaluate(gap) > 3


def test_a_notebook_gets_markdown_with_the_picture_as_an_image(cli):
    result = softmax_cli.explain(**PROBLEM)
    image = re.search(r"\(data:image/svg\+xml;base64,(.*)\)", result._repr_markdown_())[1]
    assert base64.b64decode(image).decode() == cli(SAMPLE, "--format", "svg").out
    assert not hasattr(result, "_repr_html_")


def test_the_rows_of_an_exact_matrix_do_not_touch(page, cli):
    page.set_content(cli(2, 1, 0, "--jacobian", "--exact", "--format", "html").out)
    exact = page.locator(".matrix", has=page.locator("mfrac"))
    first, _, _, second, *_ = (each.bounding_box() for each in exact.locator("td mfrac").all())
    assert (exact.count(), page.locator("h1").count()) == (1, 1)
    assert second["y"] - first["y"] - first["height"] > 5


def test_a_fraction_is_typeset(opened):
    page = opened("sample")
    top, bottom = (each.bounding_box() for each in page.locator("mfrac").first.locator("> *").all())
    assert top["y"] + top["height"] <= bottom["y"]


@pytest.mark.parametrize("name", ["sample", "two layers", "a batch", "attention"])
def test_on_paper_no_title_is_stranded(opened, name):
    page = opened(name)
    titles = {"".join(title.split()) for title in page.locator("h1, h2, h2 + p").all_inner_texts()}
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    last_lines = {"".join(sheet.extract_text().splitlines()[-1].split()) for sheet in sheets[:-1]}
    assert not last_lines & titles
    assert name != "sample" or len(sheets) <= 2
