"""Where a command's result goes, and in what format."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from softmax_cli.cli.command import OUTPUT
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.saving import RECORD_SUFFIX, write_text, write_whole, writing
from softmax_cli.text import listed, printable, quoted

if TYPE_CHECKING:
    from softmax_cli.document import Document

# Those that are handed in or handed back, with the suffix of each.
SUFFIXES = {"markdown": ".md", "latex": ".tex", "html": ".html"}
FORMATS = ("table", "json", *SUFFIXES)
_BY_SUFFIX = {".txt": "table", ".json": "json"} | {end: name for name, end in SUFFIXES.items()}
_BY_SUFFIX |= {".svg": "svg", ".markdown": "markdown", ".htm": "html", ".csv": "csv", ".tsv": "csv"}


def _option(flag: str, value: str, text: str, **more: Any) -> Any:
    return typer.Option(*flag.split(), metavar=value, help=text, rich_help_panel=OUTPUT, **more)


def format_option(formats: Sequence[str], text: str = "") -> Any:
    return _option("--format", "NAME", text or f"{listed(formats, 'or')}.")


Json = Annotated[bool, _option("--json", "", "Print JSON.")]
Standalone = Annotated[bool, _option("--standalone", "", "With latex: a whole document.")]
File = Annotated[
    str | None, _option("-o --output", "FILE", "Write a file, in its suffix's format.")
]
Top = Annotated[
    int | None, _option("--top", "K", "Show only K classes. It changes no number.", min=1)
]


class Output(NamedTuple):
    format: str
    path: Path | None
    standalone: bool

    @property
    def is_page(self) -> bool:
        """Whether it is to be handed in or handed back, and so must name no option."""
        return self.format in SUFFIXES

    @property
    def is_terminal(self) -> bool:
        return self.path is None and sys.stdout.isatty()

    # Each format loads only its own code: start-up is most of a command's time.
    def write_data(self, data: dict[str, Any] | list[dict[str, Any]]) -> None:
        from softmax_cli.render.data import json_text

        self.write(json_text(data))

    def write_document(self, document: "Document") -> None:
        if self.format != "table" or self.path:
            self.write([self.text_of(document)])
        else:
            from softmax_cli.render.terminal import show

            show(document, sys.stdout)

    def text_of(self, document: "Document") -> str:
        if self.format == "markdown":
            from softmax_cli.render.markdown import markdown

            return markdown(document)
        if self.format == "latex":
            from softmax_cli.render.latex import latex

            return latex(document, standalone=self.standalone)
        if self.format == "html":
            from softmax_cli.render.html import html

            return html(document)
        if self.format == "table":
            from softmax_cli.render.terminal import plain_text

            return plain_text(document)
        raise ValueError(f"a document cannot be written as {self.format}")

    def refuse_to_overwrite(self) -> None:
        if self.path and files.was_read(self.path):
            raise InputError(f"--output: {self.path} is one of the inputs. Name another file.")
        if self.path and os.path.realpath(self.path).lower().endswith(RECORD_SUFFIX):
            raise InputError(
                f"--output: a name that ends in {RECORD_SUFFIX} is for the record of a class's "
                "numbers. Name another file."
            )

    def write(self, chunks: Iterable[str]) -> None:
        if self.path is None:
            if self.format == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(newline="")
            sys.stdout.writelines(chunks)
            return
        self.refuse_to_overwrite()
        with writing(self.path):
            if _is_a_device_or_pipe(self.path):
                write_text(self.path, chunks)
            else:
                write_whole({Path(os.path.realpath(self.path)): chunks})


def chosen_output(
    formats: Sequence[str],
    format: str | None,
    as_json: bool,
    path: str | None,
    standalone: bool = False,
) -> Output:
    """The first of `formats` is the usual one."""
    format = format and format.lower()
    if as_json and format not in (None, "json"):
        raise InputError(f"--json and --format {format} ask for two formats. Keep one.")
    file = Path(os.path.expanduser(path)) if path and path != "-" else None  # noqa: PTH111
    suffix = file.suffix.lower() if file else ""
    file = None if file and _is_standard_output(file) else file
    is_a_stream = not file or _is_a_device_or_pipe(file)
    by_name = _BY_SUFFIX.get(suffix, formats[0] if is_a_stream else None)
    chosen = "json" if as_json else format or by_name
    if format and format not in formats:
        raise InputError(f"--format: {quoted(format)} is not offered. Use {listed(formats, 'or')}.")
    if chosen is None or chosen not in formats or suffix in (".xlsx", ".pdf"):
        suffixes = [each for each, name in _BY_SUFFIX.items() if name in formats]
        can_be_printed = suffix == ".pdf" and "html" in formats
        to_pdf = " For a PDF, print the .html from a browser." if can_be_printed else ""
        raise InputError(f"--output: name a file that ends in {listed(suffixes, 'or')}.{to_pdf}")
    if standalone and chosen != "latex":
        raise InputError("--standalone goes with --format latex. Add that, or leave it out.")
    return Output(chosen, file, standalone or suffix == ".tex")


def _is_standard_output(path: Path) -> bool:
    """Opened afresh, a log that the shell appends to would be erased."""
    with suppress(OSError, ValueError):
        status = path.stat()
        # On Windows all devices have the number 0.
        return bool(status.st_ino) and os.path.samestat(status, os.fstat(sys.stdout.fileno()))
    return False


def _is_a_device_or_pipe(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113


def note(text: str) -> None:
    """Beside the result, and after it."""
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)
