"""prerender: phrases into the cache, so that a server says them at once."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.errors import BadInput, SpeechError, TooLarge
from ...runtime.messages import Message
from ...runtime.request import Request
from ...runtime.scheduling.cache import MAX_PHRASE, PhraseCache, is_short, key_of
from ...runtime.settings import Settings
from ...runtime.system.machine import MB
from ..batch.options import InputOptions
from ..batch.rows import check_defaults, stops_everything, warner
from ..readers.item import Item
from ..readers.sources import read_source
from ..terminal import progress, say
from .flags import add_flags, from_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a phrase on each line, or a table as for batch"
    )
    add_flags(parser, InputOptions)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not settings.cache_disk_mb:
        raise BadInput("no_disk_cache")
    options = from_flags(args, InputOptions)
    items = list(read_source(args.file, say, encoding=args.encoding, lists_only=True).items)
    with Synthesizer(settings) as synthesizer:
        check_defaults(synthesizer, options)
        rendered = list(_render_all(synthesizer, items, Request.of(options, background=True)))
    # Look on the disk as a server would: later phrases may have pushed earlier ones out.
    disk = PhraseCache(settings.data / "cache", 0, settings.cache_disk_mb * MB)
    ready = sum(all(disk.get(key) for key in keys) for keys in rendered)
    if ready < len(rendered):
        say(Message("not_cached", count=len(rendered) - ready, cache_disk_mb=settings.cache_disk_mb))
    say(Message("prerendered", ready=ready, count=len(items), data=settings.data))
    return 0 if ready == len(items) else 1


def _render_all(synthesizer: Synthesizer, items: list[Item], defaults: Request) -> Iterator[set[str]]:
    """The cache keys of each phrase that could be rendered."""
    report, warn = progress(), warner(say)
    for number, item in enumerate(items, 1):
        try:
            keys, warnings = _render(synthesizer, item.request(defaults))
        except SpeechError as error:
            if stops_everything(error):
                raise
            say(Message("row_error", place=item.place, message=error))
        else:
            for warning in warnings:
                warn(item, warning, number)
            yield keys
        report(Message("rows", done=number, count=len(items)), number, len(items))


def _render(synthesizer: Synthesizer, request: Request) -> tuple[set[str], list[Message]]:
    """Whole and streamed, since some engines make different audio for each."""
    keys: set[str] = set()
    for streamed in (False, True):
        with synthesizer.open(request.but(streamed=streamed)) as stream:
            for utterance in stream.utterances:
                if not is_short(utterance):
                    raise TooLarge("too_long_to_cache", count=len(utterance.segment.text), most=MAX_PHRASE)
            keys.update(key_of(utterance) for utterance in stream.utterances if utterance.segment.runs)
            stream.collect()
    return keys, stream.notes
