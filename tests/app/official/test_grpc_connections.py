"""gRPC clients that leave or stall, and a port that is taken."""

import socket
import threading

import grpc
import pytest

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import Unavailable
from support.official import METHOD, WITH_KEY, audio_in, message, over_grpc
from support.server import TIMEOUT, free_port, wait_until


def test_a_grpc_client_that_leaves_cancels_its_work(server, channel):
    def cancelled():
        return server.log().count("cancelled voice='cosyvoice-300m-sft/英文男'")

    text = " ".join(["Go.", *(f"Go {number}." for number in range(500))])
    responses = channel.unary_stream(METHOD)(
        message("sft", spk_id="英文男", tts_text=text), metadata=WITH_KEY
    )
    assert audio_in([next(responses)])
    assert not cancelled()
    responses.cancel()
    wait_until(cancelled, "the stream to end")


def test_grpc_drops_a_client_that_stalls(models, tmp_path):
    def client(channel):
        def nothing():
            finished.wait(TIMEOUT)
            yield from ()

        mute = channel.stream_stream(METHOD)(nothing(), timeout=TIMEOUT)
        assert "nothing for 0.3 seconds" in mute.details()
        text = " ".join(f"This is sentence {number}." for number in range(700))
        deaf = channel.unary_stream(METHOD)(message("sft", spk_id=piper, tts_text=text), timeout=TIMEOUT)
        wait_until(lambda: ended, "the stream to end")
        with pytest.raises(grpc.RpcError, match="read nothing"):  # what came must not pass for the whole
            list(deaf)

    finished, ended = threading.Event(), []
    with Synthesizer(models=models, data=tmp_path, grpc=free_port(), stall_seconds=0.3) as synthesizer:
        piper = next(voice.id for voice in synthesizer.voices() if voice.model.engine == "piper")
        synthesizer.listeners.append(ended.append)
        try:
            over_grpc(synthesizer, client)
        finally:
            finished.set()
        assert (ended[0].outcome, synthesizer.scheduler.requests) == ("cancelled", 0)


def test_a_grpc_port_in_use_is_named(local):
    with socket.create_server(("127.0.0.1", local.settings.grpc)), pytest.raises(Unavailable, match="--grpc"):
        over_grpc(local, None)
