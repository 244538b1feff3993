"""A problem as people hand it over: a file or a text, in JSON or in named lines."""

import re
from pathlib import Path

from softmax_cli.errors import about
from softmax_cli.reading import files
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.keys import ALL_ARRAYS, key_named
from softmax_cli.reading.problem.fields import Fields, named_fields

# A comment or a code fence before the brace is an error of JSON's, and is reported as one.
_JSON = re.compile(r"(?:\s|(?://|#|```)[^\n]*+\n|/\*[^*]*+\*/)*+\{")


def read_fields(path: str) -> Fields:
    if files.suffix_of(path) in (".csv", ".tsv", ".npy"):
        return {"logits": Path(path)}
    with about(files.name_of(path)):
        return fields_in(files.read_text(path))


def fields_in(text: str) -> Fields:
    if _JSON.match(text) or not text.strip():
        values = parse_json(text, long_lists=lambda key: key_named(key) in ALL_ARRAYS)
        return named_fields(values)
    from softmax_cli.reading.named_lines import fields_in_lines

    return fields_in_lines(text)
