"""Each stage's output, from the code that serves requests, with the codes supplied in place of the draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import BadInput
from ...inference.batching import Batch
from ...inference.decoder import Floats
from ...inference.sessions import Sessions
from ...models import Model
from ...settings import Settings
from ...voices.voice import Arrays, presets
from .codec import CodecStream
from .config import Config, config_of
from .engine import open_sessions
from .enrolment import encode_clip, speaker_mel, speaker_vector
from .prompt import Codes, Prompt, Script
from .sampling import candidates
from .talker import Talker, sequence_for


@dataclass
class Replay:
    """Draws `codes` and then the end, and keeps the logits that it was shown."""

    codes: Codes
    logits: list[Floats] = field(default_factory=list)

    def begin(self, logits: Floats, frames: Sequence[Codes]) -> Codes | None:
        self.logits.append(logits)
        return self.codes[len(frames)] if len(frames) < len(self.codes) else None

    def chances(self, frame: int) -> Floats:
        return np.zeros(self.codes.shape[1] - 1, np.float32)


class WatchedTalker(Talker):
    def __init__(self, sessions: Sessions, config: Config) -> None:
        super().__init__(sessions, config)
        self.code_logits: list[Floats] = []

    def predict(self, hidden: Floats, begun: Codes, chances: Floats) -> tuple[Codes, Floats]:
        codes, logits = super().predict(hidden, begun, chances)
        self.code_logits.append(logits[:, 0])
        return codes, logits

    def replay(self, prompt: Prompt, codes: Codes) -> Arrays:
        draws = Replay(codes)
        sequence, batch = sequence_for(prompt, draws), Batch(self)
        batch.add(sequence)
        while not sequence.ended:
            batch.step(sequence)
        return {"logits": np.array(draws.logits), "code_logits": np.array(self.code_logits)}


def trace(model: Model, settings: Settings, given: Arrays) -> Arrays:
    config, sessions = config_of(model), open_sessions(model.folder, settings.threads)
    given = {name: array for name, array in given.items() if array.size and str(array)}
    if "codes" not in given or not given.keys() & {"text", "chunks", "draw_logits"}:
        raise BadInput("The input needs codes, and one of text, chunks and draw_logits.")
    codes = given["codes"].astype(np.int64)
    if codes.shape[1:] != (config.codebooks,) or not 0 <= codes.min() <= codes.max() < config.codebook_size:
        raise BadInput(f"codes must be rows of {config.codebooks} numbers below {config.codebook_size}.")
    if "draw_logits" in given:
        return _odds(sessions, config, codes, given)
    codec = CodecStream(sessions, {})
    if "chunks" in given:
        chunks = np.split(codes, np.cumsum(given["chunks"])[:-1])
        return {"wave": np.concatenate([piece for chunk in chunks for piece in codec.push(chunk)])}

    talker = WatchedTalker(sessions, config)
    voice = _voice(model, talker, given)
    text, instruction = str(given["text"]), str(given.get("instruction", ""))
    language, streaming = str(given.get("language", "auto")).lower(), bool(given.get("streaming_text"))
    prompt = talker.prompter(
        Script(text, language, voice, instruction if config.instructed else "", streaming)
    )
    list(codec.push(voice.get("codes", [])))
    return {
        "tokens": np.array(talker.prompter.encode(text)),
        "prompt": prompt.inputs,
        **talker.replay(prompt, codes),
        "wave": np.concatenate(list(codec.push(codes))),
        **(_clip_stages(sessions, config, given) if "reference_audio" in given else {}),
    }


def _voice(model: Model, talker: Talker, given: Arrays) -> Arrays:
    voice: Arrays = {}
    if name := str(given.get("speaker", "")):
        if not (named := [each for each in presets(model) if each.name.lower() == name.lower()]):
            raise BadInput(f"{model.name} has no speaker {name!r}.")
        voice = named[0].arrays()
    if "given_speaker_vector" in given:
        voice["speaker"] = given["given_speaker_vector"]
    if "given_reference_codes" in given:
        voice["codes"] = given["given_reference_codes"]
        voice["transcript"] = np.array(talker.prompter.encode(str(given.get("reference_text", ""))), np.int64)
    return voice


def _clip_stages(sessions: Sessions, config: Config, given: Arrays) -> Arrays:
    if config.variant != "base":
        raise BadInput("Only a Base model reads reference_audio.")
    samples = given["reference_audio"].astype(np.float32)
    mel = speaker_mel(samples, config.sample_rate)
    outputs: Arrays = {"mel": mel.T, "speaker_vector": speaker_vector(sessions, mel)}
    if "reference_text" in given:
        outputs["latent"], outputs["reference_codes"] = encode_clip(sessions, samples)
    return outputs


def _odds(sessions: Sessions, config: Config, codes: Codes, given: Arrays) -> Arrays:
    odds = np.zeros(given["draw_logits"].shape)
    for frame, logits in enumerate(given["draw_logits"]):
        kept, shares = candidates(config, logits, list(codes[:frame]))
        odds[frame, kept] = shares
    return {"odds": odds, "code_odds": sessions.run("code_odds", logits=given["draw_code_logits"])[0]}
