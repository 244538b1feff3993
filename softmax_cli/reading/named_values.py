"""Values that each have a name: `cat: 3.2, car: 5.1`, `P(dog)=0.3`, or a Python dict."""

import re
from itertools import pairwise

from softmax_cli.reading.scanner import outside_brackets

# Matched against the text with the insides of brackets and quotes blanked out.
_WORD = r"\\?[^\W\d](?:[\w'^-]|\(_*\)|\[_*\]|\{_*\})*+"
_FORMULA = r"(?i:ln|log|exp|sqrt|softmax)\(|e\^|\\[a-z]*(?:frac|approx|ln|log|exp|sqrt|left|begin)"
_WORDS = rf"(?!{_FORMULA}){_WORD}(?: {_WORD}){{0,5}}+(?: [0-9]+)?"
_NAME = re.compile(
    r"(?:^|(?<=[\s,;]))(?:[-*•] |and )?"
    rf"""('_*'|"_*"|{_WORDS}|[0-9]+(?= *(?::|=>))) *(?:=>|[:=≈])"""
)
# In "loss = -ln p = 0.4", p is part of the working and names nothing.
_UNFINISHED = re.compile(r"(?:[-+*/×·]|(?<![A-Za-z])(?:ln|log|exp))\Z")
# These have keywords, which name no values.
_PRINTOUT = re.compile(r"""<\w+[.: ]|\bdtype: |\bColumns? \d|\{['"]l(?:ogits|oss)['"]: t""")
# The marks that open, close and space out inline maths. In quotes they are part of a name.
_MATHS_SPACING = re.compile(r"""('[^'\n]*'|"[^"\n]*")|\$|\\[,;:! ()]|\\q?quad\b""")
_ENCLOSED = re.compile(r"\s*(?:[^\W\d]\w* *= *|dict|c)?[\[({](_*)[\])}]\.?\s*")


def named_values(text: str) -> list[tuple[str, str]]:
    """Each name with the text of its value, or nothing unless the text is two or more of them."""
    if sum(map(text.count, ":=≈")) < 2 or _PRINTOUT.search(text):
        return []
    text = _MATHS_SPACING.sub(lambda found: found[1] or " ", text)
    outline = outside_brackets(text)
    if enclosed := _ENCLOSED.fullmatch(outline):
        text = text[enclosed.start(1) : enclosed.end(1)]
        outline = outside_brackets(text)
    names = list(_NAME.finditer(outline))
    if len(names) < 2 or outline[: names[0].start()].strip():
        return []
    ends = [following.start() for _, following in pairwise(names)] + [len(text)]
    pairs = [
        (unquoted(text[name.start(1) : name.end(1)]), text[name.end() : end].strip(" \t\r\n,;"))
        for name, end in zip(names, ends, strict=True)
    ]
    if not pairs[0][1]:
        # The first is the name of them all, as in "p = cat: 0.7, dog: 0.3", but not in z1 = z2 = 1.
        both = text[names[0].start() : names[1].end()]
        is_a_chain = names[0][0][-1] == both[-1] == "=" and "\n" not in both
        return [] if is_a_chain else named_values(text[names[0].end() :])
    return pairs if all(value and not _UNFINISHED.search(value) for _, value in pairs) else []


def records_in(text: str) -> list[dict[str, str]]:
    """The entries of a printed list of dicts, or none if the text is anything else."""
    records = re.findall(r"\{[^{}]*\}", text) if re.match(r"\s*\[[\s\[]*\{", text) else []
    if not records or re.sub(r"\{[^{}]*\}|[][,\s]", "", text):
        return []
    return [{name: unquoted(value) for name, value in named_values(each)} for each in records]


def unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "'\"" else name
