import re
from pathlib import Path

import pytest

from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.settings import FIELDS, load_settings
from cosyvoice_lite.runtime.system import machine


def test_flags_over_variables_over_the_file(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text('format = 1\nport = 1\nthreads = 1\nsteps = 1\nmodels = "here"')
    monkeypatch.setenv("COSYVOICE_LITE_THREADS", "2")
    monkeypatch.setenv("COSYVOICE_LITE_STEPS", "2")
    monkeypatch.delenv("COSYVOICE_LITE_MODELS")
    settings = load_settings(data=tmp_path, steps="3")
    assert (settings.port, settings.threads, settings.steps, settings.models) == (1, 2, 3, tmp_path / "here")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "a.toml").write_text(
        'Default-Voices = ["中文女"]\r\nwarm = "Yes"\r\nquality = "FAST"\r\nformat = "1"', encoding
    )
    settings = load_settings(tmp_path / "a.toml")
    assert (settings.default_voices, settings.warm, settings.quality) == (("中文女",), True, "fast")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("thread = 2", "Did you mean threads"),
        ("threads = 1.5", "whole number"),
        ("threads = true", "whole number"),
        ("port = 70000", "from 0 to 65535"),
        ("idle_seconds = nan", "number"),
        ("quality = 'good'", "best or fast"),
        ("warm = 'perhaps'", "true or false"),
        ("default_voices = [1]", "list of names"),
        ("format = 2", "format 2"),
        ("threads = ", "TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    (tmp_path / "a.toml").write_text(content)
    with pytest.raises(BadInput, match=message):
        load_settings(tmp_path / "a.toml")


@pytest.mark.parametrize(
    "files",
    [
        {
            "slice/cpu.max": "150000 100000",
            "slice/unit/cpu.max": "max 100000",
            "slice/unit/memory.max": "5000",
        },
        {
            "cpu/cpu.cfs_quota_us": "50000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "5000",
        },
    ],
    ids=["v2", "v1"],
)
def test_container_limits_count(tmp_path, monkeypatch, files):
    for name, content in (files | {"self": "0::/slice/unit"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "self")
    assert (machine.cores(), machine.total_memory()) == (1, 5000)


def test_the_manual_lists_every_setting():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == set(FIELDS)
