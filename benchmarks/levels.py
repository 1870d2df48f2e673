"""How loud a model's presets are before they are levelled: python benchmarks/levels.py MODEL_FOLDER

It prints the table that a family may give to `Levelled`, which spares each voice its first measurement.
"""

import sys
from pathlib import Path

import numpy as np

from cosyvoice_lite.runtime.engines import Report, Utterance
from cosyvoice_lite.runtime.engines.level import Levelled
from cosyvoice_lite.runtime.engines.loudness import loudness
from cosyvoice_lite.runtime.families import family_of
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.text.reader import read
from cosyvoice_lite.runtime.voices.voice import presets

TEXTS = {  # model-written
    "en": "The ferry leaves at noon. "
    "If the wind drops before then, we should reach the island in time for tea.",
    "zh": "渡船中午出发。如果那时候风小了，我们傍晚以前就能到岛上喝茶。",
    "ja": "船は正午に出ます。それまでに風がやめば、夕方には島に着くでしょう。",
    "es": "El barco sale a mediodía. Si el viento se calma, llegaremos a la isla antes de la cena.",
    "fr": "Le bateau part à midi. Si le vent se calme, nous arriverons sur l'île avant le dîner.",
    "it": "Il traghetto parte a mezzogiorno. Se il vento si calma, arriveremo sull'isola prima di cena.",
    "pt": "O barco sai ao meio-dia. Se o vento acalmar, chegaremos à ilha antes do jantar.",
    "hi": "नाव दोपहर को निकलती है। अगर हवा धीमी हो गई, तो हम शाम से पहले पहुँच जाएँगे।",
}


def main(folder: Path) -> None:
    model = read_model(folder)
    levelled = family_of(model).create(model, Settings())
    engine = levelled.engine if isinstance(levelled, Levelled) else levelled
    for voice in presets(model):
        segments = read([TEXTS[voice.language]], voice.language)
        steps = (step for segment in segments for step in engine.speak(Utterance(segment, voice), Report()))
        samples = np.concatenate([step.samples for step in steps if step.samples is not None])
        print(f'"{voice.name}": {loudness(samples, model.sample_rate):.1f},', flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
