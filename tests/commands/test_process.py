"""The command as a process: its streams, signals and start-up."""

import contextlib
import errno
import io
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, SAMPLE

from softmax_cli.document import Section, Words
from softmax_cli.render import terminal

COMMAND = [sys.executable, "-m", "softmax_cli"]
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
unix_only = pytest.mark.skipif(os.name != "posix", reason="it needs Unix signals and terminals")


INSTALLED = [sys.executable, "-c", "from softmax_cli.__main__ import main; main()"]
LONG_OUTPUT = ["explain", "--logits", " ".join(map(str, range(900))), "--top", "900"]


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    """CI machines often set this, and it hides faults in the last flush."""
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.mark.parametrize("command", ["", "explain", "check", "grade", "practice", "batch"])
def test_help_opens_with_examples(cli, command):
    lines = cli(*command.split(), "-h").out.splitlines()
    assert lines[2].strip() == "Examples:"
    assert max(map(len, lines)) <= 80


def test_output_is_utf8_whatever_the_locale():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "≈".encode() in subprocess.check_output([*COMMAND, "explain", SAMPLE], env=ascii_only)


@pytest.mark.parametrize(
    ("options", "unneeded"),
    [
        ([], ["marking", "msgspec", "openpyxl", "latex2mathml", "sympy"]),
        (["--json"], ["marking", "lesson", "rich"]),
    ],
)
def test_explain_loads_only_what_it_needs(options, unneeded):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "explain", SAMPLE, *options]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    packages = set(re.findall(r"(?m)\| +(?:softmax_cli\.)?(\w+)", imports))
    assert "numpy" in packages
    assert packages.intersection(unneeded) == set()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("command", ["explain", "batch", "practice --seed 1 --json"])
def test_output_that_cannot_be_written_gets_one_message(command, redirection):
    line = f"{shlex.join(COMMAND)} {command} {redirection}"
    done = subprocess.run(line, shell=True, input=b'{"logits": [1, 2]}', capture_output=True)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1


@unix_only
@pytest.mark.parametrize("command", [COMMAND, INSTALLED])
def test_a_short_write_is_an_error_without_a_buffer_too(command, tmp_path, monkeypatch):
    import resource

    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with (tmp_path / "out").open("wb") as file:
        done = subprocess.run(
            [*command, *LONG_OUTPUT],
            stdout=file,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


@unix_only
def test_a_slow_pipe_gets_it_all(cli, monkeypatch):
    whole = cli(*LONG_OUTPUT).out.encode()
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen([*INSTALLED, *LONG_OUTPUT], stdout=writer) as process:
        os.close(writer)
        with os.fdopen(reader, "rb", buffering=0) as pipe:
            read = b"".join(iter(lambda: pipe.read(16), b""))
    assert len(whole) > 2**16
    assert (process.returncode, read) == (0, whole)


def test_python_m_leaves_its_host_running():
    script = """
import gc, runpy, sys
sys.argv, before = ["softmax_cli", "2", "1", "--json"], (sys.stdout, gc.get_freeze_count())
try:
    runpy.run_module("softmax_cli", run_name="__main__")
except SystemExit as stop:
    print("host", stop.code, gc.isenabled(), before == (sys.stdout, gc.get_freeze_count()))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).endswith(
        b"}\nhost 0 True True\n"
    )


def test_a_closed_pipe_on_windows_is_silent(cli, monkeypatch):
    def closed(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("softmax_cli.cli.output.Output.write", closed)
    monkeypatch.setattr("softmax_cli.cli.app.sys.platform", "win32")
    monkeypatch.setattr(os, "dup2", lambda *_: None)
    assert cli("explain", SAMPLE, "--json")[::2] == (141, "")


def test_the_classic_windows_console_gets_no_escape_codes(monkeypatch):
    """rich must write there itself, through the console's own calls."""

    class Screen(io.StringIO):
        def isatty(self):
            return True

    written, screen = [], Screen()
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: True)
    monkeypatch.setattr("rich.console.Console._write_buffer", lambda self: written.append(self))
    terminal.show([Section("Title", [Words("words", "good")])], screen)
    assert screen.getvalue() == ""
    assert bool(written)


def test_it_keeps_to_the_decimals_of_a_32_bit_python():
    script = """
import decimal, sys, _pydecimal
sys.modules["decimal"], _pydecimal.MAX_EMAX = _pydecimal, 425_000_000
import softmax_cli
from softmax_cli.maths.arithmetic import EXACT
assert EXACT.Emax == -EXACT.Emin == 425_000_000
try:
    softmax_cli.explain(logits="1 0e-999999999")
except softmax_cli.InputError as error:
    print(error)
"""
    assert b"past the limit" in subprocess.check_output([sys.executable, "-c", script])


