"""A live conversation over a WebSocket: text in as it is written, and events out, a turn at a time."""

import asyncio
import itertools
import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from ...runtime.audio.encode import output_rate
from ...runtime.errors import BadInput, Busy, SpeechError, near_matches
from ...runtime.request import check_unicode
from ...runtime.synthesizer import Synthesizer
from ..callers import Caller, Pieces
from ..logs import log_refusal
from .bodies import invalid
from .errors import explain, to_json
from .guard import KEY_PROTOCOL
from .speaking import in_thread, open_for
from .tts import Event, Options, error_event, send_events

PATH = "/api/tts/ws"
COMMANDS = {"text": str, "flush": bool, "cancel": bool}
KNOWN_FIELDS = (*COMMANDS, *Options.model_fields)
VOICE_FIELDS = {"speaker", "voice"}  # two names for one option
POLICY_VIOLATION = 1008  # a close code

router = APIRouter()


@router.websocket(PATH)
async def converse(socket: WebSocket) -> None:
    await socket.accept(KEY_PROTOCOL if KEY_PROTOCOL in socket.scope["subprotocols"] else None)
    await Conversation(socket).run()


@router.get(PATH, include_in_schema=False)
async def not_upgraded() -> None:
    raise BadInput("This is a WebSocket. A reverse proxy must pass on the Upgrade and Connection headers.")


@dataclass
class Turn:
    """One request: the text up to a flush."""

    number: int
    options: Options
    text: Pieces
    caller: Caller = field(default_factory=Caller)

    def abandon(self) -> None:
        self.caller.leave()
        self.text.end(abandoned=True)


class Conversation:
    """The client is read while it is spoken to, so that a cancel or a hang-up stops the work at once."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket, self._state = socket, socket.app.state
        self._synthesizer: Synthesizer = self._state.synthesizer
        self._settings = self._synthesizer.settings
        self._options: Options | None = None  # until the first message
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
                        log_refusal(error)
                        return await self._socket.close(POLICY_VIOLATION, error.code)
        except WebSocketDisconnect:
            pass
        finally:
            self._cancel()

    async def _next_message(self) -> dict[str, Any]:
        """Between turns a client may be silent. Within one it holds a place in the queue."""
        await asyncio.sleep(0)  # messages that came in a burst must not keep other clients waiting
        patience = self._settings.stall_seconds if self._writing or not self._options else None
        try:
            async with asyncio.timeout(patience):
                frame = await self._socket.receive()
        except TimeoutError:
            if self._writing:
                return {"flush": True}
            raise BadInput(f"Nothing came for {patience:g} seconds (the stall_seconds setting).") from None
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return _parse(frame.get("text") or frame.get("bytes") or "")

    async def _handle(self, message: dict[str, Any]) -> None:
        """A message is refused whole, or taken in this order."""
        changes = {name: value for name, value in message.items() if name not in COMMANDS}
        if self._options and changes and not message.keys() & KNOWN_FIELDS:
            name = next(iter(changes))
            raise BadInput(f"The field {name[:40]!r} means nothing here.{near_matches(name, KNOWN_FIELDS)}")
        if changes or not self._options:
            self._options = await in_thread(lambda: self._changed_options(changes))
        if message.get("cancel"):
            self._cancel()
            await self._send({"type": "cancelled"})
        if message.get("text") or message.get("flush"):
            turn = self._writing = self._writing or await self._begin_turn(self._options)
            turn.text.add(message.get("text") or "")
            if message.get("flush"):
                turn.text.end()
                self._writing = None

    def _changed_options(self, changes: dict[str, Any]) -> Options:
        replaced = VOICE_FIELDS if changes.keys() & VOICE_FIELDS else set()
        earlier = (
            self._options.model_dump(include=set(Options.model_fields) - replaced) if self._options else {}
        )
        try:
            options = Options.model_validate(earlier | changes)
        except ValidationError as error:
            problem = error.errors()[0]
            raise invalid({**problem, "loc": ("body", *problem["loc"])}) from None
        name = options.request("", streamed=True).voice
        output_rate(options.format_name, 16_000, options.sample_rate)
        if isinstance(name, str) and not self._state.installer.busy:
            self._synthesizer.can_instruct(name)  # refuses an unknown voice
        return options

    async def _begin_turn(self, options: Options) -> Turn:
        turn = Turn(next(self._numbers), options, Pieces(self._settings.max_text))
        if len(self._turns) >= self._settings.queue_size:
            busy = Busy(f"{len(self._turns)} turns are waiting already (the queue_size setting).")
            log_refusal(busy)
            await self._send(error_event(busy), turn)
            return turn  # it takes its text, and is never spoken
        self._turns.append(turn)
        if len(self._turns) == 1:
            self._speaking = asyncio.create_task(self._speak_turns())
        return turn

    def _cancel(self) -> None:
        if self._speaking:
            self._speaking.cancel()
        while self._turns:
            self._turns.pop().abandon()
        self._writing = None

    async def _speak_turns(self) -> None:
        while self._turns:
            turn = self._turns[0]
            try:
                await self._speak(turn)
            except Exception as error:
                await self._send(error_event(explain(error)), turn)
            self._turns.popleft().abandon()  # after a failure, a thread may still be waiting for its text

    async def _speak(self, turn: Turn) -> None:
        loop = asyncio.get_running_loop()

        def send(event: Event) -> None:
            asyncio.run_coroutine_threadsafe(self._send(event, turn), loop).result()

        def speak() -> None:
            with open_for(turn.caller, self._state, turn.options.request(turn.text, streamed=True)) as stream:
                send_events(turn.options, stream, self._state.recordings, send)

        await in_thread(speak)

    async def _send(self, event: Event, turn: Turn | None = None) -> None:
        """In the order of the calls, so that nothing of a cancelled turn follows `cancelled`."""
        async with self._sending:
            if not (turn and turn.caller.left.is_set()):
                text = to_json(event | {"turn": turn.number} if turn else event).decode()
                with suppress(WebSocketDisconnect, RuntimeError):  # it has gone, as `run` will hear
                    await self._socket.send_text(text)


def _parse(frame: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(frame)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise BadInput('A message must be a JSON object, such as {"text": "Hello."}.')
    for name, kind in COMMANDS.items():
        if not isinstance(message.get(name), kind | None):
            raise BadInput(f"{name} must be {'a string' if kind is str else 'true or false'}.", field=name)
    check_unicode(message.get("text") or "", "text")
    return message
