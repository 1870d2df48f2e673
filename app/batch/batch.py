"""A batch from its plan to its manifest. It needs no terminal, and other threads may watch or cancel it."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.audio.captions import CAPTION_FORMATS
from ...runtime.audio.encode import output_rate
from ...runtime.errors import BadInput, DiskFull, SpeechError
from ...runtime.messages import Message
from ...runtime.system.files import naming_full_disk
from . import manifest
from .folder import OutputFolder
from .item import Item
from .job import Job, check_defaults
from .join import Part, join_book, join_track
from .names import safe_stem
from .options import M4B, BatchOptions
from .plan import Entry, Plan, Result
from .progress import Progress
from .sources import read_items
from .tags import read_about, tags_of

JOINED_RATE = 24_000  # the rows of one file need one rate, whichever voices speak them


class Batch:
    """Making one reads and checks the input. That needs no model, and writes nothing to the output folder."""

    def __init__(
        self,
        options: BatchOptions,
        progress: Progress | None = None,
        screen: Callable[[Iterable[Item]], Iterable[Item]] = iter,
    ) -> None:
        """The items pass through `screen` as they are read, so that it may refuse a file early."""
        self.options, self.progress = options, progress or Progress()
        self._cancelled = threading.Event()
        self._job: Job | None = None
        with _naming_storage_faults(options.output):
            items = read_items(options.file, self.progress.say, kind=options.kind, encoding=options.encoding)
            self._plan = Plan(screen(items), self._stem_of_input(), subfolders=options.subfolders)
        try:
            self._plan.choose(options.chooser(self._plan.count))
            self.about = read_about(options, self.progress.say)
            self.joined = self._joined_file()  # the one file that all rows go into, if they do
        except BaseException:
            self.close()
            raise

    def rows(self) -> Iterator[tuple[Entry, Result]]:
        """Every row or chapter, and what has become of it so far."""
        return self._plan.results()

    def run(self, synthesizer: Synthesizer) -> Counter[str]:
        """Speak what is not done yet. Counts the rows "made", "kept" and "failed"."""
        options = self.options
        # A long job must neither hold up other requests nor push announcements out of the cache.
        defaults = replace(options.defaults, background=True, fresh=True)
        check_defaults(synthesizer, defaults)
        manifest.check_room(options.output, options.file)
        rate = options.sample_rate
        if self.joined:
            rate = output_rate(options.codec, JOINED_RATE, rate)
        with _naming_storage_faults(options.output), closing(self._folder()) as folder:
            if self.joined:
                folder.check_free(self.joined.name, options.captions)
            # A ledger of format 1 kept no voices, so they are looked for where its manifest had them.
            earlier = manifest.finished(options.output) if folder.is_old and not folder.voices else ()
            models = tuple({voice.partition("/")[0] for _, voice in earlier})
            defaults = replace(defaults, chosen=folder.voices, prefer_models=models)
            with self._keeping_manifest():
                self._job = job = Job(
                    synthesizer,
                    self._plan,
                    folder,
                    defaults,
                    rate,
                    self._tags,
                    self.progress,
                    self._cancelled,
                )
                job.run()
                if self.joined and rate:
                    self._join(self.joined, folder, rate, job)
            if options.chapters is None and (leftovers := folder.tidy()):
                self.progress.say(
                    f"{leftovers:,} file(s) from earlier runs match no row now. They were left in place."
                )
        return job.tally

    def cancel(self) -> None:
        """Have `run` raise `Cancelled`. Finished rows are kept for a later batch."""
        self._cancelled.set()
        if self._job:
            self._job.drop_queued()

    def close(self) -> None:
        self._plan.close()

    def _folder(self) -> OutputFolder:
        options, say = self.options, self.progress.say
        format, captions = options.format, options.captions
        if self.joined:
            format, captions = "aac" if format == M4B else "wav", ()
        listed = (name for name, _ in manifest.finished(options.output))
        return OutputFolder(
            options.output, options.file.name, format, captions, say, bool(self.joined), listed
        )

    def _tags(self, entry: Entry) -> dict[str, str]:
        if self.joined or entry.item.title is None:
            return {}
        return tags_of(self.about, entry.item.heading(entry.number), f"{entry.number}/{self._plan.count}")

    def _joined_file(self) -> Path | None:
        options = self.options
        timed = next(self.rows())[0].item.span is not None
        if timed and options.format == M4B:
            raise BadInput(
                Message(
                    "Subtitles make a voice-over, not a book. Choose another format.", "subtitles_no_book"
                ),
                field="format",
            )
        if not timed and options.format != M4B:
            return None
        stem = safe_stem(options.file.stem + (f"-{options.chapters}" if options.chapters else ""))
        path = options.output / f"{stem}.{options.format}"
        for each in (path, *(path.with_suffix(f".{kind}") for kind in options.captions)):
            if each.exists() and each.samefile(options.file):
                raise BadInput(f"{each.name} would overwrite the input. Choose another folder.")
        return path

    def _join(self, target: Path, folder: OutputFolder, rate: int, job: Job) -> None:
        done = {entry.number: (entry, result) for entry, result in self.rows() if result.status == "done"}
        parts = [
            Part(number, entry.item, *folder.find(result.file)) for number, (entry, result) in done.items()
        ]
        if not parts or (job.tally["failed"] and self.options.format == M4B):
            self.progress.say(f"{target} was not made. Mend what failed, or leave it out with --chapters.")
            return

        def placed(part: Part, seconds: float, warning: str) -> None:
            job.check_cancelled()
            entry, result = done[part.number]
            if warning:
                self.progress.report(entry.item.place, warning, entry.number)
            done[part.number] = entry, result._replace(seconds=seconds, message=f"{result.message} {warning}")

        with folder.joining(target.name) as file:
            if self.options.format == M4B:
                cues = join_book(file, parts, tags_of(self.about, self.about.title), self.about.cover)
            else:
                cues = join_track(file, parts, self.options.format, rate, placed)
        folder.write_captions(target.name, cues, self.options.captions)
        for entry, result in done.values():
            self._plan.conclude(entry, result._replace(file=target.name))
        self.progress.say(f"Wrote {target}")

    def _stem_of_input(self) -> str:
        """The name that no row may take, if the input lies where an output could."""
        file, folder = self.options.file.resolve(), self.options.output.resolve()
        if file.is_relative_to(folder) and file.suffix.lower()[1:] in (self.options.format, *CAPTION_FORMATS):
            return file.relative_to(folder).with_suffix("").as_posix()
        return ""

    @contextmanager
    def _keeping_manifest(self) -> Iterator[None]:
        """Written first too, so that a killed run never leaves an earlier run's account."""
        manifest.write_manifest(self.options.output, self.rows())
        try:
            yield
        except BaseException:
            with suppress(SpeechError, OSError, sqlite3.Error):
                manifest.write_manifest(self.options.output, self.rows())
            raise
        manifest.write_manifest(self.options.output, self.rows())


@contextmanager
def _naming_storage_faults(folder: Path) -> Iterator[None]:
    try:
        with naming_full_disk(folder):
            yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise DiskFull(
                f"The disk of {folder}, or of temporary files, is full. Free some space and try again."
            ) from error
        raise SpeechError(f"Cannot keep the job's records in {folder}: {error}.") from error