def test_python_leaves_its_callers_state_alone():
    script = """
import builtins, csv, decimal, numpy, softmax_cli
def state(): return csv.field_size_limit(), repr(decimal.getcontext()), numpy.geterr()
# This is how rich knows a notebook.
builtins.get_ipython = type("ZMQInteractiveShell", (), {})
before = state()
worked = softmax_cli.explain(logits="1/3 e^2", labels="a,b", target="a")
marked = softmax_cli.check("0.2 0.3", logits="a  b\\n1  2")
assert "\\x1b" not in f"{worked}{marked}"
assert state() == before
"""
    subprocess.run(
        [sys.executable, "-c", script], check=True, env=os.environ | {"FORCE_COLOR": "1"}
    )


@pytest.mark.parametrize("command", ["", "explain", "check", "grade", "practice", "batch"])
def test_examples_in_help_suit_any_shell(cli, command):
    examples = re.findall(r"(?m)^ +.*softmax-cli .*", cli(*command.split(), "-h").out)
    assert examples
    assert not re.search("[<>']|&&", "".join(examples))


@pytest.mark.parametrize("command", ["", "batch"])
def test_the_piped_example_runs_where_echo_keeps_its_quotes(cli, command):
    echoed, rest = re.search(
        r"echo (.*)\| softmax-cli(.*)", cli(*command.split(), "-h").out
    ).groups()
    assert "0.659" in cli(*rest.split(), stdin=f"{echoed}\r\n").out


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
    assert done.returncode == 141
    assert done.stderr == b""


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
        assert batch.wait() == 130
        assert batch.stderr.read() == b""


@unix_only
@pytest.mark.parametrize("command", ["explain", "check", "batch"])
def test_it_never_waits_silently_on_a_terminal(command):
    screen, keyboard = os.openpty()
    done = subprocess.run([*COMMAND, command], stdin=keyboard, capture_output=True, timeout=60)
    os.close(screen)
    os.close(keyboard)
    assert done.returncode == 2
    assert f"softmax-cli {command}".encode() in done.stderr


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


@unix_only
@pytest.mark.parametrize(
    "command",
    [
        "explain p.json --output ./p.json",
        "explain p.json --output soft.json",
        "explain hard.json --output p.json",
        "explain - --output p.json < p.json",
        "check --logits '1 2' --answers a.json --output a.json",
        "explain --logits z.json --output z.json",
        "explain --logits '1 2' --labels z.json --output z.json",
        "grade p.json s.csv --output ./s.csv",
    ],
)
def test_the_output_never_replaces_an_input(saved, tmp_path, command):
    texts = {"p.json": '{"z": [1, 2]}', "a.json": '{"p": [1, 0]}', "z.json": "[1, 2]"}
    texts["s.csv"] = "name,p\nA,1 0"
    for name, text in texts.items():
        saved(name, text)
    (tmp_path / "soft.json").symlink_to("p.json")
    (tmp_path / "hard.json").hardlink_to(tmp_path / "p.json")
    line = f"{shlex.join(COMMAND)} {command}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True)
    assert done.returncode == 2
    assert b"one of the inputs" in done.stderr
    assert {name: (tmp_path / name).read_text() for name in texts} == texts


def test_a_single_problem_loads_nothing_for_a_class():
    script = (
        "import sys; from softmax_cli.cli.app import run; run(sys.argv[1:]); "
        "sys.exit(any('classroom' in name for name in sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, SAMPLE], cwd=ROOT, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/stdout")
def test_a_path_that_is_standard_output_keeps_the_log(saved):
    log = saved("log.txt", "before\n")
    with log.open("a") as stream:
        command = [sys.executable, "-m", "softmax_cli", "explain", "1 2", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=stream, check=True)
    assert log.read_text("utf-8").startswith("before\n")
    assert "0.731" in log.read_text("utf-8")


@pytest.mark.parametrize("is_writable", [False, True])
def test_a_file_that_cannot_be_opened_for_writing_stays(cli, saved, monkeypatch, is_writable):
    """Root may write any file, so the refusal is put in. Windows refuses one that Excel holds."""

    def denied(path, flags):
        raise PermissionError(13, "Permission denied", path)

    file = saved("out.txt", "kept")
    monkeypatch.setattr(os, "open", denied)
    monkeypatch.setattr(os, "access", lambda *_: is_writable)
    ran = cli("explain", "1 2", "-o", file)
    assert ran.refused("cannot be written")
    assert ("close it" in ran.err, file.read_text()) == (is_writable, "kept")
