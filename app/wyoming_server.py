"""The Wyoming protocol, which Home Assistant speaks."""

import asyncio
import importlib.metadata
import logging
import queue
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.info import Attribution, Describe, Info, TtsProgram, TtsVoice
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeStopped

from ..runtime.audio.encode import pcm16
from ..runtime.errors import BadInput, Busy, Cancelled, SpeechError, TooLarge, Unavailable
from ..runtime.machine import MB
from ..runtime.request import Request, check_unicode
from ..runtime.stream import Stream
from ..runtime.synthesizer import Synthesizer
from .wyoming_discovery import announcing

WIDTH, CHANNELS = 2, 1  # 16-bit mono
CHUNK_BYTES = 4096
FAREWELL_SECONDS = 1.0  # for a client to take the last events before its connection is cut
MAKERS = {
    "cosyvoice": Attribution("FunAudioLLM", "https://github.com/FunAudioLLM/CosyVoice"),
    "kokoro": Attribution("hexgrad", "https://huggingface.co/hexgrad/Kokoro-82M"),
    "piper": Attribution("Piper", "https://github.com/OHF-Voice/piper1-gpl"),
}

log = logging.getLogger(__name__)


@asynccontextmanager
async def serving(synthesizer: Synthesizer) -> AsyncIterator[asyncio.Server]:
    settings = synthesizer.settings
    threads = ThreadPoolExecutor(settings.max_connections, "wyoming")  # each may wait long for text
    talks: set[asyncio.Task[None]] = set()

    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(talks) >= 2 * settings.max_connections:  # too many even to be told so
            writer.transport.abort()
            return
        connection = Connection(synthesizer, threads, reader, writer)
        talk = asyncio.create_task(connection.run(admitted=len(talks) < settings.max_connections))
        talks.add(talk)
        talk.add_done_callback(talks.discard)

    try:
        limit = int(settings.max_body_mb * MB)
        server = await asyncio.start_server(connected, settings.host, settings.wyoming, limit=limit)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen for Wyoming on {settings.host}:{settings.wyoming}: {error.strerror}. "
            "Choose another port with --wyoming."
        ) from error
    try:
        async with announcing(settings):
            yield server
    finally:
        server.close()
        for talk in talks:
            talk.cancel()
        await asyncio.gather(*talks, return_exceptions=True)
        threads.shutdown(wait=False)


def describe(synthesizer: Synthesizer) -> Info:
    voices = [
        TtsVoice(
            name=voice.id,
            description=voice.id + ("" if synthesizer.runs_live(voice) else " (slow)"),
            attribution=MAKERS[voice.model.engine],
            installed=True,
            version=None,
            languages=[*voice.languages, *(["zh-HK"] if "yue" in voice.languages else [])],
        )
        for voice in sorted(synthesizer.voices(), key=lambda voice: not synthesizer.runs_live(voice))
    ]
    program = TtsProgram(
        name="cosyvoice-lite",
        description="Text to speech for machines with no GPU",
        attribution=Attribution("CosyVoice Lite", ""),
        installed=True,
        version=importlib.metadata.version("cosyvoice-lite"),
        voices=voices,
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program])


class Pieces:
    """Streamed text, on its way from the event loop to the thread that reads it."""

    def __init__(self, most: int) -> None:
        self._queue: queue.SimpleQueue[str | Cancelled | None] = queue.SimpleQueue()
        self._room = most

    def add(self, text: str) -> None:
        if text and self._room >= 0:  # the Synthesizer refuses the piece that goes past the limit
            self._room -= len(text)
            self._queue.put(text)

    def end(self, error: Cancelled | None = None) -> None:
        self._queue.put(error)

    def __iter__(self) -> Iterator[str]:
        while isinstance(piece := self._queue.get(), str):
            yield piece
        if piece:
            raise piece


class BoundedReader:
    """What `async_read_event` needs of a reader. Alone, it would wait for any length that a header claims."""

    def __init__(self, reader: asyncio.StreamReader, most: int) -> None:
        self._reader, self._most = reader, most
        self._too_large = f"An event may have at most {most:,} bytes. Send less, or raise max_body_mb."

    async def readline(self) -> bytes:
        try:
            return await self._reader.readuntil()
        except asyncio.LimitOverrunError:
            raise TooLarge(self._too_large) from None

    async def readexactly(self, count: int) -> bytes:
        if count > self._most:
            raise TooLarge(self._too_large)
        return await self._reader.readexactly(count)

    async def event(self) -> Event:
        with suppress(AttributeError, KeyError, TypeError, RecursionError):
            event = await async_read_event(cast(asyncio.StreamReader, self))
            if event and isinstance(event.data, dict):
                return event
        raise BadInput("That is not a Wyoming event: expected a line of JSON with a type.")


class Connection:
    """One client. It is read while it is spoken to, so that hanging up cancels the work at once."""

    def __init__(
        self,
        synthesizer: Synthesizer,
        threads: Executor,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._synthesizer, self._settings, self._threads = synthesizer, synthesizer.settings, threads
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
        elif (
            Synthesize.is_type(event.type) and not self._pieces
        ):  # in a stream it repeats the text, for old servers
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
            pieces.end(Cancelled("The client has gone."))
        self._owes_stopped = False
        await self._send(SynthesizeStopped())

    async def _speak(self, request: Request) -> None:
        """One audio-start, so one sample rate: Home Assistant makes its WAV header from the first."""
        opening = self._threads.submit(self._synthesizer.open, request)
        try:
            stream = await asyncio.wrap_future(opening)
            await self._send(AudioStart(stream.sample_rate, WIDTH, CHANNELS))
            while chunk := await asyncio.wrap_future(self._threads.submit(next, stream, None)):
                audio = pcm16(chunk.samples)
                for at in range(0, len(audio), CHUNK_BYTES):
                    await self._send(
                        AudioChunk(stream.sample_rate, WIDTH, CHANNELS, audio[at : at + CHUNK_BYTES])
                    )
            await self._send(AudioStop())
            for warning in stream.warnings:  # the protocol has no place for them
                log.warning("Wyoming: %r", warning)
        finally:
            opening.add_done_callback(_close_stream)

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


def _close_stream(opening: Future[Stream]) -> None:
    if not opening.cancelled() and not opening.exception():
        opening.result().close()
