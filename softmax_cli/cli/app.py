"""The commands put together, inside the one error boundary."""

import contextlib
import csv
import errno
import gc
import os
import re
import sys
from importlib import import_module
from typing import Annotated

import typer

from softmax_cli import __version__, limits
from softmax_cli.cli.help import GroupedHelp
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.text import printable

COMMANDS = ("explain", "check", "grade", "practice", "batch")

BAD_INPUT = 2
BUG = 70
PIPE_CLOSED = 141


def _version(wanted: bool) -> None:
    if wanted:
        print(f"softmax-cli {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """\b
    Examples:
      softmax-cli explain --logits "2 1 0.1"
      softmax-cli explain problem.json --target 0 --gradients
      softmax-cli check problem.json --answer "0.557 0.318 0.124"
      softmax-cli practice

    A step-by-step calculator for a neural network's output layer: dot products, bias, softmax,
    loss and gradients. It also takes a hidden layer, several samples, a descent step and attention.
    """


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        status = _dispatch(arguments or ["--help"])
        sys.stdout.flush()
    except InputError as error:
        return _report(str(error), BAD_INPUT)
    except typer.TyperException as error:
        return _report(_usage_error(error.format_message(), arguments), BAD_INPUT)
    except OSError as error:
        # Python flushes again at exit, which would fail aloud.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if _is_closed_pipe(error):
            return PIPE_CLOSED
        return _report(f"the work could not be finished: {error.strerror or error}.", BAD_INPUT)
    except MemoryError:
        return _report("there is not enough memory for this input.", BAD_INPUT)
    except Exception as error:
        return _report(f"this is a bug in softmax-cli, not in your input: {error!r}", BUG)
    return status


def _is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (
        sys.platform == "win32" and error.errno == errno.EINVAL
    )


def _dispatch(arguments: list[str]) -> int:
    # This is the whole process's limit, so the Python functions leave it to their caller.
    csv.field_size_limit(limits.TEXT_BYTES)
    files.remember_what_is_read()
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_root)
    # Only the command that was asked for is loaded.
    for name in [arguments[0]] if arguments[0] in COMMANDS else COMMANDS:
        module = import_module(f"softmax_cli.cli.{name}")
        app.command(name, short_help=module.__doc__, cls=GroupedHelp)(getattr(module, name))
    command = typer.main.get_command(app)
    gc.freeze()
    gc.enable()
    # Called directly, because typer's own wrapper turns a closed pipe into status 1.
    try:
        with command.make_context("softmax-cli", list(arguments)) as context:
            return int(command.invoke(context) or 0)
    except typer.Exit as stop:
        return stop.exit_code


def _usage_error(message: str, arguments: list[str]) -> str:
    if re.match(r"No such option:? '?-[0-9.]|Got unexpected extra argument", message):
        return f'{message}\nPut a list of numbers in quotes, as in --logits "2 1 -0.5".'
    command = f" {arguments[0]}" if arguments[0] in COMMANDS else ""
    return f"{message}\nSee softmax-cli{command} --help."


def _report(message: str, status: int) -> int:
    print("Error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return status
