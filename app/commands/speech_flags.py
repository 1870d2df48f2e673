"""The flags that say, batch and prerender share."""

import argparse
from collections.abc import Collection, Iterable

from ...runtime.audio.captions import CAPTION_FORMATS
from ...runtime.request import Request
from ...runtime.settings import QUALITY_STEPS


def add_speech_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voice", help="a voice's name, or a role such as female_zh")
    parser.add_argument("--dialogue-voice", metavar="VOICE", help="a second voice, for quoted speech")
    parser.add_argument(
        "--language", default="auto", help="auto (the default), zh, en, ja, yue, ko or another"
    )
    parser.add_argument("--speed", type=float, default=1.0, help="0.25 to 4")
    parser.add_argument("--volume", type=float, default=1.0, help="1 is the usual level, 0.5 half of it")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives another take")
    parser.add_argument("--quality", choices=QUALITY_STEPS, help="for models that have a choice")
    parser.add_argument(
        "--instruct", metavar="HOW", help="how to speak, for a voice that follows instructions"
    )
    parser.add_argument(
        "--encoding", help="of the input, where it is guessed wrongly: gbk, big5, shift_jis and so on"
    )


def add_audio_flags(parser: argparse.ArgumentParser, formats: Collection[str], default_format: str) -> None:
    parser.add_argument("--format", type=str.lower, choices=formats, help=f"default: {default_format}")
    parser.add_argument(
        "--sample-rate", type=int, metavar="HZ", help="default: the voice's own; 8000 for ulaw and alaw"
    )
    parser.add_argument(
        "--captions",
        type=str.lower,
        choices=CAPTION_FORMATS,
        action="append",
        default=[],
        help="also write captions beside the audio; give it twice for both",
    )


def request_from(args: argparse.Namespace, text: str | Iterable[str] = "") -> Request:
    """Background work, since the limit on a request's text is there to protect a server."""
    options = (args.voice, args.language, args.speed, args.seed, args.quality, args.instruct)
    return Request(text, *options, background=True, volume=args.volume, dialogue_voice=args.dialogue_voice)
