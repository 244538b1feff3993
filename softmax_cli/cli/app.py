"""The commands put together, inside the one error boundary."""

import csv
import errno
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Annotated, Any

import typer

from softmax_cli import __version__, limits
from softmax_cli.cli.command import Command
from softmax_cli.cli.words import is_a_file, is_a_flag, is_numbers
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.reading import files
from softmax_cli.text import folded, printable, quoted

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
      softmax-cli 2 1 0.1
      softmax-cli explain --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --target 0
      softmax-cli check 2 1 0.1 --answer "0.659 0.242 0.099"
      echo 2 1 0.1 | softmax-cli
      softmax-cli practice
      softmax-cli help explain

    A step-by-step calculator for a neural network's output layer: dot products, bias, softmax,
    loss and gradients. It also takes a hidden layer, several samples, a descent step and attention.
    """


def run(arguments: list[str], once_loaded: Callable[[], None] = lambda: None) -> int:
    """Run one command line and return its exit status."""
    try:
        arguments = _with_its_command(arguments)
        status = _dispatch(arguments, once_loaded)
        sys.stdout.flush()
    except InputError as error:
        return _report(str(error), BAD_INPUT)
    except typer.TyperException as error:
        command = f" {arguments[0]}" if arguments[0] in COMMANDS else ""
        return _report(f"{error.format_message()}\nSee softmax-cli{command} -h.", BAD_INPUT)
    except OSError as error:
        if _is_closed_pipe(error):
            return PIPE_CLOSED
        return _report(f"the work could not be finished: {error.strerror or error}.", BAD_INPUT)
    except MemoryError:
        return _report("there is not enough memory for this input.", BAD_INPUT)
    except Exception as error:
        return _report(f"this is a bug in softmax-cli, not in your input: {error!r}", BUG)
    return status


def _with_its_command(arguments: list[str]) -> list[str]:
    """Numbers, a file, a flag or a pipe mean explain. A mistyped command is none of them."""
    if not arguments:
        return ["explain"] if files.is_piped() else ["--help"]
    first, *rest = arguments
    if first == "help":
        is_of_a_command = bool(rest) and rest[0] != "help"
        return [_with_its_command(rest)[0], "--help"] if is_of_a_command else ["--help"]
    if first in (*COMMANDS, "-h", "--help", "--version"):
        return arguments
    if is_a_flag(first) or is_a_file(first) or is_numbers(first):
        return ["explain", *arguments]
    usual = (
        "\nTo work a problem, use explain. check marks your answer, grade marks a class,"
        "\npractice sets a quiz, and batch streams rows."
    )
    hint = did_you_mean(first, [*COMMANDS, "--version"]) or usual
    raise InputError(f"there is no command or file called {quoted(first)}.{hint}")


def _is_closed_pipe(error: OSError) -> bool:
    is_closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
    return isinstance(error, BrokenPipeError) or is_closed_on_windows


def _dispatch(arguments: list[str], once_loaded: Callable[[], None]) -> int:
    # This is the whole process's limit, so the Python functions leave it to their caller.
    csv.field_size_limit(limits.TEXT_BYTES)
    files.remember_what_is_read()
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    settings = {"help_option_names": ["-h", "--help"], "token_normalize_func": folded}
    app.callback(context_settings=settings)(_root)
    # Only the command that was asked for is loaded.
    for name in [arguments[0]] if arguments[0] in COMMANDS else COMMANDS:
        module = import_module(f"softmax_cli.cli.{name}")
        maker: Any = partial(Command, module.HELP)
        app.command(name, short_help=module.__doc__, cls=maker)(getattr(module, name))
    command = typer.main.get_command(app)
    once_loaded()
    # Called directly, because typer's own wrapper turns a closed pipe into status 1.
    try:
        with command.make_context("softmax-cli", list(arguments)) as context:
            return int(command.invoke(context) or 0)
    except typer.Exit as stop:
        return stop.exit_code


def _report(message: str, status: int) -> int:
    print("Error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return status
