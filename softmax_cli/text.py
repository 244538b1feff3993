"""Small pieces of English, and users' text made safe to print."""

import re
from collections.abc import Sequence
from decimal import Decimal

# Control codes, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, so that they are only shown."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str, limit: int = 40) -> str:
    """A user's text for an error message: in quotes, on one line, and short."""
    return '"' + printable(text if len(text) <= limit else text[:limit] + "…") + '"'


def folded(name: str) -> str:
    """A key or header with its case and spacing set aside."""
    return re.sub(r"[\s\u200b\ufeff_-]+", "", name).lower()


def plural(noun: str) -> str:
    return re.sub("(?<![aeiou])y$", "ie", noun) + ("es" if noun.endswith("s") else "s")


def counted(count: int, noun: str) -> str:
    """As in "1 class" and "50,257 classes"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural(noun)}"


def points(score: Decimal) -> str:
    """As in "2" and "1.5"."""
    return f"{score.normalize():f}"


def in_points(score: Decimal) -> str:
    return f"{points(score)} {'point' if score == 1 else 'points'}"


def listed(items: Sequence[str], last: str = "and", limit: int = 20) -> str:
    """As in "a, b and c"."""
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
