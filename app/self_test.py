"""The real work that `doctor` tries: running a graph, encoding, decoding and speaking."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..runtime import Chunk, Synthesizer
from ..runtime.audio.decode import HEADERLESS, decode, read_back
from ..runtime.audio.encode import FORMATS, write_audio
from ..runtime.audio.remux import MUXERS, copy_with_tags, write_m4b
from ..runtime.errors import SpeechError
from ..runtime.inference.sessions import make_session
from ..runtime.request import Request
from ..runtime.settings import Settings
from ..runtime.voices.voice import Voice

SQUARE = '<ir_version: 8, opset_import: ["": 17]> g (float[2, 2] x) => (float[2, 2] y) { y = MatMul(x, x) }'
RATE, FILE_RATE = 22_050, 16_000
TEXT = "1, 2, 3."  # figures, since those are words in every language
QUIETEST = 0.001  # of full scale


def try_libraries() -> str:
    """Returns onnxruntime's version."""
    import onnx.parser
    import onnxruntime

    session = make_session(onnx.parser.parse_model(SQUARE).SerializeToString(), 1)
    if session.run(None, {"x": np.ones((2, 2), np.float32)})[0].sum() != 8:
        raise SpeechError("wrong_product")
    with TemporaryDirectory() as folder:
        _try_formats(Path(folder))
    return str(onnxruntime.__version__)


def try_voice(voice: Voice, settings: Settings) -> float:
    """Returns the seconds that it spoke. Nothing is written to the data folder."""
    with TemporaryDirectory() as data, Synthesizer(settings.but(data=Path(data))) as synthesizer:
        speech = synthesizer.open(Request(TEXT, voice, quality="fast", fresh=True)).collect()
    if not np.abs(speech.samples).max() > QUIETEST:
        raise SpeechError("only_silence", command=f"models add {voice.model.name}")
    return speech.duration


def _try_formats(folder: Path) -> None:
    """A second's tone into every format and an audiobook, and back as a clip for cloning comes."""
    tone = Chunk((np.sin(np.arange(RATE) / 10) / 2).astype(np.float32), RATE, "", "", 0)
    tags = {"title": "音"}
    for format in FORMATS:
        write_audio(path := folder / format, [tone], RATE, format, FILE_RATE, durable=False)
        if format in MUXERS:
            copy_with_tags(path, path := folder / "tagged", format, tags)
        if format in HEADERLESS:
            _check_tone(np.concatenate(list(read_back(path, format, FILE_RATE, 1))), format)
        else:
            _check_tone(decode(path.read_bytes(), 2).samples, format)
    write_m4b(folder / "m4b", [("章", folder / "aac")], tags, b"")
    _check_tone(decode((folder / "m4b").read_bytes(), 2).samples, "m4b")


def _check_tone(samples: np.ndarray, format: str) -> None:
    if len(samples) < FILE_RATE or not 0.25 < samples.std() < 0.45:
        raise SpeechError("bad_round_trip", format=format)
