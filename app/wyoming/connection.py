"""One client's events, and the replies to them."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_write_event
from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeStopped

from ...runtime.audio.encode import pcm16
from ...runtime.errors import BadInput, Busy, SpeechError, Unavailable
from ...runtime.request import Request
from ...runtime.system.machine import MB
from ...runtime.threads import in_thread, iterate
from ...runtime.validation import check_unicode
from ..failures import Stalled, explain
from ..logs import redacted
from ..service import Pieces, Service
from .incoming import BoundedReader
from .info import describe, offered_saved_voices

WIDTH, CHANNELS = 2, 1  # 16-bit mono
CHUNK_BYTES = 4096
FAREWELL_SECONDS = 1.0  # for a client to take the last events before its connection is cut

log = logging.getLogger(__name__)


class WyomingConnection:
    """One client. It is read while it is spoken to, so that hanging up cancels the work at once."""

    def __init__(self, service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._service, self._settings = service, service.settings
        self._reader, self._writer = reader, writer
        self._events = BoundedReader(reader, int(self._settings.max_body_mb * MB))
        self._speaking: asyncio.Task[None] | None = None
        self._pieces: Pieces | None = None  # from synthesize-start to synthesize-stop
        self._owes_stopped = False

    async def run(self, *, admitted: bool) -> None:
        failure: Exception | None = None
        try:
            if not admitted:
                raise Busy("too_many_connections", most=self._settings.max_connections)
            while True:
                await self._handle(await self._next_event())
        except (ConnectionError, Stalled, EOFError):
            pass  # the client has gone
        except asyncio.CancelledError:
            failure = Unavailable("stopping")
        except Exception as error:
            failure = error
        await self._hang_up(failure)

    async def _next_event(self) -> Event:
        """A client may be silent for as long as it is waiting for audio, and otherwise for stall_seconds."""
        reading = asyncio.create_task(self._events.event())
        try:
            while not reading.done():
                speaking = self._speaking
                timeout = None if speaking and not self._pieces else self._settings.stall_seconds
                tasks: list[asyncio.Task[Any]] = [reading, speaking] if speaking else [reading]
                done, _ = await asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
                if not done:
                    raise BadInput("silent_client", seconds=timeout)
                if speaking in done:
                    await self._finish_speaking()
            return reading.result()
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    async def _handle(self, event: Event) -> None:
        """Other events are dropped, as the protocol asks."""
        if Describe.is_type(event.type):
            await self._send(await in_thread(lambda: describe(self._service.synthesizer)))
        elif Ping.is_type(event.type):
            await self._send(Pong(_string(event.data, "text") or None))
        elif SynthesizeStart.is_type(event.type):
            if self._pieces:
                raise BadInput("started_twice")
            await self._finish_speaking()
            self._pieces, self._owes_stopped = Pieces(self._settings.max_text), True
            self._speaking = asyncio.create_task(self._speak_pieces(self._pieces, event))
        elif SynthesizeChunk.is_type(event.type) and self._pieces:
            self._pieces.add(_string(event.data, "text"))
        elif SynthesizeStop.is_type(event.type) and self._pieces:
            self._pieces.add("", last=True)
            self._pieces = None
        elif Synthesize.is_type(event.type) and not self._pieces:  # in a stream it only repeats the text
            await self._finish_speaking()
            self._speaking = asyncio.create_task(self._speak(_request(_string(event.data, "text"), event)))

    async def _finish_speaking(self) -> None:
        """A failed `synthesize` raises here and ends the connection, or Home Assistant would wait on."""
        if self._speaking:
            await self._speaking
            self._speaking = None

    async def _speak_pieces(self, pieces: Pieces, start: Event) -> None:
        try:
            await self._speak(_request(pieces, start))
        except Stalled:
            raise
        except SpeechError as error:
            await self._send(_error(error))
        self._owes_stopped = False
        await self._send(SynthesizeStopped())

    async def _speak(self, request: Request) -> None:
        """One audio-start, so one sample rate: Home Assistant makes its WAV header from the first."""
        request = request.but(saved_voices=offered_saved_voices(self._settings))
        async with self._service.speak(request) as stream:
            await self._send(AudioStart(stream.sample_rate, WIDTH, CHANNELS))
            async for chunk in iterate(stream):
                audio = pcm16(chunk.samples)
                for at in range(0, len(audio), CHUNK_BYTES):
                    await self._send(
                        AudioChunk(stream.sample_rate, WIDTH, CHANNELS, audio[at : at + CHUNK_BYTES])
                    )
            await self._send(AudioStop())
            for warning in stream.notes:  # the protocol has no place for them
                log.warning("Wyoming: %s", redacted(warning))

    async def _send(self, message: Eventable) -> None:
        async with self._service.unless_stalled():
            await async_write_event(message.event(), self._writer)

    async def _hang_up(self, failure: Exception | None) -> None:
        try:
            if self._speaking:
                self._speaking.cancel()
                await asyncio.gather(self._speaking, return_exceptions=True)
            if failure:
                with suppress(OSError, Stalled):
                    async with asyncio.timeout(FAREWELL_SECONDS):
                        await self._say_farewell(failure)
        finally:
            self._writer.transport.abort()

    async def _say_farewell(self, failure: Exception) -> None:
        await self._send(_error(failure))
        if self._owes_stopped:
            await self._send(SynthesizeStopped())
        self._writer.write_eof()
        while await self._reader.read(2**16):  # closing on unread bytes would reset, and lose the error
            pass


def _request(text: str | Pieces, event: Event) -> Request:
    voice = event.data.get("voice") or {}
    if not isinstance(voice, dict):
        raise BadInput("wyoming_voice", field="voice")
    name, language = _string(voice, "name") or _string(voice, "speaker"), _string(voice, "language")
    return Request(text, name or None, language or "auto", streamed=True, prefer_live=True)


def _string(data: dict[str, Any], field: str) -> str:
    value = "" if data.get(field) is None else data[field]
    if not isinstance(value, str):
        raise BadInput("not_a_string", name=field, field=field)
    check_unicode(value, field)
    return value


def _error(error: Exception) -> Error:
    failure = explain(error)
    return Error(str(failure), failure.code)
