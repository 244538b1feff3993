"""Help with its options in groups, the common ones first."""

from typing import Any

from typer.core import TyperCommand

from softmax_cli.reading.keys import ATTENTION, CONVENTIONS, PROBLEM, QUESTION, SAMPLING, WHOLE

OWN = "Options"
CLASS = "A homework and a class"
OUTPUT = "Output"
_ORDER = (
    "Arguments",
    OWN,
    PROBLEM,
    OUTPUT,
    QUESTION,
    CLASS,
    WHOLE,
    CONVENTIONS,
    SAMPLING,
    ATTENTION,
)


class GroupedHelp(TyperCommand):
    """typer has groups only in its rich help, which is slow to load and full of boxes."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in _ORDER}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else OWN
            if record := parameter.get_help_record(ctx):
                groups[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
