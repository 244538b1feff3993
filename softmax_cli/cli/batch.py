"""Run many samples through one layer, as a filter in a pipe."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from softmax_cli.batch.json_lines import json_blocks
from softmax_cli.batch.results import Results
from softmax_cli.batch.sample import RowBlock, RowFormat
from softmax_cli.cli import output
from softmax_cli.cli.command import Help, Positional
from softmax_cli.cli.words import FLAG_OF, Flags, is_numbers
from softmax_cli.errors import InputError, about
from softmax_cli.networks.classifier import STARTS
from softmax_cli.reading import files
from softmax_cli.reading.fields import of_the_problem, replaced
from softmax_cli.reading.keys import ATTENTION_ARRAYS
from softmax_cli.reading.problem import SINGLE_LOGIT, read_fields
from softmax_cli.render.progress import progress_bar
from softmax_cli.text import counted

_HOW_TO_START = """there are no rows. Pipe them in as JSON Lines, or name a file, as in:
  echo "[2, 1, 0.1]" | softmax-cli batch
  softmax-cli batch layer.json --rows hidden.csv"""


# The flags that it cannot honour, and why.
_REFUSED = {
    "takes its samples from --rows or standard input, and runs all": (
        *STARTS,
        "sample",
        "by_column",
    ),
    'takes each row\'s own "target", and gives each its own loss': ("targets", "reduction"),
    "gives positions from 0, for programs": ("count_from",),
    "runs no attention": (*ATTENTION_ARRAYS, "divide_by", "mask"),
    "runs only the forward stages, in full precision": (
        "learning_rate",
        "no_shift",
        "let",
        "digits",
        "tolerance",
        "ask",
    ),
}


_FILES_OF_ROWS = (".csv", ".tsv", ".jsonl", ".npy")
HELP = Help(
    "[FILE] [ROWS] [OPTIONS]",
    "--rows --w2 --b2 --layout --labels --target -T --top-k --top-p",
    unlisted=[key for keys in _REFUSED.values() for key in keys],
    in_place_of=dict.fromkeys(
        ["-o", "--output"], "It writes to standard output. To save that, add > results.jsonl."
    ),
)


def batch(
    context: typer.Context,
    words: Positional = None,
    *,
    rows: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="JSON Lines, CSV or .npy. Left out: standard input."),
    ] = None,
) -> int:
    """\b
    Examples:
      echo "[2, 1, 0.1]" | softmax-cli batch
      softmax-cli batch logits.csv
      softmax-cli batch layer.json rows.jsonl | jq .prediction
      softmax-cli batch --w2 weight.npy --layout CxH --rows hidden.npy

    Write one JSON line for each row, in order. A row is an array of activations, or an object
    with "hidden" and, if wanted, "id" and "target". With no layer, the rows are logits, and
    with W1 they are x.

    A bad row gets an error line, the rest go on, and the exit status is 2.
    """
    flags: Flags = context.obj
    given = [*flags.values, *([] if flags.sample is None else ["sample"])]
    for why, keys in _REFUSED.items():
        if refused := [key for key in keys if key in given]:
            raise InputError(f"{FLAG_OF[refused[0]]} does not go with batch, which {why}.")
    file, rows = _problem_and_rows(words or [], rows)
    path = rows or files.STANDARD_INPUT
    if path == file == files.STANDARD_INPUT:
        raise InputError("standard input holds the problem, so name the rows with --rows PATH.")
    fields = of_the_problem(replaced(read_fields(file) if file else {}, flags.values))
    if file and files.suffix_of(file) == ".txt" and fields.keys() - flags.values == {"logits"}:
        raise InputError(
            f"{file} has only numbers, and rows are not read from a .txt file. "
            "Rename it to end in .csv."
        )
    # A target beside a file's own activations is that sample's, not every row's.
    has_sample = any(start in fields for start in STARTS)
    results = Results(fields, (flags.values if has_sample else fields).get("target"))
    if rows is None and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError(_HOW_TO_START)

    with about(files.name_of(path)), progress_bar("row", is_streaming=True) as report:
        for samples, share, left_out in _blocks(path, results.wanted):
            for ambiguity in left_out:
                output.note(f"Note: {ambiguity.note(files.name_of(path))}")
            sys.stdout.buffer.writelines(results.lines(samples))
            sys.stdout.buffer.flush()
            report(results.rows, share)
    if results.has_single_logits:
        output.note(f"Note: {SINGLE_LOGIT} to each row.")
    if results.failures:
        raise InputError(
            f"{results.failures:,} of {counted(results.rows, 'row')} could not be used. "
            'Each has a line with its "error".'
        )
    return 0


def _problem_and_rows(words: list[str], rows: str | None) -> tuple[str | None, str | None]:
    if any(map(is_numbers, words)):
        raise InputError("batch takes its rows from a file or a pipe. For one, use explain.")
    of_rows = [word for word in words if files.suffix_of(word) in _FILES_OF_ROWS]
    problems = [word for word in words if word not in of_rows]
    of_rows += [] if rows is None else [rows]
    if len(problems) > 1 or len(of_rows) > 1:
        raise InputError(
            "give at most one problem and one file of rows, as in: layer.json rows.csv"
        )
    return next(iter(problems), None), next(iter(of_rows), None)


def _blocks(path: str, wanted: RowFormat) -> Iterator[RowBlock]:
    suffix = files.suffix_of(path)
    with files.opened(path) as stream:
        if suffix not in (".npy", ".csv", ".tsv"):
            yield from json_blocks(stream, wanted)
            return
        from softmax_cli.batch.stored_rows import csv_blocks, npy_blocks

        yield from npy_blocks(path) if suffix == ".npy" else csv_blocks(stream, wanted)
