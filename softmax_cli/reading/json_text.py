"""JSON, with its numbers left as they were typed and its syntax errors explained."""

import json
import re
from collections.abc import Callable
from typing import Any

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array
from softmax_cli.reading.long_text import long_json_list
from softmax_cli.text import printable, quoted


class JsonNumber(str):
    """The text of a number that stood in JSON without quotes."""

    __slots__ = ()


TOO_DEEP = f"brackets are nested more than {limits.NESTING} deep. A matrix needs two."
_STRING_OR_BRACKET = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*+:)?|[][{}]', re.S)

# The cause of a syntax error, from the last character before it and the text that follows.
_CAUSES = (
    (r".?\s*```", "this is a Markdown code fence. Delete it"),
    (r",\s*[\]}]", "a comma follows the last item. Delete it"),
    (r".?\s*(//|/\*|#)", "JSON has no comments. Delete it"),
    (r".?\s*['‘’“”]", 'JSON needs straight double quotes, as in "hidden"'),
    (r".?\s*[\u00a0\u200b\ufeff]", "this is an invisible character, not a space. Retype it"),
    (r".?\s*[−–]", "this dash is not a minus sign. Retype it as -"),
    (r".?\s*-?inf", 'write infinity in quotes, as in "-Infinity"'),
    (r".?\s*-?\.[0-9]|[0-9]\.", "JSON needs a digit on each side of a point, as in 0.5"),
    (r"[{,]\s*\w+\s*:", 'a key needs double quotes, as in "hidden"'),
    (r".\s*\Z", "the text ends too soon. Close every bracket"),
    (r"""[0-9\]"]\s*[-0-9\["]""", "a comma is missing before this"),
    (r"[\[:,]\s*\w|[0-9][/%;]", 'this is not JSON. Put pasted numbers in quotes, as in "1/2 1/4"'),
)


def parse_json(text: str, *, long_lists: Callable[[str], bool] | None = None) -> Any:
    """Numbers stay as typed, except in a long list under a key that `long_lists` takes.

    That becomes an array of floats. A list that is the whole text has the key "".
    """
    if not text.strip():
        raise InputError("it is empty.")
    short, arrays = _without_long_lists(text, long_lists)
    try:
        value = json.loads(
            short,
            parse_float=JsonNumber,
            parse_int=JsonNumber,
            parse_constant=JsonNumber,
            object_pairs_hook=_without_repeats,
            strict=False,
        )
    except json.JSONDecodeError as error:
        raise InputError(_explained(error)) from None
    return arrays.get("", value | arrays if arrays and isinstance(value, dict) else value)


def _without_long_lists(
    text: str, wanted: Callable[[str], bool] | None
) -> tuple[str, dict[str, Array]]:
    """It also holds the text to the limit on nesting, which Python's own parser does not."""
    arrays: dict[str, Array] = {}
    pieces, key, depth, start, at = [], "", 0, 0, 0
    while token := _STRING_OR_BRACKET.search(text, at):
        at = token.end()
        is_value = token[0] == "[" and (depth == 1 if key else not depth)
        if is_value and wanted and wanted(key) and (found := long_json_list(text, token.start())):
            arrays[key], at = found
            # Its line breaks stay, so that a later error names the right line.
            pieces += [text[start : token.start()], "0", "\n" * text.count("\n", token.start(), at)]
            start = at
        elif token[1] is not None:
            key = token[1] if depth == 1 and token[2] else key
        else:
            depth += 1 if token[0] in "[{" else -1
            if depth > limits.NESTING:
                raise InputError(TOO_DEEP)
    return "".join(pieces) + text[start:], arrays


def unparsed(value: Any) -> str:
    """What `parse_json` gave, as strict JSON again, with its numbers as they were typed."""
    if isinstance(value, list):
        return f"[{','.join(map(unparsed, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{json.dumps(key)}:{unparsed(v)}' for key, v in value.items())}}}"
    return value if isinstance(value, JsonNumber) and value[-1].isdigit() else json.dumps(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f"the key {quoted(key)} is repeated. Keep one.")
        values[key] = value
    return values


def _explained(error: json.JSONDecodeError) -> str:
    # From Python 3.13 the place is a trailing comma's own, and before that the bracket's.
    if closer := re.compile(r",\s*(?=[\]}])").match(error.doc, error.pos):
        error = json.JSONDecodeError(error.msg, error.doc, closer.end())
    before, after = error.doc[: error.pos], error.doc[error.pos :]
    context = before.rstrip()[-1:] + after[:200]
    causes = (cause for pattern, cause in _CAUSES if re.match(pattern, context, re.S))
    fallback = error.msg.removesuffix(" at").removesuffix(" starting").lower()
    is_in_a_string = error.msg.startswith(("Unterminated", "Invalid"))
    cause = fallback if is_in_a_string else next(causes, fallback)
    left = printable(before[-error.colno + 1 :][-40:].expandtabs(1)) if error.colno > 1 else ""
    right = printable(re.split(r"[\r\n]", after[:30])[0])
    line = f"line {error.lineno}, " if "\n" in error.doc.strip() else ""
    return (
        f"broken JSON at {line}column {error.colno}: {cause}.\n"
        f"  {left}{right}\n  {' ' * len(left)}^"
    )
