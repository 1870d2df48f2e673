"""The log tells each request's fate once, and never its words."""

import logging
import socket
import sys

import httpx
import pytest
from wyoming.event import read_event, write_event
from wyoming.tts import Synthesize

from support.server import TIMEOUT, free_port, running_server, wait_until


@pytest.mark.parametrize(
    ("path", "fields", "outcome"),
    [
        ("/api/tts", {"format": "ogg"}, "bad_input"),
        ("/api/tts/stream", {"format": "ogg"}, "bad_input"),
        ("/api/tts", {"speed": 9}, "bad_input"),
        ("/tts", {"speed": "quick"}, "bad_input"),
        ("/api/tts", {"voice": "nobody"}, "not_found"),
        ("/v1/audio/speech", {"voice": "nobody"}, "not_found"),
        ("/v1/audio/speech", {"response_format": "ogg"}, "bad_input"),
        ("/inference_sft", {}, "bad_input"),
    ],
    ids=str,
)
def test_a_refusal_has_one_true_line(shared, caplog, path, fields, outcome):
    caplog.set_level(logging.INFO, "cosyvoice_lite")
    assert shared.client.post(path, json={"text": "Secret.", "input": "Secret.", **fields}).is_client_error
    (line,) = [record.getMessage() for record in caplog.records if record.name.startswith("cosyvoice_lite")]
    assert line.startswith(f"{outcome} ") and "cached=False" in line


# The engine warns as the real ones do, and then fails as a library might.
INDISCREET = """
import sys
from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime.engines.piper.engine import Piper
from cosyvoice_lite.runtime.inference.lengths import Lengths, length_warnings
from cosyvoice_lite.runtime.phonemes.pieces import report_unsaid
from cosyvoice_lite.runtime.engines import Step
import numpy

def speak(self, utterance, report):
    text = utterance.segment.text
    report.warnings += length_warnings(text, 9, Lengths(0, 0, 0, 9))
    report_unsaid(report, utterance, text.split())
    yield Step("voice", numpy.full(2000, 0.1, numpy.float32))
    if "Now" in text:
        {}[text]

Piper.speak = speak
main(sys.argv[1:])
"""


def test_no_warning_or_traceback_puts_words_in_the_log(tmp_path, tiny_piper, models_with):
    port, program = free_port(), (sys.executable, "-c", INDISCREET)
    with running_server(models_with(tiny_piper), tmp_path, "--wyoming", port, program=program) as server:
        with socket.create_connection(("127.0.0.1", port), TIMEOUT) as sock, sock.makefile("rwb") as wire:
            write_event(Synthesize("Zebra's zebra isn't zebra.").event(), wire)
            while read_event(wire).type != "audio-stop":
                pass
            wait_until(lambda: "was left out" in server.log())
        with pytest.raises(httpx.RemoteProtocolError):
            server.client.post("/api/tts/stream", json={"text": "Now zebra."})
        log = server.log()
    assert "zebra" not in log.lower()
    assert all(trace in log for trace in ("length cap", "KeyError", "in speak", "ended early"))
