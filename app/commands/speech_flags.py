"""The flags that say, batch and prerender share."""

import argparse

from ...runtime import Synthesizer
from ...runtime.audio.captions import CAPTION_FORMATS
from ...runtime.audio.encode import FORMATS
from ...runtime.request import Request
from ...runtime.settings import QUALITY_STEPS
from ...runtime.voices.selection import is_role


def add_speech_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voice", help="a voice's name, or a role such as female_zh")
    parser.add_argument(
        "--language", default="auto", help="auto (the default), zh, en, ja, yue, ko or another"
    )
    parser.add_argument("--speed", type=float, default=1.0, help="0.25 to 4")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives another take")
    parser.add_argument("--quality", choices=QUALITY_STEPS, help="for models that have a choice")
    parser.add_argument(
        "--instruct", metavar="HOW", help="how to speak, for a voice that follows instructions"
    )
    parser.add_argument(
        "--encoding", help="of the input, where it cannot be told: gbk, big5, shift_jis and so on"
    )


def add_audio_flags(parser: argparse.ArgumentParser, default_format: str) -> None:
    parser.add_argument("--format", type=str.lower, choices=FORMATS, help=f"default: {default_format}")
    parser.add_argument("--sample-rate", type=int, metavar="HZ", help="default: the voice's own")
    parser.add_argument(
        "--captions",
        type=str.lower,
        choices=CAPTION_FORMATS,
        action="append",
        default=[],
        help="also write captions beside the audio; give it twice for both",
    )


def request_from(args: argparse.Namespace, text: str = "", *, fresh: bool = False) -> Request:
    """Background work, since the limit on a request's text is there to protect a server."""
    options = (args.voice, args.language, args.speed, args.seed, args.quality, args.instruct)
    return Request(text, *options, background=True, fresh=fresh)


def check_defaults(synthesizer: Synthesizer, defaults: Request) -> None:
    """Refuse a mistyped voice or language once, rather than on every row."""
    if isinstance(defaults.voice, str) and defaults.voice.strip() and not is_role(defaults.voice.strip()):
        synthesizer.voice(defaults.voice)
    synthesizer.segments("", defaults.language)
