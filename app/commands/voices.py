"""`voices list | add | design | mix | remove`."""

import argparse
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from ...runtime.audio.decode import Clip, decode
from ...runtime.engines.family import Graphs
from ...runtime.errors import BadInput, TooLarge
from ...runtime.messages import message_of
from ...runtime.model import Model
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import MB
from ...runtime.text.characters import columns
from ...runtime.voices.cloning import clone
from ...runtime.voices.design import design
from ...runtime.voices.importing import Imported, import_voice
from ...runtime.voices.mixing import mix
from ...runtime.voices.voice import Made
from ..terminal import progress, show, warn

MAX_CLIP_MB = 200  # far more than 30 seconds take, even with a picture
CONSENT = "Clone a voice only with its speaker's consent."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    actions.add_parser("list", help="show preset and saved voices (the default)")

    add = actions.add_parser(
        "add",
        help="clone a voice from a clip, with its speaker's consent",
        description=f"Save the voice in a clip. {CONSENT}",
    )
    add.set_defaults(action=_add)
    add.add_argument("name", metavar="NAME")
    add.add_argument(
        "clip", metavar="CLIP", type=Path, help="1 to 30 s of speech, or an official voice file (.pt)"
    )
    add.add_argument(
        "--transcript", metavar="TEXT", help="the clip's words; leave out to speak other languages"
    )
    add.add_argument("--language", help="the speaker's own; by default the transcript's")
    add.add_argument("--model", help="the model to speak with; by default one that was trained for cloning")
    add.add_argument("--speaker", help="which of a .pt file's voices to import")
    add.add_argument(
        "--from",
        dest="source",
        metavar="DIR",
        type=Path,
        help="take the cloning graphs from this checkpoint's folder, and download nothing",
    )

    draw = actions.add_parser("design", help="make a voice from a description")
    draw.set_defaults(action=_design)
    draw.add_argument("name", metavar="NAME")
    draw.add_argument("description", metavar="DESCRIPTION", help='as in "a warm older man, speaking slowly"')
    draw.add_argument("--language", help="the speaker's own; by default the description's")
    draw.add_argument("--seed", type=int, default=0, help="each gives another voice (default: 0)")
    draw.add_argument("--model", help="the model to speak with; by default the smallest that can")

    blend = actions.add_parser("mix", help="blend voices of one family by weight")
    blend.set_defaults(action=_mix)
    blend.add_argument("name", metavar="NAME")
    blend.add_argument(
        "parts", metavar="VOICE[=WEIGHT]", nargs="+", help="weights are relative, and 1 by default"
    )
    for maker in (add, draw, blend):
        maker.add_argument("--gender", help="female or male")
        maker.add_argument("--replace", action="store_true", help="replace a saved voice of this name")

    remove = actions.add_parser("remove", help="delete a saved voice")
    remove.set_defaults(action=_remove)
    remove.add_argument("name", metavar="NAME")


def run(args: argparse.Namespace, settings: Settings) -> None:
    with Synthesizer(settings) as synthesizer:
        args.action(args, synthesizer)


def _list(_: argparse.Namespace, synthesizer: Synthesizer) -> None:
    rows = [
        (voice.id, voice.language or "-", voice.gender or "-", voice.kind, ",".join(voice.languages))
        for voice in synthesizer.voices()
    ]
    if rows:
        _print_table([("VOICE", "LANGUAGE", "GENDER", "KIND", "SPEAKS"), *rows])
    else:
        show("no_voice_listed")
    warn(*map(message_of, synthesizer.saved_voices.problems(synthesizer.models.usable()).values()))


def _add(args: argparse.Namespace, synthesizer: Synthesizer) -> None:
    synthesizer.saved_voices.check_name(args.name, synthesizer.models.usable(), replace=args.replace)
    if not args.clip.exists() or args.clip.is_dir():
        raise BadInput("no_file", path=args.clip)
    about = {"language": args.language, "gender": args.gender, "model": args.model}
    if args.clip.suffix.lower() in (".pt", ".pth"):
        if args.transcript:
            raise BadInput("transcript_for_clip")
        made = import_voice(
            synthesizer, args.name, partial(_read_voices, args.clip), speaker=args.speaker, **about
        )
    else:
        if args.speaker:
            raise BadInput("speaker_for_file")
        recording, graphs = (
            partial(_read_clip, args.clip),
            partial(_graphs, synthesizer.settings, args.source),
        )
        made = clone(synthesizer, args.name, recording, graphs, transcript=args.transcript, **about)
    _save(args, synthesizer, made)


def _design(args: argparse.Namespace, synthesizer: Synthesizer) -> None:
    synthesizer.saved_voices.check_name(args.name, synthesizer.models.usable(), replace=args.replace)
    graphs = partial(_graphs, synthesizer.settings, None)
    about = {"language": args.language, "seed": args.seed, "gender": args.gender, "model": args.model}
    _save(args, synthesizer, design(synthesizer, args.name, args.description, graphs, **about))


def _mix(args: argparse.Namespace, synthesizer: Synthesizer) -> None:
    weights: dict[str, float] = {}
    for voice, weight in map(_weighted, args.parts):
        weights[voice] = weights.get(voice, 0) + weight
    _save(args, synthesizer, mix(synthesizer, args.name, weights, args.gender))


def _remove(args: argparse.Namespace, synthesizer: Synthesizer) -> None:
    show("removed", name=synthesizer.saved_voices.remove(args.name, synthesizer.models.usable()))


def _graphs(settings: Settings, source: Path | None, graphs: Graphs) -> Path:
    from ...export.install.models import cloning_graphs

    return cloning_graphs(graphs, settings, source=source, progress=progress())


def _read_voices(path: Path, model: Model) -> Mapping[str, Callable[[], Imported]] | None:
    from ...export.install.recipes import exporter

    read = exporter(model.engine).read_voices
    return read(path, model) if read else None


def _read_clip(path: Path, max_seconds: float) -> Clip:
    with path.open("rb") as file:
        data = file.read(MAX_CLIP_MB * MB + 1)
    if len(data) > MAX_CLIP_MB * MB:
        raise TooLarge("clip_too_long", most=max_seconds)
    return decode(data, max_seconds)


def _weighted(part: str) -> tuple[str, float]:
    """VOICE, VOICE=WEIGHT or VOICE:WEIGHT."""
    at = max(part.rfind("="), part.rfind(":"))
    if at < 0:
        return part, 1.0
    try:
        return part[:at], float(part[at + 1 :])
    except ValueError:
        raise BadInput("bad_weight", part=part, name=part[:at]) from None


def _save(args: argparse.Namespace, synthesizer: Synthesizer, made: Made) -> None:
    replaced = synthesizer.saved_voices.find(made.voice.name)
    voice = synthesizer.save_voice(made.voice, replace=args.replace)
    warn(*made.warnings)
    show("replaced" if replaced else "saved", name=voice.id)


def _print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(columns, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - columns(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())
