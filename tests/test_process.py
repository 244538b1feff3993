"""The command as a process: its streams, signals and start-up."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest
from support import SAMPLE

COMMAND = [sys.executable, "-m", "softmax_cli"]
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
unix_only = pytest.mark.skipif(os.name != "posix", reason="it needs Unix signals and terminals")


@pytest.mark.parametrize("command", ["", "explain", "check", "grade", "practice", "batch"])
def test_help_opens_with_examples(cli, command):
    lines = cli(*command.split(), "-h").out.splitlines()
    assert lines[2].strip() == "Examples:"
    assert max(map(len, lines)) <= 80


def test_output_is_utf8_whatever_the_locale():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "≈".encode() in subprocess.check_output([*COMMAND, "explain", SAMPLE], env=ascii_only)


def test_json_loads_no_table_code():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "explain", SAMPLE, "--json"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not any(name in imports for name in (" rich", ".lesson", ".marking", "msgspec"))


@unix_only
@pytest.mark.parametrize(
    "arguments", [["explain", SAMPLE], ["check", SAMPLE, "--answer", "1 0 0"], ["batch"]]
)
def test_a_closed_pipe_is_silent(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, *arguments], input=b"[1]\n", stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@unix_only
def test_batch_answers_a_line_at_once_and_ends_quietly_on_ctrl_c():
    def allow_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*COMMAND, "batch"], **PIPES, bufsize=0, preexec_fn=allow_ctrl_c
    ) as batch:
        batch.stdin.write(b"[0, 0]\n")
        assert b"[0.5,0.5]" in batch.stdout.readline()
        batch.send_signal(signal.SIGINT)
        assert (batch.wait(), batch.stderr.read()) == (130, b"")


@unix_only
@pytest.mark.parametrize("command", ["explain", "check", "batch"])
def test_it_never_waits_silently_on_a_terminal(command):
    screen, keyboard = os.openpty()
    done = subprocess.run([*COMMAND, command], stdin=keyboard, capture_output=True, timeout=60)
    os.close(screen)
    os.close(keyboard)
    assert (done.returncode, f"softmax-cli {command}".encode() in done.stderr) == (2, True)


@unix_only
def test_a_long_batch_shows_progress_on_a_terminal():
    screen, terminal = os.openpty()
    streams, colours = PIPES | {"stderr": terminal}, os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, "batch"], **streams, bufsize=0, env=colours) as batch:
        os.close(terminal)
        for _ in range(2):
            batch.stdin.write(b"[0, 0]\n")
            batch.stdout.readline()
            time.sleep(0.6)
        batch.stdin.close()
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert b"2 rows" in shown
