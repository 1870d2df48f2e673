"""From one sentence to the segments that say it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from .characters import CONTROL_TOKEN, has_words, tidied
from .effects import Effects
from .kana import to_kana
from .language import CJK_LANGUAGES, LATIN, LATIN_STRETCH, Languages
from .length import FULL, SOUND, best_cut, load
from .links import LINK, say_links
from .markup.asides import without_asides
from .normaliser import verbaliser
from .normaliser.classes import roman_value
from .normaliser.tagger import Context
from .pronunciation import from_reading, phrases_in
from .readings import Readings
from .segment import Run, Segment
from .sentences import Sentence
from .spans import Aligned, Span
from .tokens import PAIRS, Effect, Phrase

CELL_OF_FIGURES = regex.compile(r"\d[\d./:-]{0,30}(?=,(?: |$)|$)")
LONE_NUMERAL = regex.compile(r"^(?!X+$|$)X{0,3}(?:IX|IV|V?I{0,3})$")  # as a heading may be
RUN_TOGETHER = regex.compile(r"[A-Za-z0-9]{2}")


def cleaned(sentence: Sentence, readings: Readings) -> Sentence:
    """As captions show it, and with the pronunciations that are written into it."""
    source = tidied(without_asides(Aligned.of(sentence.text), readings.has))
    spans: list[Span[Phrase | Effect]] = []
    for start, end, value in sentence.spans:
        start, end = source.offset(start), source.offset(end)
        if isinstance(value, Phrase) and value.heading:
            if cell := CELL_OF_FIGURES.match(source.text, start):
                spans.append(Span(start, cell.end(), replace(value, spoken=cell[0])))
        elif isinstance(value, Effect) or value.written:
            spans.append(Span(start, end, value))
    result, reached = Sentence(source.text), 0
    for span in sorted([*spans, *phrases_in(source.text, readings.has)], key=lambda span: span.start):
        if isinstance(span.value, Effect) or span.start >= reached:
            result.spans.append(span)
            reached = max(reached, span.end)
    return result


def stretches(sentence: Sentence) -> Iterator[tuple[Aligned, Phrase | None]]:
    """Its own words, and in place of each phrase the words to say for that."""
    at = 0
    for start, end, value in sentence.spans:
        if isinstance(value, Phrase):
            yield Aligned.of(sentence.text[at:start], at), None
            yield Aligned.standing_for(value.spoken, start, end), value
            at = end
    yield Aligned.of(sentence.text[at:], at), None


@dataclass(frozen=True)
class Segmenter:
    """Normalises one sentence, or any part of it."""

    languages: Languages
    readings: Readings

    def segments(self, sentence: Sentence, effects: Effects) -> Iterator[Segment]:
        """Cuts the user's words rather than the spoken ones, so that each part knows its own."""
        source = sentence.text
        tags = [(at, value.name) for at, _, value in sentence.spans if isinstance(value, Effect)]
        is_sayable = has_words(source) or len(tags) < len(sentence.spans) or any(self.readings.find(source))
        runs = self._runs(sentence) if is_sayable else []
        if load(_text(runs)) <= 2 * FULL:  # else it will be cut anyway, and kana cost much
            runs = _with_kana(runs)
        if not has_words(spoken := _text(runs)):
            effects.skip(tag for _, tag in tags)
            return
        total = load(spoken) + SOUND * len(tags)
        if total > FULL and (cut := best_cut(source, total, self._whole_spans(sentence))):
            for half in sentence.split(cut):
                yield from self.segments(_stripped(half), effects)
            return
        for part in _cut_spoken(_with_kana(runs)):
            tagged = effects.tagged(_text(part), ((_place(part, at, tag), tag) for at, tag in tags))
            yield Segment(tuple(part), self.languages.main, source, tagged)
            source, tags = "", []

    def _whole_spans(self, sentence: Sentence) -> list[tuple[int, int]]:
        spans = (*sentence.spans, *self.readings.find(sentence.text))
        return [link.span() for link in LINK.finditer(sentence.text)] + [span[:2] for span in spans]

    def _runs(self, sentence: Sentence) -> list[Run]:
        """Words that replace others are normalised along with their neighbours. Phonemes stand alone."""
        runs: list[Run] = []
        text = Aligned()
        for words, phrase in self._with_readings(sentence):
            if phrase and (phrase.ipa or phrase.pinyin):
                runs += [*self._normalised(text), self._pronounced(words, phrase)]
                text = Aligned()
                continue
            words = self._said(words, phrase) if phrase else words
            if RUN_TOGETHER.match(text.text[-1:] + words.text[:1]):  # lest a symbol's reading run into a word
                text += Aligned.standing_for(" ", words.origins[0][0], words.origins[0][0])
            text += words
        text = text.sub(LONE_NUMERAL, lambda found: str(roman_value(found[0]))) if not runs else text
        return list(_merged(runs + self._normalised(text)))

    def _with_readings(self, sentence: Sentence) -> Iterator[tuple[Aligned, Phrase | None]]:
        """Its stretches, with a phrase too for each word that the lexicon has."""
        for words, phrase in stretches(sentence):
            end = 0
            if not phrase:
                words = say_links(words, self.languages.main, keep=self.readings.has)
                for start, stop, reading in self._entries_in(words.text):
                    entry = from_reading(words.text[start:stop], reading)
                    yield words[end:start], None
                    yield words[start:stop].said_as(entry.spoken), entry
                    end = stop
            yield words[end:], phrase

    def _entries_in(self, text: str) -> Iterator[Span[str]]:
        if self.readings.entries:
            labels = [language for run, language in self.languages.runs(text) for _ in run]
            latin = {self.languages.main, self.languages.latin}
            yield from self.readings.find(text, lambda at: latin if LATIN.match(text[at]) else {labels[at]})

    def _said(self, words: Aligned, phrase: Phrase) -> Aligned:
        language = verbaliser(self.languages.main)
        if phrase.value:
            return words.said_as(
                language.said(phrase.value, Context(language.locale, words.text, 0, len(words.text)))
            )
        if phrase.heading:
            said = language.normalised(Aligned.of(label := f"{phrase.heading}: {words.text}"))
            return words.said_as(said.text[said.offset_before(len(label) - len(words.text)) :].strip())
        return words

    def _pronounced(self, words: Aligned, phrase: Phrase) -> Run:
        if phrase.pinyin:
            return Run(words.text, "zh", pinyin=phrase.pinyin, origins=words.origins)
        runs = self._normalised(words)
        words = words.said_as(_text(runs) or words.text)
        return Run(words.text, runs[0].language, ipa=phrase.ipa, origins=words.origins)

    def _normalised(self, text: Aligned) -> list[Run]:
        """Latin words that are still there once the units have been said become runs of their own."""
        runs, at = [], 0
        for stretch, language in self.languages.runs(text.text):
            said = self._in(language, text[at : (at := at + len(stretch))])
            parts, start = LATIN_STRETCH.split(said.text) if language in CJK_LANGUAGES else [said.text], 0
            for index, part in enumerate(parts):
                words, its_language = said[start : (start := start + len(part))], language
                if index % 2:
                    words = self._in(its_language := self.languages.latin, words)
                runs.append(Run(words.text, its_language, origins=words.origins))
        return runs

    def _in(self, language: str, text: Aligned) -> Aligned:
        """The spaces at its ends stay."""
        start, core = len(text.text) - len(text.text.lstrip()), text.strip()
        said = verbaliser(language).normalised(core, self.languages.home).sub(CONTROL_TOKEN, " ")
        return text[:start] + said.strip() + text[start + len(core.text) :]


