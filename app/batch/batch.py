"""A batch from its plan to its manifest. It needs no terminal."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.audio.captions import CAPTION_FORMATS
from ...runtime.audio.encode import output_rate
from ...runtime.errors import BadInput, DiskFull, SpeechError
from ...runtime.messages import Message, Notify, Progress, silent
from ...runtime.request import Request
from ...runtime.system.files import naming_full_disk
from ...runtime.threads import check_cancelled
from ..readers.item import Item
from ..readers.sources import read_source
from . import manifest
from .casting import Casting
from .folder import OutputFolder
from .join import Part, join_book, join_in_turn, join_track
from .names import safe_stem
from .options import M4B, BatchOptions
from .plan import Plan, PlannedRow, Result
from .rows import Rows, check_defaults
from .sentences import SentenceFolder
from .tags import read_about, tags_of
from .takes import Retakes, Takes

JOINED_RATE = 24_000  # the rows of one file need one rate, whichever voices speak them


class Batch:
    """Making one reads and checks the input. That needs no model, and writes nothing to the output folder."""

    def __init__(
        self,
        file: Path,
        output: Path,
        options: BatchOptions,
        notify: Notify = silent,
        screen: Callable[[Iterable[Item]], Iterable[Item]] = iter,
        cover: Path | None = None,
    ) -> None:
        """The items pass through `screen` as they are read, so that it may refuse a file early."""
        self.file, self.output, self.options, self._notify = file, output, options, notify
        if output.exists() and not output.is_dir():
            raise BadInput("output_is_file", output=output)
        parts = options.parts()
        self.casting, self.sentences = Casting(parts), SentenceFolder(output, file.name)
        self.voices: set[str] = set()  # the ids of those that a run has met
        with _naming_storage_faults(output):
            source = read_source(file, notify, kind=options.kind, encoding=options.encoding, cast=parts)
            self.kind, self.encoding = source.kind, source.encoding
            self.about = read_about(source.details, options, cover, notify)
            items = self.casting.noting(screen(source.items))
            self._plan = Plan(items, self._stem_of_input(), subfolders=options.subfolders)
        try:
            self._plan.choose(options.chooser(file.name, self._plan.count))
            self.joined = self._joined_file()  # the one file that all rows go into, if they do
        except BaseException:
            self.close()
            raise

    def rows(self) -> Iterator[tuple[PlannedRow, Result]]:
        """Every row or chapter, and what has become of it so far."""
        return self._plan.results()

    def choose_voices(self, synthesizer: Synthesizer, defaults: Request) -> None:
        """For the speakers who were left out. Subtitles need no cast."""
        if self.kind == "script" or self.options.parts():
            self.casting.complete(synthesizer, defaults, self._notify)

    def run(
        self, synthesizer: Synthesizer, progress: Progress = silent, retake: Sequence[str] = ()
    ) -> Counter[str]:
        """Speak what is not done yet. Counts the rows "made", "kept" and "failed"."""
        options = self.options
        check_defaults(synthesizer, options, *options.parts().values())
        manifest.check_room(self.output, self.file)
        rate = options.sample_rate
        if self.joined:
            rate = output_rate(options.codec, JOINED_RATE, rate)
        with _naming_storage_faults(self.output), closing(self._folder()) as folder:
            if self.joined:
                folder.check_free(self.joined.name, options.captions)
            # A ledger of format 1 kept no voices, so they are looked for where its manifest had them.
            earlier = manifest.finished(self.output) if folder.is_old and not folder.voices else ()
            models = tuple({voice.partition("/")[0] for _, voice in earlier})
            # A long job must neither hold up other requests nor push announcements out of the cache.
            defaults = Request.of(
                options, background=True, fresh=True, chosen=folder.voices, prefer_models=models
            )
            self.choose_voices(synthesizer, defaults)
            takes = Takes(synthesizer, self.sentences, Retakes(retake))
            request_for = partial(self.casting.request, defaults=defaults)
            rows = Rows(takes, self._plan, folder, request_for, rate, self._tags, self._notify, progress)
            self.voices = rows.voices
            with self._keeping_manifest():
                rows.speak()
                if self.joined and rate:
                    pause = synthesizer.settings.paragraph_pause
                    self._join(self.joined, folder, rate, pause, bool(rows.tally["failed"]))
            if options.chapters is None and not rows.tally["failed"]:
                self.sentences.tidy(self._plan.count)
            if options.chapters is None and (leftovers := folder.tidy()):
                self._notify(Message("leftovers", leftovers=leftovers))
        takes.retakes.check()
        return rows.tally

    def files(self) -> list[Path]:
        """What a run has made: the audio, its captions and, unless the rows were joined, the manifest."""
        made = (self.output / result.file for _, result in self.rows() if result.status == "done")
        audio = [path for path in ([self.joined] if self.joined else made) if path.exists()]
        captions = [path.with_suffix(f".{kind}") for path in audio for kind in set(self.options.captions)]
        return [*audio, *captions, *([self.output / manifest.NAME] if audio and not self.joined else [])]

    def close(self) -> None:
        self._plan.close()

    def _folder(self) -> OutputFolder:
        options, say = self.options, self._notify
        format, captions = options.format, options.captions
        if self.joined:
            format, captions = "aac" if format == M4B else "wav", ()
        listed = (name for name, _ in manifest.finished(self.output))
        return OutputFolder(self.output, self.file.name, format, captions, say, bool(self.joined), listed)

    def _tags(self, entry: PlannedRow) -> dict[str, str]:
        if self.joined or entry.item.title is None:
            return {}
        return tags_of(self.about, entry.item.heading(entry.number), f"{entry.number}/{self._plan.count}")

    def _joined_file(self) -> Path | None:
        options = self.options
        if self.kind == "subtitles" and options.format == M4B:
            raise BadInput("subtitles_no_book", field="format")
        if self.kind not in ("subtitles", "script") and options.format != M4B and not options.join:
            return None
        stem = safe_stem(self.file.stem + (f"-{options.chapters}" if options.chapters else ""))
        path = self.output / f"{stem}.{options.format}"
        for each in (path, *(path.with_suffix(f".{kind}") for kind in options.captions)):
            if each.exists() and each.samefile(self.file):
                raise BadInput("overwrites_input", name=each.name)
        return path

    def _join(self, target: Path, folder: OutputFolder, rate: int, pause: float, some_failed: bool) -> None:
        done = {entry.number: (entry, result) for entry, result in self.rows() if result.status == "done"}
        parts = [
            Part(number, entry.item, *folder.find(result.file), self._words(entry))
            for number, (entry, result) in done.items()
        ]
        if not parts or (some_failed and self.kind != "subtitles" and not self.options.skip_failed):
            self._notify(Message("not_joined", target=target))
            return

        def placed(part: Part, seconds: float, warning: Message | None) -> None:
            check_cancelled()
            entry, result = done[part.number]
            if warning:
                self._notify(entry.item.remark(warning, entry.number))
            done[part.number] = (
                entry,
                result._replace(seconds=seconds, message=f"{result.message} {warning or ''}"),
            )

        with folder.joining(target.name) as file:
            if self.options.format == M4B:
                cues = join_book(file, parts, tags_of(self.about, self.about.title), self.about.cover)
            elif self.kind == "subtitles":
                cues = join_track(file, parts, self.options.format, rate, bool(self.options.parts()), placed)
            else:
                cues = join_in_turn(file, parts, self.options.format, rate, pause)
        folder.write_captions(target.name, cues, self.options.captions)
        for entry, result in done.values():
            self._plan.conclude(entry, result._replace(file=target.name))
        self._notify(Message("wrote", target=target))

    def _words(self, entry: PlannedRow) -> str:
        transcript = self.sentences.transcript(entry.number) if self.kind == "subtitles" else None
        corrections = [sentence.correction for sentence in transcript.sentences] if transcript else []
        is_reworded = any(each.text is not None for each in corrections)
        return " ".join(each.words for each in corrections) if is_reworded else entry.item.text

    def _stem_of_input(self) -> str:
        """The name that no row may take, if the input lies where an output could."""
        file, folder = self.file.resolve(), self.output.resolve()
        if file.is_relative_to(folder) and file.suffix.lower()[1:] in (self.options.format, *CAPTION_FORMATS):
            return file.relative_to(folder).with_suffix("").as_posix()
        return ""

    @contextmanager
    def _keeping_manifest(self) -> Iterator[None]:
        """Written first too, so that a killed run never leaves an earlier run's account."""
        manifest.write_manifest(self.output, self.rows())
        try:
            yield
        except BaseException:
            with suppress(SpeechError, OSError, sqlite3.Error):
                manifest.write_manifest(self.output, self.rows())
            raise
        manifest.write_manifest(self.output, self.rows())


@contextmanager
def _naming_storage_faults(folder: Path) -> Iterator[None]:
    try:
        with naming_full_disk(folder):
            yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise DiskFull("records_full", folder=folder) from error
        raise SpeechError("records_failed", folder=folder, cause=error) from error
