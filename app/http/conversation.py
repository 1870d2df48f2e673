"""A live conversation over a WebSocket: text in as it is written, and events out, a turn at a time."""

import asyncio
import itertools
import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from ...runtime.audio.encode import output_rate
from ...runtime.errors import BadInput, Busy, SpeechError, near_matches
from ...runtime.threads import in_thread, iterate
from ...runtime.validation import check_unicode
from ..keys import KEY_PROTOCOL
from ..service import Pieces, refused
from .errors import to_json
from .speaking import service_of
from .tts import Event, ReplyOptions, error_event, events

PATH = "/api/tts/ws"
COMMANDS = {"text": str, "flush": bool, "cancel": bool}
KNOWN_FIELDS = (*COMMANDS, *ReplyOptions.model_fields)
VOICE_FIELDS = {"speaker", "voice"}  # two names for one option
POLICY_VIOLATION = 1008  # a close code

router = APIRouter()


@router.websocket(PATH)
async def converse(socket: WebSocket) -> None:
    await socket.accept(KEY_PROTOCOL if KEY_PROTOCOL in socket.scope["subprotocols"] else None)
    await Conversation(socket).run()


@router.get(PATH, include_in_schema=False)
async def not_upgraded() -> None:
    raise BadInput("not_upgraded")


@dataclass
class Turn:
    """One request: the text up to a flush."""

    number: int
    options: ReplyOptions
    text: Pieces


class Conversation:
    """The client is read while it is spoken to, so that a cancel or a hang-up stops the work at once."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket, self._service = socket, service_of(socket)
        self._settings, self._recordings = self._service.settings, socket.app.state.recordings
        self._options: ReplyOptions | None = None  # until the first message
        self._numbers = itertools.count()
        self._writing: Turn | None = None  # takes the text, until a flush
        self._turns: deque[Turn] = deque()  # the first is being spoken
        self._speaking: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()

    async def run(self) -> None:
        try:
            while True:
                try:
                    await self._handle(await self._next_message())
                except SpeechError as error:
                    await self._send(error_event(error))
                    if not self._options:  # else its text would be spoken, but not as it asked
                        return await self._socket.close(POLICY_VIOLATION, refused(error).code)
        except (WebSocketDisconnect, RuntimeError):  # the second, for any use of a socket that has gone
            pass
        finally:
            self._cancel()

    async def _next_message(self) -> dict[str, Any]:
        """Between turns a client may be silent. Within one it holds a place in the queue."""
        await asyncio.sleep(0)  # messages that came in a burst must not keep other clients waiting
        timeout = self._settings.stall_seconds if self._writing or not self._options else None
        try:
            async with asyncio.timeout(timeout):
                frame = await self._socket.receive()
        except TimeoutError:
            if self._writing:
                return {"flush": True}
            raise BadInput("silent_client", seconds=timeout) from None
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return _parse(frame.get("text") or frame.get("bytes") or "")

    async def _handle(self, message: dict[str, Any]) -> None:
        """A message is refused whole, or taken in this order."""
        changes = {name: value for name, value in message.items() if name not in COMMANDS}
        if self._options and changes and not message.keys() & KNOWN_FIELDS:
            name = next(iter(changes))
            raise BadInput("unknown_field", name=name[:40], **near_matches(name, KNOWN_FIELDS))
        if changes or not self._options:
            self._options = await in_thread(lambda: self._changed_options(changes))
        if message.get("cancel"):
            self._cancel()
            if self._speaking:
                await asyncio.wait([self._speaking])
            await self._send({"type": "cancelled"})
        if message.get("text") or message.get("flush"):
            turn = self._writing = self._writing or await self._begin_turn(self._options)
            turn.text.add(message.get("text") or "", last=bool(message.get("flush")))
            self._writing = None if message.get("flush") else turn

    def _changed_options(self, changes: dict[str, Any]) -> ReplyOptions:
        replaced = VOICE_FIELDS if changes.keys() & VOICE_FIELDS else set()
        earlier = (
            self._options.model_dump(include=set(ReplyOptions.model_fields) - replaced)
            if self._options
            else {}
        )
        options = ReplyOptions.model_validate(earlier | changes)
        name = options.request("", streamed=True).voice
        output_rate(options.format, 16_000, options.sample_rate)
        if isinstance(name, str) and not self._service.installer.busy:
            self._service.synthesizer.can_instruct(name)  # refuses an unknown voice
        return options

    async def _begin_turn(self, options: ReplyOptions) -> Turn:
        turn = Turn(next(self._numbers), options, Pieces(self._settings.max_text))
        if len(self._turns) >= self._settings.queue_size:
            await self._send(error_event(refused(Busy("too_many_turns", count=len(self._turns)))), turn)
            return turn  # it takes its text, and is never spoken
        self._turns.append(turn)
        if len(self._turns) == 1:
            self._speaking = asyncio.create_task(self._speak_turns())
        return turn

    def _cancel(self) -> None:
        if self._speaking:
            self._speaking.cancel()
        self._turns.clear()
        self._writing = None

    async def _speak_turns(self) -> None:
        while self._turns:
            turn = self._turns[0]
            try:
                async with self._service.speak(turn.options.request(turn.text, streamed=True)) as stream:
                    async for event in iterate(events(turn.options, stream, self._recordings)):
                        await self._send(event, turn)
            except Exception as error:
                await self._send(error_event(refused(error)), turn)
            self._turns.popleft()

    async def _send(self, event: Event, turn: Turn | None = None) -> None:
        async with self._sending:
            with suppress(WebSocketDisconnect, RuntimeError):  # it has gone, as `run` will hear
                await self._socket.send_text(
                    to_json(event | {"turn": turn.number} if turn else event).decode()
                )


def _parse(frame: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(frame)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise BadInput("not_an_object")
    for name, kind in COMMANDS.items():
        if not isinstance(message.get(name), kind | None):
            raise BadInput("not_a_string" if kind is str else "not_a_boolean", name=name, field=name)
    check_unicode(message.get("text") or "", "text")
    return message
