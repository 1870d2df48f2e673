"""From one sentence to the segments that say it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from .characters import has_words
from .language import CJK_LANGUAGES, LATIN, LATIN_STRETCH, Languages
from .length import FULL, best_cut, load
from .links import LINK, say_links
from .placeholders import Placeholders
from .pronunciation import Pronunciation, from_reading
from .readings import Readings
from .say_as import say_as
from .segment import Run, Segment
from .spell import spell
from .spell.characters import lone_numeral
from .spell.kana import to_kana
from .tags import MARK, Tagger, keeping_spaces, untagged


@dataclass(frozen=True)
class Normaliser:
    """Spells out one sentence, or any part of it."""

    languages: Languages
    readings: Readings
    phrases: Placeholders[Pronunciation]

    def segments(self, source: str, tagger: Tagger) -> Iterator[Segment]:
        """Cuts the user's words rather than the spoken ones, so that each part knows its own."""
        words = untagged(source)
        is_sayable = has_words(words) or self.phrases.any_in(words) or any(self.readings.find(words))
        runs = self._runs(lone_numeral(words)) if is_sayable else []
        if load(_text(runs)) <= 2 * FULL:  # else it will be cut anyway, and kana cost much
            runs = _with_kana(runs)
        if not has_words(spoken := _text(runs)):
            tagger.skip(source)
            return
        total = load(spoken) + load("".join(MARK.findall(source)))
        if total > FULL and (cut := best_cut(source, total, self._whole_spans(source))):
            yield from self.segments(source[:cut], tagger)
            yield from self.segments(source[cut:], tagger)
            return
        runs = _with_kana(runs)
        words = untagged(self.phrases.expand(words, lambda phrase: phrase.written))
        for part in _cut_spoken(runs):
            tagged = tagger.tagged(
                source, _text(part), lambda stretch: _text(_with_kana(self._runs(stretch)))
            )
            yield Segment(tuple(part), self.languages.main, words, tagged)
            source = words = ""

    def _whole_spans(self, source: str) -> list[tuple[int, int]]:
        return [link.span() for link in LINK.finditer(source)] + [
            found[:2] for found in self.readings.find(source)
        ]

    def _runs(self, words: str) -> list[Run]:
        """Words that replace others are spelled out along with their neighbours. Phonemes stand alone."""
        runs: list[Run] = []
        text = ""
        for part in self._parts(say_links(words, self.languages.main, keep=self.readings.has)):
            if isinstance(part, str):
                text = _apart(text, part)
            elif part.ipa or part.pinyin:
                runs += [*self._spelled(text), self._pronounced(part)]
                text = ""
            else:
                text = _apart(text, say_as(part.kind, part.spoken, self.languages.main))
        return list(_merged(runs + self._spelled(text)))

    def _parts(self, text: str) -> Iterator[str | Pronunciation]:
        """The text, with a phrase for each that the writer or the lexicon has given."""
        end = 0
        if self.readings.entries:
            labels = [language for run, language in self.languages.runs(text) for _ in run]

            def languages_at(at: int) -> set[str]:
                return {self.languages.main, self.languages.latin} if LATIN.match(text[at]) else {labels[at]}

            for found in self.readings.find(text, languages_at):
                yield from self.phrases.split(text[end : found.start])
                yield from_reading(text[found.start : found.end], found.reading)
                end = found.end
        yield from self.phrases.split(text[end:])

    def _pronounced(self, phrase: Pronunciation) -> Run:
        if phrase.pinyin:
            return Run(phrase.spoken, "zh", pinyin=phrase.pinyin)
        runs = self._spelled(phrase.spoken)
        return Run(_text(runs) or phrase.spoken, runs[0].language, ipa=phrase.ipa)

    def _spelled(self, text: str) -> list[Run]:
        stretches = self.languages.runs(keeping_spaces(text, untagged))
        return [run for stretch, language in stretches for run in self._spell(stretch, language)]

    def _spell(self, text: str, language: str) -> Iterator[Run]:
        """Latin words that are still there once the units have been spelled become runs of their own."""
        spelled = keeping_spaces(text, partial(spell, language=language, home=self.languages.home))
        if language not in CJK_LANGUAGES:
            yield Run(spelled, language)
            return
        latin = self.languages.latin
        for index, part in enumerate(LATIN_STRETCH.split(spelled)):
            yield Run(spell(part, latin), latin) if index % 2 else Run(part, language)


def _apart(left: str, right: str) -> str:
    """Joined so that the reading of a symbol does not run into the next word."""
    joint = left[-1:] + right[:1]
    return f"{left} {right}" if len(joint) == 2 and joint.isascii() and joint.isalnum() else left + right


def _text(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)


def _merged(runs: list[Run]) -> Iterator[Run]:
    """A run with nothing to say takes its neighbour's language, lest a voice be refused for its own."""
    current = next((run.language for run in runs if has_words(run.text)), "")
    labelled = [
        (current := run.language if has_words(run.text) else current, run) for run in runs if run.text
    ]
    for (language, is_exact), pairs in groupby(labelled, lambda pair: (pair[0], pair[1].is_exact)):
        group = [run for _, run in pairs]
        yield from group if is_exact else [Run(_text(group), language)]


def _with_kana(runs: list[Run]) -> list[Run]:
    return [
        replace(run, text=keeping_spaces(run.text, to_kana), written=run.text)
        if run.language == "ja" and not run.written
        else run
        for run in runs
    ]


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
