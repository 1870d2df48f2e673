import re

import pytest

from cosyvoice_lite.app import cli
from cosyvoice_lite.runtime.settings import FIELDS, load_settings


def flags_in_help(capsys, *words):
    with pytest.raises(SystemExit):
        cli.main([*words, "--help"])
    return set(re.findall(r"--[a-z-]+", capsys.readouterr().out))


def test_help_shows_only_the_settings_that_matter(capsys):
    assert flags_in_help(capsys, "lexicon", "add") == {
        "--help",
        "--language",
        "--any-case",
        "--config",
        "--data",
    }
    assert {"--" + name.replace("_", "-") for name in FIELDS} <= flags_in_help(capsys, "serve")
    assert cli.SHOWN.keys() == cli.COMMANDS.keys() - {"serve"}
    assert {name for names in cli.SHOWN.values() for name in names} <= FIELDS.keys()


def test_the_others_are_still_taken_before_and_after_an_action(capsys, tmp_path):
    assert cli.main(["cache", "--data", str(tmp_path), "info", "--kv-cache-mb", "9", "--no-offline"]) == 0
    assert str(tmp_path) in capsys.readouterr().out
    assert cli.main(["lexicon", "list", "--kv-cache-mb", "none"]) == 2


def test_the_port_variable_that_kubernetes_sets_is_not_ours(monkeypatch):
    monkeypatch.setenv("COSYVOICE_LITE_PORT", "tcp://10.96.0.7:80")
    assert load_settings().port == 8000
