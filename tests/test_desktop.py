"""deploy/speech-dispatcher.conf, under Debian's own speech-dispatcher, with a player that writes a file."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.server import wait_until
from support.stage import staged

MODULE = Path(__file__).parents[1] / "deploy" / "speech-dispatcher.conf"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("spd-say"), reason="no speech-dispatcher"),
]


def test_spd_say(models_with, tiny_piper, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "modules").mkdir()
    shutil.copy(MODULE, home / "modules" / "cosyvoice-lite-generic.conf")
    (home / "speechd.conf").write_text(
        'AudioOutputMethod "libao"\nAddModule "cosyvoice-lite" "sd_generic" "cosyvoice-lite-generic.conf"\n'
    )
    (home / ".libao").write_text("default_driver=null\n")
    (home / "play").write_text(f"#!/bin/sh\ncat >{home}/heard.wav\n")
    (home / "play").chmod(0o755)
    with staged(models_with(tiny_piper), home / "data", api_key="sesame") as stage:
        env = {
            "PATH": f"{home}:{os.environ['PATH']}",
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "LANG": "C.UTF-8",
        }
        env |= {
            "COSYVOICE_LITE_URL": stage.url,
            "COSYVOICE_LITE_API_KEY": "sesame",
            "SPEECHD_ADDRESS": f"unix_socket:{home}/s",
        }
        with subprocess.Popen(
            ["speech-dispatcher", "-s", "-t", "60", "-C", home, "-S", home / "s"], env=env
        ) as daemon:
            try:
                wait_until((home / "s").exists)
                text = "It's a café — $(touch x) `touch x` & more"
                subprocess.run(
                    ["spd-say", "-w", "-l", "en-GB", "-r", "50", text], env=env, check=True, timeout=60
                )
            finally:
                daemon.terminate()
    assert (home / "heard.wav").read_bytes().startswith(b"RIFF") and not list(home.rglob("x"))
    assert stage.spoken[0].speed == pytest.approx(3**0.5, abs=0.001)
    assert " ".join(each.segment.source for each in stage.spoken).startswith("It's a café — $(touch x)")
