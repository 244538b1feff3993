"""An error carries the key that it advises."""

import json
import pickle

import pytest

from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.reading.keys import KEYS


@pytest.mark.parametrize("key", [key for key in KEYS.values() if key.flags], ids=lambda k: k.name)
def test_an_advised_flag_is_a_real_one(key):
    assert setting(key.name).as_a_flag in key.flags


@pytest.mark.parametrize(
    ("advised", "flags", "value"),
    [
        (setting("learning_rate", "0.1"), "--lr 0.1", 0.1),
        (setting("labels", "1,2,3"), "--labels 1,2,3", "1,2,3"),
        (setting("let", "a = 1", "c = a"), '--let "a = 1" --let "c = a"', ["a = 1", "c = a"]),
    ],
)
def test_a_setting_is_written_as_a_flag_or_as_json(advised, flags, value):
    assert advised.as_a_flag == flags
    assert json.loads(f"{{{advised.as_a_key}}}") == {advised.key: value}


def test_a_persons_own_text_is_never_rewritten(cli, saved):
    question = {"logits": [1, 2], "target": "--layout {}", "ask": ["loss"]}
    ran = cli("explain", saved("q.json", {"questions": [question]}))
    assert ran.refused('"--layout {}"', 'add "labels"')


def test_an_error_crosses_between_processes_whole():
    error = InputError("it is wrong.", option=Advice("Add {}.", setting("target", "0")))
    assert str(pickle.loads(pickle.dumps(error))) == "it is wrong. Add --target 0."
