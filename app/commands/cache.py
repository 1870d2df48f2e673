"""`cache info | clear`. Both work beside a running server."""

import argparse

from ...runtime.messages import megabytes
from ...runtime.scheduling.cache import PhraseCache
from ...runtime.settings import Settings
from ...runtime.system.machine import MB


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("info", help="how many phrases are on disk, and their size (the default)")
    actions.add_parser("clear", help="forget every phrase, prerendered ones too")


def run(args: argparse.Namespace, settings: Settings) -> None:
    folder, limit = settings.data / "cache", settings.cache_disk_mb * MB
    cache = PhraseCache(folder, 0, limit)
    sizes = cache.stored()
    phrases = f"{len(sizes):,} phrase{'s' * (len(sizes) != 1)}, {megabytes(sum(sizes))}"
    if args.action == "clear":
        cache.clear()
        print(f"Cleared {phrases}, from {folder}.")
    else:
        print(f"{phrases} of at most {megabytes(limit)}, in {folder}.")
