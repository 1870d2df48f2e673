"""What every protocol asks of the server. Waiting, cancelling, logging and errors are done here.

Cancelling the asyncio task that awaits a call is the one signal that its caller has left.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar, cast

from ..runtime.engines.family import Graphs
from ..runtime.errors import Cancelled, Damaged, NotFound, NoVoice, SpeechError, Unavailable
from ..runtime.messages import Message, message_of
from ..runtime.request import Request
from ..runtime.scheduling.async_stream import AsyncStream
from ..runtime.scheduling.stream import Stream, Summary
from ..runtime.synthesizer import Synthesizer
from ..runtime.threads import in_thread
from .failures import Stalled, explain
from .logs import redacted
from .tasks.installs import Installer, Installing
from .tasks.jobs import Jobs
from .tasks.runner import Runner, Task

T = TypeVar("T")

WAIT_SECONDS = 5.0  # for an install that may bring a request's voice
POLL_SECONDS = 0.5

log = logging.getLogger("cosyvoice_lite")


class Service:
    def __init__(self, synthesizer: Synthesizer) -> None:
        self.synthesizer, self.settings = synthesizer, synthesizer.settings
        self.runner = Runner()
        self.installer = Installer(self.settings, self.runner)
        self.jobs = Jobs(synthesizer, self.runner)

    @asynccontextmanager
    async def speak(self, request: Request) -> AsyncIterator[Stream]:
        """An open stream, which stops when the block ends. Whatever fails leaves it as a `SpeechError`."""
        stream = None
        try:
            with await self._open(request) as stream:
                try:
                    yield stream
                except SpeechError:
                    raise
                except Exception as error:
                    raise explain(error) from error
        except SpeechError as error:
            error.logged |= stream is not None
            if stream and stream.has_spoken and not isinstance(error, Cancelled):
                log.warning("A stream ended early: %s", redacted(message_of(error)))
            raise

    async def make_voice(self, kind: str, work: Callable[[Callable[[Graphs], Path]], T]) -> T:
        """A clone or a design, in its turn. `work` is given a way to find its cloning graphs."""
        # From now, for clones wait in line too.
        deadline = time.monotonic() + self.settings.clone_wait_seconds

        def graphs(wanted: Graphs) -> Path:
            return self.installer.cloning_graphs(wanted, deadline - time.monotonic())

        task = self.runner.start(Task(kind, kind), lambda: work(graphs))
        try:
            return cast(T, await asyncio.wrap_future(task.outcome))
        finally:
            task.cancel()

    @asynccontextmanager
    async def unless_stalled(self) -> AsyncIterator[None]:
        """Surrounds a wait for a client."""
        try:
            async with asyncio.timeout(self.settings.stall_seconds):
                yield
        except TimeoutError:
            raise Stalled("stalled", seconds=self.settings.stall_seconds) from None

    def close(self) -> None:
        self.jobs.close()
        self.runner.close()
        self.synthesizer.close()

    async def _open(self, request: Request) -> Stream:
        installer, models, deadline = self.installer, self.synthesizer.models, time.monotonic() + WAIT_SECONDS
        while True:
            # Read first, so that an install that ends meanwhile gets another try.
            before = await in_thread(models.usable) if installer.busy else None
            try:
                return await AsyncStream(self.synthesizer.open, request).opened()
            except Damaged:
                raise
            except (Unavailable, NoVoice, NotFound) as error:
                if before is None or (isinstance(error, NotFound) and not self._may_arrive(request)):
                    error.args = (message_of(error).then(*installer.news()),)
                    raise
            while installer.busy and await in_thread(models.usable) == before:
                if time.monotonic() > deadline:
                    raise Installing(Message("not_ready").then(*installer.news()))
                await asyncio.sleep(POLL_SECONDS)

    def _may_arrive(self, request: Request) -> bool:
        """Whether an unknown voice is more likely early than mistyped."""
        coming = [task.name for task in self.installer.tasks() if task.active]
        return str(request.voice).partition("/")[0] in coming or not self.synthesizer.voices()


def refused(error: Exception) -> SpeechError:
    """Why a request to speak failed. It gets its line in the log, unless `speak` has seen to that."""
    failure = explain(error)
    if not failure.logged:
        Summary("", failure.code, cached=False).log()
    return failure


class Pieces:
    """Text that a client is still sending. Each iteration begins at its start, and waits for more."""

    def __init__(self, most: int) -> None:
        self._most, self._text, self._ended = most, "", False
        self._changed = asyncio.Event()

    def add(self, text: str, *, last: bool = False) -> None:
        self._text += text[: self._most + 1 - len(self._text)]  # one more, to be refused as too long
        self._ended |= last
        self._changed.set()

    async def __aiter__(self) -> AsyncIterator[str]:
        taken = 0
        while (piece := self._text[taken:]) or not self._ended:
            if piece:
                taken += len(piece)
                yield piece
            else:
                self._changed.clear()
                await self._changed.wait()
