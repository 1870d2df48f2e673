"""What choosing readings costs: milliseconds a sentence, and the memory that it leaves in use.

python benchmarks/readings.py
"""

import csv
import time
from pathlib import Path

import psutil

from cosyvoice_lite.runtime.engines.kokoro.engine import phonemise
from cosyvoice_lite.runtime.phonemes import heteronyms
from cosyvoice_lite.runtime.phonemes.mandarin import pinyin
from cosyvoice_lite.runtime.text.reader import read

SENTENCES = Path(__file__).parents[1] / "app" / "check" / "sentences.tsv"
ROUNDS = 20

with SENTENCES.open(encoding="utf-8") as file:
    rows = list(csv.reader(file, delimiter="\t"))
for language, choose in (("en", lambda text: list(heteronyms.chosen(text))), ("zh", pinyin.read)):
    segments = [segment for row in rows if row[0] == language for segment in read([row[1]], language)]
    texts = [segment.text + " Close it." * (language == "en") for segment in segments]
    before = psutil.Process().memory_info().rss
    list(map(choose, texts))
    megabytes = (psutil.Process().memory_info().rss - before) / 1e6
    milliseconds = []
    for work, items in ((choose, texts), (phonemise, segments)):
        list(map(work, items))
        start = time.process_time()
        list(map(work, items * ROUNDS))
        milliseconds.append(1000 * (time.process_time() - start) / ROUNDS / len(items))
    print(
        "{}: {:.1f} ms to choose, {:.1f} ms to phonemes in all, {:.0f} MB".format(
            language, *milliseconds, megabytes
        )
    )
