"""Very short sentences join a neighbour, for the models that may garble a lone word."""

from collections.abc import Iterable
from dataclasses import replace

import regex

from .engines import Utterance
from .families import family_of
from .inference.lengths import expected_seconds
from .text.length import FULL, load

SHORT_SECONDS = 0.7  # up to three Han characters, or a word of nine letters
QUOTATION = regex.compile(r"""[\p{Pi}「『"'].*[\p{Pf}」』"']""")


def merged(utterances: Iterable[Utterance]) -> list[Utterance]:
    """Within a paragraph first. A line of dialogue that is then still alone crosses to another."""
    return _merge(_merge(utterances, across_paragraphs=False), across_paragraphs=True)


def _merge(utterances: Iterable[Utterance], *, across_paragraphs: bool) -> list[Utterance]:
    def is_short(utterance: Utterance) -> bool:
        text = utterance.segment.text
        is_a_word = len(text.split()) == 1 and expected_seconds(text) < SHORT_SECONDS
        return is_a_word and bool(not across_paragraphs or QUOTATION.match(text))

    result: list[Utterance] = []
    for utterance in utterances:
        crosses = across_paragraphs and len(result) > 1 and result[-1].segment.paragraphs == 1
        at = len(result) - 1 - crosses
        if at >= 0 and _can_join(result[at], utterance) and (is_short(result[at]) or is_short(utterance)):
            result[at:] = [replace(result[at], segment=result[at].segment.followed_by(utterance.segment))]
        else:
            result.append(utterance)
    return result


def _can_join(first: Utterance, second: Utterance) -> bool:
    a, b = first.segment, second.segment
    return (
        family_of(first.voice.model).merges_sentences
        and bool(a.runs and b.runs)
        and (first.voice, first.speed, a.language, a.volume)
        == (second.voice, second.speed, b.language, b.volume)
        and load(a.text + b.text) < FULL
    )
