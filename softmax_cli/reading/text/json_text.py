"""JSON, with its numbers left as they were typed and its syntax errors explained."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from softmax_cli import limits
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.text import listed, printable, quoted


class JsonNumber(str):
    """The text of a number that stood in JSON without quotes."""

    __slots__ = ()


TOO_DEEP = f"brackets are nested more than {limits.NESTING} deep. A matrix needs two."

# The cause of a syntax error, from the last character before it and the text that follows.
_CAUSES = (
    (r".?\s*```", "this is a Markdown code fence. Delete it"),
    (r",\s*[\]}]|.,\s*[\]}]", "a comma follows the last item. Delete it"),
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


def parse_json(text: str) -> Any:
    if not text.strip():
        raise InputError("it is empty.")
    try:
        return json.loads(
            text,
            parse_float=JsonNumber,
            parse_int=JsonNumber,
            parse_constant=JsonNumber,
            object_pairs_hook=_without_repeats,
            strict=False,
        )
    except json.JSONDecodeError as error:
        raise InputError(_explained(error)) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def unparsed(value: Any, depth: int = 0) -> str:
    """What `parse_json` gave, as strict JSON again, with its numbers as they were typed."""
    if depth > limits.NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, list):
        return f"[{','.join(unparsed(entry, depth + 1) for entry in value)}]"
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)}:{unparsed(entry, depth + 1)}" for key, entry in value.items())
        return f"{{{','.join(pairs)}}}"
    return value if isinstance(value, JsonNumber) and value[-1].isdigit() else json.dumps(value)


def folded(name: str) -> str:
    """A key or header with its case and spacing set aside."""
    return re.sub(r"[\s\u200b\ufeff_-]+", "", name).lower()


def by_known_name(
    pairs: Iterable[tuple[str, Any]],
    spellings: Mapping[str, str],
    noun: str = "key",
    also: Iterable[str] = (),
) -> dict[str, Any]:
    """Values under their proper names. `spellings` maps each accepted spelling to its name.

    The keys in `also` are accepted too, but never suggested.
    """
    names = {folded(spelling): name for spelling, name in spellings.items()}
    names |= {key: key for key in also}
    values: dict[str, Any] = {}
    for key, value in pairs:
        name = names.get(folded(str(key)))
        if name is None:
            known = list(dict.fromkeys(spellings.values()))
            hint = did_you_mean(str(key), spellings) or f" Use {listed(known, 'or')}."
            raise InputError(f"{quoted(str(key))} is not a known {noun}.{hint}")
        if name in values:
            raise InputError(f"{name} is given twice, the second time as {quoted(key)}. Keep one.")
        values[name] = value
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f"the key {quoted(key)} is repeated. Keep one.")
        values[key] = value
    return values


def _explained(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos], error.doc[error.pos :]
    context = before.rstrip()[-1:] + after[:200]
    causes = (cause for pattern, cause in _CAUSES if re.match(pattern, context, re.S))
    fallback = error.msg.removesuffix(" at").removesuffix(" starting").lower()
    cause = (
        fallback if error.msg.startswith(("Unterminated", "Invalid")) else next(causes, fallback)
    )
    left = printable(before[-error.colno + 1 :][-40:].expandtabs(1)) if error.colno > 1 else ""
    right = printable(re.split(r"[\r\n]", after[:30])[0])
    return (
        f"broken JSON at line {error.lineno}, column {error.colno}: {cause}.\n"
        f"  {left}{right}\n  {' ' * len(left)}^"
    )
