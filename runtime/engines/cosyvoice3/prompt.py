"""What the model is given for an utterance, in each of its modes."""

import re
from dataclasses import replace

import numpy as np

from ...inference.clip_prompt import ClipPrompt, absent
from ...inference.punctuation import tidied, with_stop
from ...text import Segment
from .. import Utterance
from .tokenizer import END_OF_PROMPT, SPOKEN, encode, pronounce

SYSTEM = "You are a helpful assistant."
DIALECTS = "广东 东北 甘肃 贵州 河南 湖北 湖南 江西 闽南 宁夏 山西 陕西 山东 上海 四川 天津 云南"
IN_CANTONESE = "请用广东话表达。"
NAMES_A_DIALECT = re.compile("|".join([*DIALECTS.split(), "廣東|[粤粵]|普通[话話]|Cantonese|Mandarin"]), re.I)


def build_prompt(utterance: Utterance) -> ClipPrompt:
    folder, segment, instruction = utterance.voice.model.folder, utterance.segment, _instruction(utterance)
    text = with_stop(tidied(text_of(segment), segment.language), segment.language)
    prompt = ClipPrompt.of(
        utterance.voice.arrays() | {"text_tokens": np.array(encode(folder, text), np.int64)}
    )
    if instruction:  # the clip's own manner would outweigh it, so only the flow hears the clip
        prompt = replace(prompt, prompt_text_tokens=absent(), llm_prompt_tokens=absent())
    system = encode(folder, f"{SYSTEM} {instruction}".strip())
    return replace(prompt, prompt_text_tokens=np.array([*system, END_OF_PROMPT, *prompt.prompt_text_tokens]))


def text_of(segment: Segment) -> str:
    return segment.marked(SPOKEN, pronounce).strip()


def _instruction(utterance: Utterance) -> str:
    """The model has no tag for Cantonese. It has to be told, unless it goes on from a clip in Cantonese."""
    voice, given = utterance.voice, utterance.options.instruct.removeprefix(SYSTEM).strip()
    goes_on = not given and voice.language == "yue" and "llm_prompt_tokens" in voice.arrays()
    if utterance.segment.language != "yue" or goes_on or NAMES_A_DIALECT.search(given):
        return str(given)
    return f"{IN_CANTONESE}{given}"
