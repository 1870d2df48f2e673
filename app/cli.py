"""The command line. Only the chosen command's module is imported, which keeps start-up quick."""

import argparse
import atexit
import gc
import importlib
import importlib.metadata
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..runtime.errors import SpeechError
from ..runtime.messages import LANGUAGES, Message, language
from ..runtime.settings import FIELDS, ServerSettings, load_settings
from ..runtime.system import machine
from .commands.flags import flag_form, flag_of

COMMANDS = {
    "serve": "run the server (the default)",
    "say": "speak one text, aloud or into a file",
    "batch": "speak a table of prompts, or a book",
    "prerender": "put a list of phrases into the cache ahead of time",
    "cache": "show or clear the phrase cache",
    "models": "list, add or remove models",
    "voices": "list, clone, design, mix or remove voices",
    "lexicon": "list, add, remove, import or export readings of words",
    "export": "turn a checkpoint into a model",
    "bench": "measure speed and memory",
    "tune": "find this machine's best settings",
    "check": "measure intelligibility with Whisper",
    "doctor": "say what is wrong with this install",
    "trace": "write each stage's output for given inputs",
}
# Every command takes every setting but the server's. Its help shows those that matter to it.
SPEAKING = ("models", "data", "default_voices", "steps", "guidance", "threads", "memory_mb")
SHOWN = {
    "say": (*SPEAKING, "paragraph_pause", "max_text"),
    "batch": (*SPEAKING, "paragraph_pause", "batch_size", "kv_cache_mb"),
    "prerender": (*SPEAKING, "cache_disk_mb"),
    "cache": ("data", "cache_disk_mb"),
    "models": ("models", "offline"),
    "voices": ("models", "data", "offline", "threads"),
    "lexicon": ("data",),
    "export": ("models", "offline"),
    "bench": (*SPEAKING, "quality", "chunk_tokens", "batch_size", "kv_cache_mb", "flow_cache_mb"),
    "tune": ("models", "data", "threads"),
    "check": (*SPEAKING, "quality", "offline"),
    "doctor": ("models", "data"),
    "trace": ("threads",),
}
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # for the libraries that download by themselves
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them slows every start
    atexit.register(gc.freeze)  # a last collection of every library's objects would only take time
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    parser = argparse.ArgumentParser("cosyvoice-lite", description="Text to speech for machines with no GPU.")
    parser.add_argument("--version", action="version", version=importlib.metadata.version("cosyvoice-lite"))
    commands = parser.add_subparsers(
        required=True, metavar="COMMAND", parser_class=_parser_with_settings(words[0])
    )
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == words[0]:
            command = importlib.import_module(f".commands.{name}", __package__)
            command.add_arguments(subparser)
    args = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # voices have Chinese names, whatever the locale
    logging.basicConfig(format="%(message)s")
    usual = language.set(machine.language() if machine.language() in LANGUAGES else "en")
    try:
        flags = {name: getattr(args, f"setting_{name}", None) for name in FIELDS}
        return int(command.run(args, load_settings(getattr(args, "config", None), **flags)) or 0)
    except (SpeechError, OSError) as error:
        print(Message("error", message=error), file=sys.stderr)
        return error.exit_code if isinstance(error, SpeechError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        language.reset(usual)


def _parser_with_settings(command: str) -> type[argparse.ArgumentParser]:
    """A command's subcommands get parsers of its own class, so each of them takes the settings too."""

    class Parser(argparse.ArgumentParser):
        def parse_known_args(self, *args: Any, **kwargs: Any) -> Any:
            _add_settings(self, command)  # last, so that a command's own flag wins
            return super().parse_known_args(*args, **kwargs)

    return Parser


def _add_settings(parser: argparse.ArgumentParser, command: str) -> None:
    group = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS)
    group.add_argument("--config", metavar="FILE", help="TOML file of settings")
    for name, setting in FIELDS.items():
        form: dict[str, Any] = flag_form(name, setting) | (
            {} if name in SHOWN.get(command, FIELDS) else {"help": argparse.SUPPRESS}
        )
        if command == "serve" or name not in ServerSettings.model_fields:
            with suppress(argparse.ArgumentError):
                group.add_argument(flag_of(name), dest=f"setting_{name}", **form)
