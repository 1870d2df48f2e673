"""One client's events, and the replies to them."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_write_event
from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeStopped

from ...runtime.audio.encode import pcm16
from ...runtime.errors import BadInput, Busy, SpeechError, Unavailable
from ...runtime.request import Request, check_unicode
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import MB
from ..callers import Caller, Pieces
from ..http.speaking import in_thread
from ..logs import redacted
from .incoming import BoundedReader
from .info import describe, offered_saved_voices

WIDTH, CHANNELS = 2, 1  # 16-bit mono
CHUNK_BYTES = 4096
FAREWELL_SECONDS = 1.0  # for a client to take the last events before its connection is cut

log = logging.getLogger(__name__)


class Connection:
    """One client. It is read while it is spoken to, so that hanging up cancels the work at once."""

    def __init__(
        self,
        synthesizer: Synthesizer,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._synthesizer, self._settings = synthesizer, synthesizer.settings
        self._reader, self._writer = reader, writer
        self._events = BoundedReader(reader, int(self._settings.max_body_mb * MB))
        self._speaking: asyncio.Task[None] | None = None
        self._pieces: Pieces | None = None  # from synthesize-start to synthesize-stop
        self._owes_stopped = False

    async def run(self, *, admitted: bool) -> None:
        failure: BaseException | None = None
        try:
            if not admitted:
                raise Busy(f"This port has its {self._settings.max_connections} connections. Try again soon.")
            while True:
                await self._handle(await self._next_event())
        except (ConnectionError, TimeoutError, EOFError):
            pass  # the client has gone
        except asyncio.CancelledError:
            failure = Unavailable("The server is stopping.")
        except Exception as error:
            failure = error
        await self._hang_up(failure)

    async def _next_event(self) -> Event:
        """A client may be silent for as long as it is waiting for audio, and otherwise for stall_seconds."""
        reading = asyncio.create_task(self._events.event())
        try:
            while not reading.done():
                speaking = self._speaking
                patience = None if speaking and not self._pieces else self._settings.stall_seconds
                tasks: list[asyncio.Task[Any]] = [reading, speaking] if speaking else [reading]
                done, _ = await asyncio.wait(tasks, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
                if not done:
                    raise BadInput(f"Nothing came for {patience:g} seconds (the stall_seconds setting).")
                if speaking in done:
                    await self._finish_speaking()
            return reading.result()
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    async def _handle(self, event: Event) -> None:
        """Other events are dropped, as the protocol asks."""
        if Describe.is_type(event.type):
            await self._send(await asyncio.to_thread(describe, self._synthesizer))
        elif Ping.is_type(event.type):
            await self._send(Pong(_string(event.data, "text") or None))
        elif SynthesizeStart.is_type(event.type):
            if self._pieces:
                raise BadInput("synthesize-start came twice with no synthesize-stop between.")
            await self._finish_speaking()
            self._pieces, self._owes_stopped = Pieces(self._settings.max_text), True
            self._speaking = asyncio.create_task(self._speak_pieces(self._pieces, event))
        elif SynthesizeChunk.is_type(event.type) and self._pieces:
            self._pieces.add(_string(event.data, "text"))
        elif SynthesizeStop.is_type(event.type) and self._pieces:
            self._pieces.end()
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
        except (ConnectionError, TimeoutError):
            raise
        except Exception as error:
            await self._send(_error(error))
        finally:
            pieces.end(abandoned=True)
        self._owes_stopped = False
        await self._send(SynthesizeStopped())

    async def _speak(self, request: Request) -> None:
        """One audio-start, so one sample rate: Home Assistant makes its WAV header from the first."""
        request = replace(request, saved_voices=offered_saved_voices(self._settings))
        with Caller() as caller:
            stream = await in_thread(lambda: caller.owning(self._synthesizer.open(request, caller.left)))
            await self._send(AudioStart(stream.sample_rate, WIDTH, CHANNELS))
            while chunk := await in_thread(lambda: next(stream, None)):
                audio = pcm16(chunk.samples)
                for at in range(0, len(audio), CHUNK_BYTES):
                    await self._send(
                        AudioChunk(stream.sample_rate, WIDTH, CHANNELS, audio[at : at + CHUNK_BYTES])
                    )
            await self._send(AudioStop())
            for warning in stream.warnings:  # the protocol has no place for them
                log.warning("Wyoming: %s", redacted(warning))

    async def _send(self, message: Eventable) -> None:
        async with asyncio.timeout(self._settings.stall_seconds):
            await async_write_event(message.event(), self._writer)

    async def _hang_up(self, failure: BaseException | None) -> None:
        try:
            if self._speaking:
                self._speaking.cancel()
                await asyncio.gather(self._speaking, return_exceptions=True)
            if failure:
                with suppress(OSError):
                    async with asyncio.timeout(FAREWELL_SECONDS):
                        await self._say_farewell(failure)
        finally:
            self._writer.transport.abort()

    async def _say_farewell(self, failure: BaseException) -> None:
        await self._send(_error(failure))
        if self._owes_stopped:
            await self._send(SynthesizeStopped())
        self._writer.write_eof()
        while await self._reader.read(2**16):  # closing on unread bytes would reset, and lose the error
            pass


def _request(text: str | Pieces, event: Event) -> Request:
    voice = event.data.get("voice") or {}
    if not isinstance(voice, dict):
        raise BadInput("voice must be an object with a name or a language.", field="voice")
    name, language = _string(voice, "name") or _string(voice, "speaker"), _string(voice, "language")
    return Request(text, name or None, language or "auto", streamed=True, prefer_live=True)


def _string(data: dict[str, Any], field: str) -> str:
    value = "" if data.get(field) is None else data[field]
    if not isinstance(value, str):
        raise BadInput(f"{field} must be a string.", field=field)
    check_unicode(value, field)
    return value


def _error(failure: BaseException) -> Error:
    if isinstance(failure, SpeechError):
        return Error(str(failure), failure.code)
    log.error("A Wyoming request failed.", exc_info=failure)
    return Error("Synthesis failed. The server's log has the cause.", SpeechError.code)
