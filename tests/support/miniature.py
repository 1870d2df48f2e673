"""The small trained checkpoint, which really speaks."""

import csv
import re

from support.standin import DATA

CHECKPOINT = DATA / "miniature"
VOICE = "miniature/英文女"
SENTENCES = (CHECKPOINT / "sentences.txt").read_text().splitlines()


def right_tokens(sentence):
    with (CHECKPOINT / "words.tsv").open() as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    runs = {word.lower(): range(int(first), int(first) + int(count)) for word, first, count in rows}
    return [token for word in ["^", *re.findall(r"[\w']+|,", sentence.lower()), "$"] for token in runs[word]]
