import gc
import io
import json
import os
import sys
from typing import NamedTuple

import pytest
from support import SAMPLE

from softmax_cli.cli.app import run


def pytest_configure():
    # Each core already has a worker, which inherits this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """The collector need not look through the libraries and the tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def lines(self):
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.splitlines()]

    @property
    def words(self):
        """The output with its layout set aside."""
        return " ".join(self.out.split())

    def refused(self, *causes):
        assert self.status == 2
        assert self.out == ""
        assert len(self.err.splitlines()) <= 4
        return all(cause in self.err for cause in causes)


@pytest.fixture
def cli(capsys, monkeypatch):
    """The real command line, in this process. commands/test_process.py starts it as a process."""

    def command(*arguments, stdin=b"", columns=80):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(_Pipe(data)), "utf-8"))
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.delenv("FORCE_COLOR", raising=False)
        ran = Ran(run([str(argument) for argument in arguments]), *capsys.readouterr())
        assert ran.status != 70, ran.err
        return ran

    return command


class _Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        if isinstance(content, dict | list):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def check(cli):
    def run(*answers, flags=()):
        options = [part for answer in answers for part in ("--answer", answer)]
        ran = cli("check", SAMPLE, *options, *flags, "--json")
        assert ran.status == (0 if ran.json["passed"] else 1)
        assert cli("check", SAMPLE, *options, *flags).status == ran.status
        return ran.json

    return run
