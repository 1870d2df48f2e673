import os

import numpy as np
import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime.scheduling.cache import Phrase, PhraseCache
from cosyvoice_lite.runtime.voices.saved import SavedVoices

PHRASE = Phrase(np.zeros(50_000, np.float32), ())


@pytest.mark.parametrize(("disk", "held"), [(10**7, "2 phrases, 0.4 MB"), (0, "0 phrases, 0.0 MB")])
def test_clearing_reaches_a_running_servers_memory(tmp_path, capsys, disk, held):
    def cache(action):
        assert main(["cache", action, "--data", str(tmp_path)]) == 0
        return capsys.readouterr().out

    servers = PhraseCache(tmp_path / "cache", 10**7, disk)
    for _ in range(2):
        servers.put("one", PHRASE)
        servers.put("two", PHRASE)
        assert cache("info").startswith(f"{held} of at most 512 MB") and servers.get("one")
        assert cache("clear").startswith(f"Cleared {held}")
        assert cache("info").startswith("0 phrases") and not servers.get("one") and not servers.get("two")


def test_what_a_killed_save_left_is_deleted_and_a_save_under_way_is_not(tmp_path):
    for name in (".old.partial", ".new.partial"):
        (tmp_path / name).touch()
    os.utime(tmp_path / ".old.partial", (0, 0))
    assert SavedVoices(tmp_path).voices([]) == [] and [path.name for path in tmp_path.iterdir()] == [
        ".new.partial"
    ]
