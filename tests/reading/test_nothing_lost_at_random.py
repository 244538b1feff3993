"""A stray thing in a text is refused, counts, is quoted in a note, or may be passed over.

Nothing here knows the reader. A thing counts if the result changes when it is swapped for another.
"""

import json
import random
import re
from functools import cache
from typing import NamedTuple

import pytest

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
LISTS = [
    "2.5 1.5 0.25",
    "2.5, 1.5, 0.25",
    "[2.5, 1.5, 0.25]",
    "2.5\n1.5\n0.25",
    "2.5 1.5 0.25\n0.5 3.5 4.5",
    "tensor([2.5, 1.5, 0.25])",
    "cat: 2.5, dog: 1.5, bird: 0.25",
    "cat = 2.5\ndog = 1.5\nbird = 0.25",
    "cat dog bird\n2.5 1.5 0.25",
    "   cat  dog\n0  2.5  1.5\n1  0.5  3.5",
    "cat 2.5\ndog 1.5\ndtype: float64",
    "| cat | dog |\n|---|---|\n| 2.5 | 1.5 |",
]
PROBLEMS = [
    "z = 2.5 1.5 0.25\ntarget = 0",
    "h = [1.5, 2.5]\nW2 = [0.1 0.4\n 0.6 -0.9]\nb2 = 0.5 0.25",
    "Q = [1.5 2.5; 0.5 0.25]\nK = [0.5 1.5; 2.5 0.75]",
    "p = {'cat': 0.75, 'dog': 0.25}\ntarget = cat",
]
TABLES = ["2.5,1.5,0.25", "cat,dog,bird\n2.5,1.5,0.25", "name,cat,dog\nred,2.5,1.5\nblue,0.5,3.5"]
ANSWERS = [
    "loss=0.417",
    "loss=0.417 nats",
    "loss=-ln(0.659) = 0.417",
    "0.659 0.242 0.099",
    "p=[0.659, 0.242, 0.099]",
    "cat: 0.659, dog: 0.242, bird: 0.099",
    "prediction=cat",
]
SOURCES = {
    "flag": LISTS,
    "file": LISTS + PROBLEMS,
    "pipe": LISTS + PROBLEMS,
    "table": TABLES,
    "answer": ANSWERS,
}


class Thing(NamedTuple):
    kind: str
    one: str
    other: str


THINGS = [
    Thing("number", "0.77", "0.88"),
    Thing("number", "7", "8"),
    Thing("word", "quux", "zork"),
    Thing("named", "quux = 7", "zork = 8"),
    Thing("named", "T = 7", "T = 8"),
    Thing("named", "(quux = 7)", "(zork = 8)"),
    Thing("named", "where y = 2", "where y = 1"),
    Thing("prime", "'", ""),
    Thing("comment", "# quux 7", "# zork zork 8"),
]


@pytest.fixture
def outcome(cli, saved):
    """None if it is refused. Otherwise its result, and its notes."""

    @cache
    def run(source, text):
        if source == "answer":
            problem = [2, 1, 0.1, "--labels", "cat,dog,bird", "--target", 0]
            ran = cli("check", *problem, "--answer", text, "--json")
        elif source in ("file", "table"):
            ran = cli("explain", saved("q.txt" if source == "file" else "q.csv", text), "--json")
        else:
            flags = ["--logits", text] if source == "flag" else ["-"]
            ran = cli("explain", *flags, "--json", stdin=text)
        if ran.status == 2:
            assert ran.refused("Error: ")
            return None
        if source != "answer":
            return ran.json, ran.err
        stages = ran.json["stages"].items()
        remarks = json.dumps([each["remarks"] for _, each in stages])
        return {name: each["given"] for name, each in stages}, remarks

    return run


def added(rng, text, thing):
    """The text before and after a place for it: between two words, or on a line of its own."""
    ends = [line.end() for line in re.finditer("(?m)$", text)]
    if thing.kind == "prime":
        at = rng.choice([word.end() for word in re.finditer(r"[\w\]]+", text)])
        return text[:at], text[at:]
    if rng.random() < 0.5:
        at = rng.choice([0, *ends])
        return (f"{text[:at]}\n", text[at:]) if at else ("", f"\n{text}")
    spaces = [space.start() for space in re.finditer(r"(?<=\S) ", text)]
    at = rng.choice(ends if thing.kind == "comment" else ends + spaces)
    return f"{text[:at]}{rng.choice([' ', ', '][: 1 + (thing.kind != 'comment')])}", text[at:]


def may_be_passed_over(source, thing, before, after):
    """The closed list of the manual, as far as these things can lie in it."""
    is_caption_or_title = thing.kind == "word" and not NUMBER.search(before)
    is_row_name = thing.kind == "word" and NUMBER.match(after.lstrip(" ")) and source != "answer"
    is_working = source == "answer" and "=" in after + thing.one * (not NUMBER.search(before))
    is_vectors_transpose = thing.kind == "prime" and ";" not in before + after
    return is_caption_or_title or is_row_name or is_working or is_vectors_transpose


@pytest.mark.parametrize("source", SOURCES)
def test_nothing_is_lost_in_silence(outcome, source):
    rng, lost = random.Random(source), []
    for text in SOURCES[source]:
        clean = outcome(source, text)
        assert clean, text
        for thing in THINGS:
            before, after = added(rng, text, thing)
            strayed = outcome(source, before + thing.one + after)
            if thing.kind == "comment":
                # In a table's file only a whole line can be one.
                is_kept = strayed == clean or (source == "table" and not before.endswith("\n"))
            elif strayed is None or may_be_passed_over(source, thing, before, after):
                is_kept = True
            elif thing.one.strip("()") in strayed[1] and source == "answer":
                is_kept = strayed[0] == clean[0]
            else:
                counts = strayed != outcome(source, before + thing.other + after)
                is_kept = counts and still_count(outcome, source, before + thing.one, after, text)
            lost += [] if is_kept else [before + thing.one + after]
    assert lost == []


def still_count(outcome, source, start, after, clean):
    """Each decimal that counted in the clean text counts beside the stray thing too."""

    def counts(text, decimal):
        return outcome(source, text) != outcome(source, text.replace(decimal, f"{decimal}1", 1))

    decimals = [each for each in NUMBER.findall(clean) if "." in each]
    return all(counts(start + after, each) for each in decimals if counts(clean, each))