def _stripped(half: Sentence) -> Sentence:
    """Without the space at which it was cut."""
    if lead := len(half.text) - len(half.text.lstrip()):
        half = Sentence(
            half.text[lead:], [Span(max(0, a - lead), max(0, b - lead), value) for a, b, value in half.spans]
        )
    return Sentence(half.text.rstrip(), half.spans)


def _text(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)


def _place(runs: list[Run], in_source: int, tag: str) -> int:
    """Where a tag falls in the spoken text. A pair takes in the whole of any number that it touches."""
    at = 0
    for run in runs:
        count = (run.aligned.offset_before if tag in PAIRS else run.aligned.offset)(in_source)
        if count < len(run.origins):
            return at + (min(len(to_kana(run.written[:count])), len(run.text)) if run.written else count)
        at += len(run.text)
    return at


def _merged(runs: list[Run]) -> Iterator[Run]:
    """A run with nothing to say takes its neighbour's language, lest a voice be refused for its own."""
    current = next((run.language for run in runs if has_words(run.text)), "")
    labelled = [
        (current := run.language if has_words(run.text) else current, run) for run in runs if run.text
    ]
    for (language, is_exact), pairs in groupby(labelled, lambda pair: (pair[0], pair[1].is_exact)):
        group = [run for _, run in pairs]
        origins = tuple(origin for run in group for origin in run.origins)
        yield from group if is_exact else [Run(_text(group), language, origins=origins)]


def _with_kana(runs: list[Run]) -> list[Run]:
    return [
        replace(run, text=to_kana(run.text), written=run.text)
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
                origins = run.origins[:1] * len(kept)
                part.append(run if kept == run.text else Run(kept, run.language, origins=origins))
            at += len(run.text)
        yield from _cut_spoken(part)
