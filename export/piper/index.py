"""Piper's own list of its voices."""

import json
from collections.abc import Callable

from ...runtime.engines.family import Entry
from ...runtime.engines.piper import REPO, entry
from ...runtime.errors import Unavailable
from .convert import gender_of

INDEX = "voices.json"
KINDS = {"female": "a woman's voice", "male": "a man's voice", None: "one voice"}
KINDS_ZH = {"female": "女声", "male": "男声", None: "一个音色"}


def entries(read_file: Callable[[str, str], bytes]) -> list[Entry]:
    raw = read_file(REPO, INDEX)
    try:
        found = []
        for name, voice in json.loads(raw).items():
            count, language = voice["num_speakers"], voice["language"]
            kind = f"{count} voices" if count > 1 else KINDS[gender_of(name)]
            about = f"Piper: {kind}, {language['name_english']}, {language['country_english']}"
            kind_zh = f"{count} 个音色" if count > 1 else KINDS_ZH[gender_of(name)]
            size = sum(file["size_bytes"] for file in voice["files"].values())
            found.append(entry(name, about, size, f"Piper：{kind_zh}"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Unavailable("bad_index", index=INDEX, repo=REPO, cause=repr(error)) from error
    return list(filter(None, found))
