"""A command's help: one screen for -h, and its options in groups for --help."""

from collections.abc import Collection, Iterable
from inspect import cleandoc
from typing import Any, NamedTuple

from softmax_cli.reading.problem.keys import GROUPS, PROBLEM, QUESTION

OWN = "Options"
CLASS = "A homework and a class"
OUTPUT = "Output"
_ORDER = tuple(dict.fromkeys([OWN, PROBLEM, OUTPUT, QUESTION, CLASS, *GROUPS]))


class Help(NamedTuple):
    """The command's docstring has the rest: its examples, what it does, and then any detail."""

    # What follows the command's name.
    usage: str
    # The flags that -h lists, in order.
    commonest: str
    # The groups of the problem's flags that --help lists.
    groups: Collection[str] = tuple(GROUPS)


def write_help(command: Any, help: Help, formatter: Any, *, is_short: bool) -> None:
    """typer has groups only in its rich help, which is slow to load and full of boxes."""
    formatter.write_usage(f"softmax-cli {command.name}", help.usage)
    paragraphs = cleandoc(command.help).split("\n\n")
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text("\n\n".join(paragraphs[:2] if is_short else paragraphs))
    options = [
        each for each in command.params if each.param_type_name == "option" and not each.hidden
    ]
    if is_short:
        by_flag = {flag: option for option in options for flag in option.opts}
        _write_group(formatter, OWN, map(by_flag.__getitem__, help.commonest.split()))
        closing = f"softmax-cli {command.name} --help has the rest."
    else:
        for title in (each for each in _ORDER if each in help.groups or each not in GROUPS):
            _write_group(
                formatter, title, (o for o in options if (o.rich_help_panel or OWN) == title)
            )
        is_whole = set(help.groups) == set(GROUPS)
        closing = (
            "" if is_whole else "For the problem's other flags, see softmax-cli explain --help."
        )
    if closing:
        formatter.write_paragraph()
        formatter.write_text(closing)


def _write_group(formatter: Any, title: str, options: Iterable[Any]) -> None:
    rows = [(f"{', '.join(each.opts)} {each.metavar or ''}".strip(), each.help) for each in options]
    if rows:
        with formatter.section(title):
            formatter.write_dl(rows)
