"""A problem as an exercise has it: lines such as h = [0.8, 0.2, 0], or the logits alone."""

import re
import unicodedata
from typing import Any

from softmax_cli.errors import InputError, given_twice
from softmax_cli.reading.fields import Fields, unknown_key
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.keys import ALL_ARRAYS, KEYS, key_meant_by, key_named
from softmax_cli.reading.named_values import named_values, unquoted
from softmax_cli.reading.number import is_number
from softmax_cli.reading.pasted import caption_of
from softmax_cli.reading.scanner import (
    outside_brackets,
    plain,
    without_comment_lines,
    without_comments,
)
from softmax_cli.reading.settings import switch
from softmax_cli.text import listed, quoted

_CODE_FENCE = re.compile(r"(?m)^[ \t]*+```[^\n]*")
_IS = r"[ \t]*+(?::=|<-|[=:≈])"
_MARK = r"'|[\^.]T|ᵀ"
_OPENS_A_LINE = re.compile(rf"(?m)^[ \t]*+([^\W\d][^=:≈\n]{{0,60}}?|\"_*\"|'_*'){_IS}")
_WITHIN_A_LINE = re.compile(r"(?<=[\d\])])[,; \t]++([^\W\d]\w*+)[ \t]*+=")
_NEXT_NAME = re.compile(rf"([^\W\d]\w*+(?:{_MARK})?)[ \t]*+=[ \t]*+")
_WITH_A_MARK = re.compile(rf"(\w+?) *+(?:{_MARK}|\W++)")
_IN_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec) *+\{?(\w++)\}?")
_BLANK_START = re.compile(r"\A[ \t]*+(?:[ \t]*+\n)*+")
_LET = re.compile(r"(?i)let[ \t]++(.+)")
_FREE_TEXT = ("title", "description")
_SOFTMAX_OF = re.compile(r"(?is)softmax *+\((.+)\)")
# The words of a printed tensor or Series name no values.
_PRINTOUT = re.compile(r"\A\s*+<\w|\bdtype: ")


def fields_in_lines(commented: str) -> Fields:
    text = without_comment_lines(_CODE_FENCE.sub("", plain(commented)))
    lines = without_comments(text)
    has_names = any(sign in lines for sign in ("=", ":", "<-", "≈")) and not _PRINTOUT.search(lines)
    starts = list(_OPENS_A_LINE.finditer(outside_brackets(lines))) if has_names else []
    names = [unquoted(lines[start.start(1) : start.end(1)]) for start in starts]
    if not starts or _are_named_numbers(lines, names):
        asked = _SOFTMAX_OF.fullmatch(lines.strip())
        return {_the_one_key(asked[1] if asked else lines): asked[1] if asked else commented}
    _refuse_unread_lines(lines[: starts[0].start()].strip(), names)
    ends = [*(start.start() for start in starts[1:]), len(lines)]
    fields: Fields = {}
    for name, start, end in zip(names, starts, ends, strict=True):
        if formula := _LET.fullmatch(name):
            written = lines[start.end() : end].strip().rstrip(",;")
            fields.setdefault("let", []).append(f"{formula[1]} = {written}")
            continue
        key = _key_of(name)
        if key == "let":
            raise InputError("write each formula on a line, as in let m = sum(p*z).")
        # A title may have a # of its own, and a table's header may be indented.
        written = (text if key in _FREE_TEXT else lines)[start.end() : end]
        chain, value = _chain(key, _BLANK_START.sub("", written).rstrip().rstrip(",;"))
        if key in ALL_ARRAYS and _is_a_formula(value, names):
            raise InputError(
                f"{quoted(f'{name} = {value}')} is a formula, and only numbers are read. "
                "It will be worked out for you, so put # before it."
            )
        for each in chain:
            if each in fields:
                raise given_twice(each, name if each == key else each)
            fields[each] = _value(each, value)
    return fields


def _the_one_key(text: str) -> str:
    """The logits, unless a caption such as LaTeX's \\mathbf{p} names another key."""
    classes = [name for name, _ in named_values(text)]
    for name in classes:
        if key := key_meant_by(name):
            raise InputError(
                f"{quoted(name)} may mean {key}, so it is not taken for a class. Give the logits "
                f"as z = […], and {key} on a line of its own."
            )
    caption = caption_of(text)
    is_named = caption and caption not in classes
    return _key_of(_IN_BOLD.sub(r"\1", caption)) if is_named else "logits"


def _chain(key: str, value: str) -> tuple[list[str], str]:
    """In b1 = b2 = 1, both keys have the value."""
    chain, holds_numbers = [key], KEYS[key].kind in ("array", "number") or key == "target"
    while holds_numbers and (found := _NEXT_NAME.match(value)):
        if found[1] in dict(named_values(value)):
            break
        chain.append(key if key_meant_by(found[1]) == key else _key_of(found[1]))
        value = value[found.end() :]
    return list(dict.fromkeys(chain)), value


def _refuse_unread_lines(opening: str, names: list[str]) -> None:
    """All at once, so that one edit mends the text."""
    faults = [f"{quoted(opening)} has no name."] if opening else []
    unknown = [name for name in names if _key_for(name) is None]
    if len(unknown) > 1:
        faults.append(f"{listed([*map(quoted, unknown)], limit=4)} are not known keys.")
    elif unknown and not opening:
        raise unknown_key(unknown[0])
    elif unknown:
        faults.append(str(unknown_key(unknown[0])))
    if faults:
        raise InputError(
            f"{' '.join(faults)}\nSentences are not read. Give each input a line, as in h = [1, 2] "
            "or target = 0, and put # before any other line."
        )


def _is_a_formula(value: str, names: list[str]) -> bool:
    """As in z = W*x + b: it uses the other lines, and has no number of its own."""
    words = re.findall(r"\w+", value)
    return any(word in names for word in words) and not any(word[0].isdigit() for word in words)


def _key_for(name: str) -> str | None:
    """W₂ is W2. The mark of K' or b -= would change the meaning, so it is never dropped."""
    if _LET.fullmatch(name):
        return "let"
    if (marked := _WITH_A_MARK.fullmatch(name)) and key_named(marked[1]):
        key = marked[1]
        raise InputError(f"{quoted(name)} is not {key} itself. Write out {key}, as in {key} = …")
    return key_named(unicodedata.normalize("NFKC", name))


def _key_of(name: str) -> str:
    if key := _key_for(name):
        return key
    raise unknown_key(name)


def _are_named_numbers(text: str, names: list[str]) -> bool:
    """As in cat = 2, dog = 1. A mistyped key beside a real one is never taken for a class."""
    pairs = named_values(text)
    every_name = [*names, *(name for name, _ in pairs)]
    has_a_key = bool(pairs) and any(_key_for(name) for name in every_name)
    return bool(pairs) and not has_a_key and all(is_number(value) for _, value in pairs)


def _value(key: str, text: str) -> Any:
    if key in _FREE_TEXT:
        return text.strip()
    for other in _WITHIN_A_LINE.finditer(outside_brackets(text)):
        if (key_named(other[1]) or key_meant_by(other[1])) and key != "ask":
            raise InputError(f"{other[1]} is on the line of {key}. Start a new line for each name.")
    if KEYS[key].read is switch:
        return {"true": True, "false": False}.get(text.strip().lower(), text)
    if KEYS[key].may_be_json and text.lstrip().startswith('["'):
        return parse_json(text)
    in_quotes = re.fullmatch(r"""(['"])([^'"]*)\1""", text.strip())
    return in_quotes[2] if in_quotes else text if "\n" in text else text.strip()
