"""The command line. Only the chosen command's module is imported, which keeps start-up quick."""

import argparse
import importlib
import importlib.metadata
import io
import logging
import sys
from collections.abc import Sequence

from ..runtime.errors import SpeechError
from ..runtime.settings import FIELDS, load_settings

COMMANDS = {
    "serve": "run the server (the default)",
    "say": "speak one text into a file",
    "batch": "speak a table of prompts, or a book",
    "prerender": "put a list of phrases into the cache ahead of time",
    "models": "list, add or remove models",
    "voices": "list, clone, design, mix or remove voices",
    "lexicon": "list, add or remove readings of words",
    "export": "turn a checkpoint into a model",
    "bench": "measure speed and memory",
    "tune": "find this machine's best settings",
    "check": "measure intelligibility with Whisper",
    "doctor": "say what is wrong with this install",
    "trace": "write each stage's output for given inputs",
}
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    parser = argparse.ArgumentParser("cosyvoice-lite", description="Text to speech for machines with no GPU.")
    parser.add_argument("--version", action="version", version=importlib.metadata.version("cosyvoice-lite"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == words[0]:
            command = importlib.import_module(f".commands.{name}", __package__)
            command.add_arguments(subparser)
            _add_settings(subparser, server=name == "serve")
    args = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # voices have Chinese names, whatever the locale
    logging.basicConfig(format="%(message)s")
    try:
        flags = {name: getattr(args, f"setting_{name}", None) for name in FIELDS}
        return int(command.run(args, load_settings(getattr(args, "config", None), **flags)) or 0)
    except (SpeechError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, SpeechError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED


def _add_settings(parser: argparse.ArgumentParser, *, server: bool) -> None:
    """A flag for each setting, on the command and on its own subcommands. A command's own flag wins."""
    group = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS)
    group.add_argument("--config", metavar="FILE", help="TOML file of settings")
    for name, setting in FIELDS.items():
        flag = "--" + name.replace("_", "-")
        if (setting.metadata["server"] and not server) or flag in parser._option_string_actions:
            continue
        about = setting.metadata["about"]
        if setting.type is bool:
            group.add_argument(
                flag, dest=f"setting_{name}", action=argparse.BooleanOptionalAction, help=about
            )
        else:
            group.add_argument(flag, dest=f"setting_{name}", metavar=name.split("_")[-1].upper(), help=about)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in set(action.choices.values()):
                _add_settings(subparser, server=server)
