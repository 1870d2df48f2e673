"""From text, whole or in pieces, to the segments that engines speak."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import regex

from .characters import LONGEST_PAUSE, SOUND, has_words, printable_pieces, tidy
from .language import CJK_LANGUAGES, LATIN, LATIN_STRETCH, Detector, Languages, merge
from .length import FULL, best_cut, load
from .lexicon import Lexicon, Readings
from .links import LINK, say_links
from .lookahead import Lookahead
from .markup import Markup
from .segment import Run, Segment
from .sentences import Sentences
from .spell import spell
from .spell.kana import to_kana
from .tags import MARK, Tagger, keeping_spaces, untagged

SOUND_NEXT = regex.compile(rf"\s*(?:{SOUND.pattern})", SOUND.flags)


def read(
    pieces: Iterable[str], language: str = "auto", lexicon: Lexicon | None = None, hint: str | None = None
) -> Iterator[Segment]:
    """Each segment as soon as it is complete. `hint`, the voice's language, settles what is still open."""
    readings = lexicon.readings() if lexicon else Readings()
    detector, tagger = Detector(language, hint), Tagger()
    text = Lookahead(printable_pieces(pieces))
    sentences = Sentences(
        Lookahead(Markup(text)),
        is_held=readings.holds_stop,
        sound_ahead=lambda: bool(text.arrived(SOUND_NEXT)),
        ordinal_stops=detector.latin != "en",
    )
    pause = 0.0
    for sentence in sentences:
        if isinstance(sentence, float):
            pause = min(round(pause + sentence, 3), LONGEST_PAUSE)
        elif source := tidy(sentence) if sentence.strip() else "":
            languages = detector.detect(LINK.sub(" ", untagged(source)))
            for segment in Speller(languages, readings).segments(source, tagger):
                if pause:
                    yield Segment((), segment.language, "", pause=pause)
                    pause = 0.0
                yield segment
    if pause:
        yield Segment((), detector.detect("").main, "", pause=pause)


@dataclass(frozen=True)
class Speller:
    """Spells out one sentence, or any part of it."""

    languages: Languages
    readings: Readings

    def segments(self, source: str, tagger: Tagger) -> Iterator[Segment]:
        """Cuts the user's words rather than the spoken ones, so that each part knows its own."""
        words = untagged(source)
        runs = self._runs(words) if has_words(words) or any(self.readings.find(words)) else []
        if not has_words(spoken := _text(runs)):
            tagger.skip(source)
            return
        total = load(spoken) + load("".join(MARK.findall(source)))
        if total > FULL and (cut := best_cut(source, total, self._whole_spans(source))):
            yield from self.segments(source[:cut], tagger)
            yield from self.segments(source[cut:], tagger)
            return
        for part in _cut_spoken(runs):
            tagged = tagger.tagged(source, _text(part), lambda stretch: _text(self._runs(stretch)))
            yield Segment(tuple(part), self.languages.main, words, tagged)
            source = words = ""

    def _whole_spans(self, source: str) -> list[tuple[int, int]]:
        return [link.span() for link in LINK.finditer(source)] + [
            found[:2] for found in self.readings.find(source)
        ]

    def _runs(self, words: str) -> list[Run]:
        words = self._with_readings(say_links(words, self.languages.main, keep=self.readings.has))
        spelled = [
            part for text, language in self.languages.runs(words) for part in self._spell(text, language)
        ]
        return [_run(text, language) for text, language in _absorb_punctuation(spelled)]

    def _with_readings(self, text: str) -> str:
        if not self.readings.entries:
            return text
        labels = [language for run, language in self.languages.runs(text) for _ in run]

        def languages_at(at: int) -> set[str]:
            return {self.languages.main, self.languages.latin} if LATIN.match(text[at]) else {labels[at]}

        result, end = "", 0
        for found in self.readings.find(text, languages_at):
            gap = text[end : found.start]
            result, end = _apart(_apart(result, gap), found.reading), found.end
        return untagged(_apart(result, text[end:]))

    def _spell(self, text: str, language: str) -> Iterator[tuple[str, str]]:
        """Latin words that are still there once the units have been spelled become runs of their own."""
        spelled = keeping_spaces(text, partial(spell, language=language))
        if language not in CJK_LANGUAGES:
            yield spelled, language
            return
        latin = self.languages.latin
        for index, part in enumerate(LATIN_STRETCH.split(spelled)):
            yield (spell(part, latin), latin) if index % 2 else (part, language)


def _apart(left: str, right: str) -> str:
    """Joined so that the reading of a symbol does not run into the next word."""
    joint = left[-1:] + right[:1]
    return f"{left} {right}" if len(joint) == 2 and joint.isascii() and joint.isalnum() else left + right


def _text(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)


def _absorb_punctuation(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A run with nothing to say joins its neighbour, lest a voice be refused for its language."""
    current = next((language for text, language in parts if has_words(text)), "")
    return merge([(text, current := language if has_words(text) else current) for text, language in parts])


def _run(text: str, language: str) -> Run:
    kana = keeping_spaces(text, to_kana) if language == "ja" else text
    return Run(kana, language, text if language == "ja" else "")


def _cut_spoken(runs: list[Run]) -> Iterator[list[Run]]:
    """The last resort, for one word or number that is too long by itself."""
    text = _text(runs)
    if (total := load(text)) <= FULL:
        if has_words(text):
            yield runs
        return
    cut = best_cut(text, total) or len(text) // 2
    for start, end in ((0, len(text[:cut].rstrip())), (cut, len(text))):
        part, at = [], 0
        for run in runs:
            if kept := run.text[max(0, start - at) : max(0, end - at)]:
                part.append(run if kept == run.text else Run(kept, run.language))
            at += len(run.text)
        yield from _cut_spoken(part)
