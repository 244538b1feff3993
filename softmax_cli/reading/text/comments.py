"""Comments, which change nothing. Each is blanked out, so that places in the text stay put."""

import re

# A spreadsheet's #N/A is a value that is missing, and a # before a tab heads a column.
_WHOLE_LINE = re.compile(r"(?m)^[ \t]*+#(?!N/A|[A-Z/0]++[!?]|\t)[^\n]*")
# Text in quotes is passed over. C#, #1 and a Markdown table's | # | are names.
_AT_THE_END = re.compile(
    r"""(?<![\w\])])(['"])[^\n]{0,200}?\1|(?P<comment>(?<![^\W\d])#(?= (?! *+\|)|\n|\Z)[^\n]*)"""
)


def without_comment_lines(text: str) -> str:
    return _WHOLE_LINE.sub(lambda found: " " * len(found[0]), text) if "#" in text else text


def without_comments(text: str) -> str:
    def blanked(found: re.Match[str]) -> str:
        return " " * len(found[0]) if found["comment"] else found[0]

    text = without_comment_lines(text)
    return _AT_THE_END.sub(blanked, text) if "#" in text else text
