"""List, add, remove, import or export the user's readings of words."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from ...runtime.errors import NotFound
from ...runtime.settings import Settings
from ...runtime.system.files import atomic_write
from ...runtime.system.privacy import make_private
from ...runtime.text import Lexicon
from .. import lexicon_file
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
    add.add_argument(
        "--any-case", action="store_true", help="match WORD in any case, though it has a capital"
    )
    load = actions.add_parser("import", help="add the entries of a CSV file: word, reading and language")
    load.add_argument("file", metavar="FILE", type=Path)
    load.add_argument("--encoding", help="of the file, if it is not found by itself")
    save = actions.add_parser("export", help="write every entry as CSV")
    save.add_argument("file", metavar="FILE", type=Path, nargs="?", help="(default: the standard output)")


def run(args: argparse.Namespace, settings: Settings) -> None:
    make_private(settings.data)
    lexicon = Lexicon(settings.data / "lexicon.json")
    if args.action == "add":
        entry = lexicon.add(args.word, args.reading, args.language, any_case=args.any_case)
        show("now_read_as", word=entry.word, reading=entry.reading)
    elif args.action == "remove":
        lexicon.remove(args.word, args.language)
        show("removed", name=args.word)
    elif args.action == "import":
        if not args.file.is_file():
            raise NotFound("no_file", path=args.file)
        with args.file.open("rb") as file:
            entries = lexicon_file.from_csv(
                file.read(lexicon_file.LARGEST + 1), args.file.name, args.encoding
            )
        lexicon.update(entries)
        show("lexicon_imported", count=len(entries))
    elif args.action == "export":
        table = lexicon_file.to_csv(lexicon.entries())
        with atomic_write(args.file) if args.file else nullcontext(sys.stdout.buffer) as output:
            output.write(table)
    else:
        for entry in lexicon.entries():
            print(entry.word, entry.reading, entry.language, sep="\t")
