"""List, add or remove the user's readings of words."""

import argparse

from ...runtime.settings import Settings
from ...runtime.system.privacy import make_private
from ...runtime.text import Lexicon
from ..terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    actions.add_parser("list", help="print each word, reading and language, with tabs between")
    add = actions.add_parser("add", help="say WORD as READING from now on")
    remove = actions.add_parser("remove", help="forget the reading of WORD")
    for action in (add, remove):
        action.add_argument("word", metavar="WORD")
        action.add_argument("--language", default="auto", help="only in this language (default: in any)")
    add.add_argument("reading", metavar="READING")


def run(args: argparse.Namespace, settings: Settings) -> None:
    make_private(settings.data)
    lexicon = Lexicon(settings.data / "lexicon.json")
    if args.action == "add":
        entry = lexicon.add(args.word, args.reading, args.language)
        show("now_read_as", word=entry.word, reading=entry.reading)
    elif args.action == "remove":
        lexicon.remove(args.word, args.language)
        show("removed", name=args.word)
    else:
        for entry in lexicon.entries():
            print(*entry, sep="\t")
