"""Whisper, exported to ONNX by optimum on first use and kept in the data folder."""

import re
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...runtime.audio.resample import resample
from ...runtime.errors import BadInput, Damaged, Unavailable
from ...runtime.messages import Message
from ...runtime.settings import Settings
from ...runtime.speech import Samples
from ...runtime.system import machine
from ...runtime.system.files import naming_full_disk
from .scoring import check_library

RATE = 16_000
WINDOW_SECONDS = 30
MAX_TOKENS = 224  # a window of speech needs fewer; on noise Whisper may repeat itself without end


def exported(name: str, settings: Settings, tell: Callable[[Message], None] = lambda _: None) -> Path:
    """The folder of this Whisper's graphs. `name` is a repository on the hub, or a folder."""
    for library in ("transformers.utils.logging", "optimum.utils.logging"):
        check_library(library).set_verbosity_error()
    folder = settings.data / "whisper" / re.sub(r"\W+", "-", name).strip("-")
    if folder.is_dir():
        return folder
    tell(Message("exporting_whisper", name=name, folder=folder))
    exporter = check_library("optimum.exporters.onnx")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's, about branches that Whisper never takes
        staging = Path(scratch, "whisper")
        model, processor = _published(name, settings.offline)
        with naming_full_disk(folder):
            exporter.onnx_export_from_model(
                model,
                staging,
                task="automatic-speech-recognition-with-past",
                no_post_process=True,  # merging the two decoders takes several times their size in memory
                do_validation=False,
            )
            processor.save_pretrained(staging)
        if not folder.is_dir():  # unless another check got there first
            staging.rename(folder)
    return folder


def _published(name: str, offline: bool) -> tuple[object, Any]:
    transformers = check_library("transformers")
    try:
        config = transformers.AutoConfig.from_pretrained(name, local_files_only=offline)
        if config.model_type != "whisper":
            raise BadInput("not_whisper", name=name, model_type=config.model_type, field="whisper")
        return (
            transformers.WhisperForConditionalGeneration.from_pretrained(name, local_files_only=offline),
            transformers.WhisperProcessor.from_pretrained(name, local_files_only=offline),
        )
    except (OSError, ValueError) as error:
        cause = "it is not on this machine, and --offline is set" if offline else error
        raise Unavailable("whisper_unavailable", name=name, cause=cause) from error


class Whisper:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        options = check_library("onnxruntime").SessionOptions()
        options.intra_op_num_threads = min(threads or machine.cores(), machine.cores())
        options.add_session_config_entry(
            "session.intra_op.allow_spinning", "0"
        )  # its three graphs take turns
        check_library("torch").set_num_threads(1)
        model_class = check_library("optimum.onnxruntime").ORTModelForSpeechSeq2Seq
        try:
            self._processor = check_library("transformers").WhisperProcessor.from_pretrained(folder)
            self._model = model_class.from_pretrained(folder, session_options=options, local_files_only=True)
        except Exception as error:  # three libraries, with no common base
            raise Damaged("whisper_damaged", cause=error, folder=folder) from error

    def transcribe(self, samples: Samples, rate: int, language: str) -> str:
        """Greedy, with no prompt: Whisper is told only the language."""
        samples, size = resample(samples, rate, RATE), WINDOW_SECONDS * RATE
        windows = (samples[start : start + size] for start in range(0, len(samples), size))
        return " ".join(self._transcribe_window(window, language) for window in windows)

    def _transcribe_window(self, samples: Samples, language: str) -> str:
        features = self._processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        known = getattr(self._model.generation_config, "lang_to_id", None)
        if not known and language != "en":
            raise BadInput("whisper_english_only", language=language, field="whisper")
        told = (
            {"language": language if f"<|{language}|>" in known else "zh", "task": "transcribe"}
            if known
            else {}
        )
        tokens = self._model.generate(features, max_new_tokens=MAX_TOKENS, **told)
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()
