"""A scheduler that has a Dask cluster speak the sentences.

Text is read and voices are chosen here, and samples come back over the network. So the workers need only the
models, and the job's lexicon, saved voices, settings and output stay on this machine.
"""

import functools
import hashlib
import importlib.metadata
import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

from ... import runtime
from ...runtime.engines import Report, Utterance
from ...runtime.errors import Cancelled, SpeechError, Unavailable, import_extra
from ...runtime.messages import Message, Notify
from ...runtime.model import Model
from ...runtime.models import ModelFolder
from ...runtime.scheduling.cache import Phrase, PhraseCache, key_of
from ...runtime.scheduling.lane import LaneTask
from ...runtime.scheduling.scheduler import Scheduler
from ...runtime.settings import Settings, load_settings
from ...runtime.speech import Samples
from ...runtime.voices.voice import presets

TIMEOUT_SECONDS = 10.0  # before asking whether any worker is left
SENTENCES_A_THREAD = 3  # queued, so that no worker waits for the network
NO_CACHE = PhraseCache(Path(), 0, 0)


class ClusterScheduler(Scheduler):
    def __init__(self, address: str, settings: Settings, notify: Notify) -> None:
        super().__init__(settings, NO_CACHE, check=lambda model: None)  # it loads none
        self._dask = import_extra("distributed", "cluster", "--cluster")
        self._address, self._notify = address, notify
        self._futures: dict[LaneTask, Any] = {}
        try:
            self._client = self._dask.Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Unavailable("cluster_unreachable", address=address, cause=error) from error
        self.lookahead = max(self.lookahead, SENTENCES_A_THREAD * sum(self._client.nthreads().values()))
        self.settings = settings.but(queue_size=self.lookahead + 1)

    def submit(self, utterance: Utterance, background: bool, *, fresh: bool) -> LaneTask:
        if not utterance.segment.runs:  # a pause needs no model
            return super().submit(utterance, background, fresh=fresh)
        task = LaneTask(key_of(utterance), background, keep=False)
        if self._client.status != "running":
            raise self._lost()
        self._futures[task] = self._client.submit(speak, _packed(utterance), _release(), pure=False)
        return task

    def read(self, task: LaneTask, index: int, gave_up: Callable[[], bool]) -> Samples | None:
        if not task.done:
            phrase = self._wait_for(self._futures[task], gave_up)
            del self._futures[task]
            task.report = Report(list(phrase.warnings), list(phrase.words))
            task.pieces, task.done = [phrase.samples], True
        return task.pieces[index] if index < len(task.pieces) else None

    def leave(self, background: bool, tasks: list[LaneTask]) -> None:
        for task in tasks:
            self._futures.pop(task, None)  # Dask drops work that nobody holds
        super().leave(background, [])

    def close(self) -> None:
        self._futures.clear()
        # A client that is closed while it tries to reconnect logs a traceback, which would bury our message.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._client.close()
        super().close()

    def _wait_for(self, future: Any, gave_up: Callable[[], bool]) -> Phrase:
        """If a worker dies, Dask gives its sentences to the others."""
        while not gave_up():
            try:
                phrase: Phrase = future.result(TIMEOUT_SECONDS)
            except TimeoutError:
                self._note_if_deserted()
            except SpeechError:
                raise
            except self._dask.KilledWorker as error:
                raise SpeechError("workers_died") from error
            except (CancelledError, OSError) as error:
                raise self._lost() from error
            except Exception as error:
                raise Unavailable("cluster_failed", name=type(error).__name__, cause=error) from error
            else:
                return phrase
        raise Cancelled("cancelled")

    def _note_if_deserted(self) -> None:
        if self._client.status != "running":
            raise self._lost()
        if not self._client.nthreads():
            self._notify(Message("cluster_deserted", address=self._address))

    def _lost(self) -> Unavailable:
        return Unavailable("cluster_lost", address=self._address)


def _packed(utterance: Utterance) -> Utterance:
    """A worker reads a preset from its own copy of the model; a saved voice has to travel."""
    voice = utterance.voice
    arrays = {} if voice.kind == "preset" else voice.arrays()
    model = replace(voice.model, folder=voice.model.folder.absolute())
    return replace(utterance, voice=replace(voice, model=model, arrays=functools.partial(dict, arrays)))


class Worker:
    """What a Dask worker's threads share: one scheduler, under the worker's own settings."""

    _lock = threading.Lock()
    _instance: "Worker | None" = None

    def __init__(self) -> None:
        self.scheduler = Scheduler(load_settings(), NO_CACHE, self._check)
        self._folders: dict[Path, ModelFolder] = {}

    @classmethod
    def get(cls) -> "Worker":
        with cls._lock:
            cls._instance = cls._instance or cls()
            return cls._instance

    def own_copy(self, wanted: Model) -> Model:
        """The very same model, from this worker's models folder or from the path that the job has it at."""
        home = self.scheduler.settings.models
        for path in (home, wanted.folder.parent):
            for model in self._folders.setdefault(path, ModelFolder(path)).usable():
                if model.revision == wanted.revision:
                    return model
        raise Unavailable("worker_lacks_model", name=wanted.name, folder=wanted.folder, home=home)

    def _check(self, model: Model) -> None:
        self._folders[model.folder.parent].check(model)


def speak(utterance: Utterance, release: str) -> Phrase:
    """Runs on a worker."""
    if release != _release():
        raise Unavailable("worker_release", found=_release(), release=release)
    worker = Worker.get()
    model = worker.own_copy(utterance.voice.model)
    voice = replace(utterance.voice, model=model)
    if voice.kind == "preset":
        voice = next(each for each in presets(model) if each.name == voice.name)
    task = worker.scheduler.submit(replace(utterance, voice=voice), True, fresh=True)
    index = 0
    while worker.scheduler.read(task, index, lambda: False) is not None:
        index += 1
    return task.phrase()


@functools.cache
def _release() -> str:
    """With a digest of the code that speaks, since two checkouts may have one version."""
    files = sorted(Path(runtime.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256("".join(path.read_text("utf-8") for path in files).encode())
    return f"{importlib.metadata.version('cosyvoice-lite')}+{digest.hexdigest()[:8]}"
