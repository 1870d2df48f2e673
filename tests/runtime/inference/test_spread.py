"""Work that is spread over the cores."""

import threading

import pytest

from cosyvoice_lite.runtime.inference.sessions import Sessions


@pytest.fixture
def sessions(tmp_path, monkeypatch):
    monkeypatch.setattr("cosyvoice_lite.runtime.system.machine.cores", lambda: 3)
    return Sessions(tmp_path, 0)


def test_every_core_works_and_the_order_is_kept(sessions):
    together = threading.Barrier(3, timeout=60)
    assert sessions.spread(lambda n: (together.wait(), n * n)[1], range(9)) == [n * n for n in range(9)]


@pytest.mark.parametrize("in_the_caller", [False, True])
def test_any_workers_failure_reaches_the_caller(sessions, in_the_caller):
    together, caller = threading.Barrier(3, timeout=60), threading.current_thread()

    def work(_):
        together.wait()
        return 1 / ((threading.current_thread() is caller) != in_the_caller)

    with pytest.raises(ZeroDivisionError):
        sessions.spread(work, range(3))
