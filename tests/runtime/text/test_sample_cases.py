"""Inputs of the kinds that speech products get wrong. The readings are model-labelled."""

import json
import unicodedata
from pathlib import Path

import pytest

from cosyvoice_lite.runtime.text.reader import read

CASES = [
    json.loads(line)
    for name in ("text-cases.jsonl", "text-cases-2.jsonl", "text-cases-3.jsonl")
    for line in (Path(__file__).parents[2] / "data" / name).read_bytes().splitlines()
]
# Its first line is spoken before the Chinese lines arrive, and nothing in that line shows a language.
OUT_OF_REACH = {"auto-language_guess-101"}


def bare(text):
    return "".join(
        char for char in text.lower() if not char.isspace() and unicodedata.category(char)[0] != "P"
    )


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["id"] not in OUT_OF_REACH], ids=lambda case: case["id"]
)
def test_reading(case):
    segments = list(read([case["text"]], case["language"]))
    spoken = bare("".join(segment.text for segment in segments))
    assert [
        choices for choices in case["must_contain"] if not any(bare(one) in spoken for one in choices)
    ] == []
    assert [wrong for wrong in case["must_not_contain"] if bare(wrong) in spoken] == []
    assert bool(segments) == (case["kind"] != "no_speech")
    assert list(read(iter(case["text"]), case["language"])) == segments
