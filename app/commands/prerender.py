"""prerender: phrases into the cache, so that a server says them at once."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.errors import BadInput, SpeechError, TooLarge
from ...runtime.request import Request
from ...runtime.scheduling.cache import MAX_PHRASE, PhraseCache, is_short, key_of
from ...runtime.settings import Settings
from ...runtime.system.machine import MB
from ..batch.item import Item
from ..batch.job import check_defaults, stops_everything
from ..batch.plan import weight_of
from ..batch.progress import ProgressBar, say
from ..batch.sources import read_items
from .speech_flags import add_speech_flags, request_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a phrase on each line, or a table as for batch"
    )
    add_speech_flags(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not settings.cache_disk_mb:
        raise BadInput("The cache_disk_mb setting is 0, so there is no cache on disk to fill.")
    defaults = request_from(args)
    items = list(read_items(args.file, say, encoding=args.encoding, books=False))
    with Synthesizer(settings) as synthesizer:
        check_defaults(synthesizer, defaults)
        rendered = list(_render_all(synthesizer, items, defaults))
    # Look on the disk as a server would: later phrases may have pushed earlier ones out.
    disk = PhraseCache(settings.data / "cache", 0, settings.cache_disk_mb * MB)
    ready = sum(all(disk.get(key) for key in keys) for keys in rendered)
    if ready < len(rendered):
        say(
            f"error: {len(rendered) - ready:,} phrase(s) did not stay in the cache. "
            f"Raise cache_disk_mb (now {settings.cache_disk_mb}), or check that the disk has room."
        )
    say(f"{ready:,} of {len(items):,} phrases are in the cache in {settings.data}.")
    return 0 if ready == len(items) else 1


def _render_all(synthesizer: Synthesizer, items: list[Item], defaults: Request) -> Iterator[set[str]]:
    """The cache keys of each phrase that could be rendered."""
    with closing(ProgressBar()) as progress:
        progress.start(len(items), sum(weight_of(item.text) for item in items))
        for item in items:
            try:
                keys, warnings = _render(synthesizer, item.request(defaults))
            except SpeechError as error:
                if stops_everything(error):
                    raise
                say(f"error: {item.place}: {error}")
            else:
                for warning in warnings:
                    progress.warn(item.place, warning)
                yield keys
            progress.conclude()
            progress.advance(weight_of(item.text))


def _render(synthesizer: Synthesizer, request: Request) -> tuple[set[str], list[str]]:
    """Whole and streamed, since some engines make different audio for each."""
    keys: set[str] = set()
    for streamed in (False, True):
        with synthesizer.open(replace(request, streamed=streamed)) as stream:
            for utterance in stream.utterances:
                if not is_short(utterance):
                    raise TooLarge(
                        f"A sentence is too long to be cached: {len(utterance.segment.text)} characters as "
                        f"spoken, and the limit is {MAX_PHRASE}. Split it."
                    )
            keys.update(key_of(utterance) for utterance in stream.utterances if utterance.segment.runs)
            stream.collect()
    return keys, stream.warnings
