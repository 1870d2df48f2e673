"""In scripts and subtitles: who speaks a line, and the directions in it that nobody speaks."""

from collections.abc import Collection

import regex

from ...runtime.text.characters import SOUND, UNSPACED

NAME = r"(?:\p{L}[\w'’.·#-]{0,19}(?: (?:[\p{Lu}\d#][\w'’.-]{0,19}|\p{Ll}{2,3}(?= \p{Lu}))){0,3})"
ASIDE = r"(?: ?[(（\[][^()（）\[\]]{1,80}[)）\]])?"
# A bullet, a number or a time.
LEAD = r"(?:(?:[-*•]|\d{1,4}[.)]|[\[(]?\d\d?(?::\d\d){1,2}(?:[.,]\d{1,3})?[\])]?) |\d{1,4}、)?"
# "Ana:", "ANA (aside):", "**Ana:**", "[Ana]:", "【安娜】："
LABEL = regex.compile(
    rf"\s*{LEAD}[*_]{{0,2}}[\[【]?(?P<name>{NAME})[\]】]?[*_]{{0,2}}{ASIDE}[*_]{{0,2}}"
    r" ?(?::(?!//|(?<=\d:)\d)|：)(?:[*_]{1,2}(?!\S))?\s*"
)
# Only for a name of the cast: alone on its line, as in a screenplay, or before a dash.
BARE_LABEL = regex.compile(rf"\s*[*_]{{0,2}}(?P<name>{NAME})[*_]{{0,2}}{ASIDE}(?:\s*$| [-–—] )")
NO_SPEAKER = regex.compile(
    r"(?i)(?:note|warning|error|caution|attention|alert|notice|reminder|remember|tip|hint|info|status|example"
    r"|title|author|date|time|subject|from|to|source|step|chapter|part|line|item|row|page|day)(?: \w+)?"
    rf"|注意?|警告|错误|提示|提醒|通知|备注|标题|作者|日期|时间|地点|来源|步骤.?|第.+|.*[说道问]|[{UNSPACED}]{{7}}.*"
)
SCENE_LABEL = regex.compile(r"(?i)scene|act|setting|cast|characters|sfx|fx|music|sound|场景|人物|音效|音乐")
# Markup has square brackets too: a link, a pause, a pronunciation.
SQUARE = regex.compile(
    r"(?P<markup>(?:\[[\p{Latin}\d]{1,4}\]){2,}|\[[^\[\]]*\]\((?:/|#|https?:)[^()]*\)|\[pause:[^\[\]]*\])"
    r"|\[[^\[\]]{1,200}\]|【[^【】]{1,200}】",
    regex.I,
)
ROUND = regex.compile(
    r"(?<!\])[*_]?[(（](?P<words>[^()（）]{1,200})[)）][*_]?|(?<!\S)\*(?P<starred>[\p{L} ]{2,40})\*(?!\S)"
)
ACTION = regex.compile(
    r"(?i)(?:\p{L}+ )?(?:(?:laugh|chuckle|giggle|sigh|gasp|cough|groan|sob|sniff|shout|whisper"
    r"|smile|grin|nod|shrug|pause|clear|snort|scream|yawn)\p{L}*|beat|aside|\p{L}{3,}ly)(?: \p{L}+)?"
    r"|.{0,3}(?:笑|叹|哭|咳|停顿|沉默|掌声|音乐|小声|低声|大声|点头|摇头).{0,3}"
)
BETWEEN_SENTENCES = regex.compile(r"(?:^|[.!?…。！？\])）】])[\"'”’」]?\s*$")
SENTENCE = regex.compile(r"[.!?…。！？]")


def labelled(line: str, cast: Collection[str] = ()) -> tuple[str, str]:
    """The name before a colon, or "", and the rest."""
    bare = BARE_LABEL.match(line) if cast else None
    found = bare if bare and bare["name"].casefold() in cast else LABEL.match(line)
    return (found["name"], line[found.end() :]) if found else ("", line)


def may_speak(name: str) -> bool:
    return (
        bool(name) and not name[0].islower() and not NO_SPEAKER.fullmatch(name) and not is_scene_label(name)
    )


def is_scene_label(name: str) -> bool:
    """As in "Scene 2: a kitchen"."""
    return bool(SCENE_LABEL.fullmatch(name.rstrip("0123456789 ")))


def without_directions(text: str, *, in_subtitles: bool = False) -> str:
    """Round brackets within a sentence hold its own words, and in subtitles so do those around a sentence."""

    def square(found: regex.Match[str]) -> str:
        return found[0] if found["markup"] or (SOUND.fullmatch(found[0]) and not in_subtitles) else ""

    def round(found: regex.Match[str]) -> str:
        if found["starred"]:
            return "" if ACTION.fullmatch(found["starred"]) else found[0]
        stands_alone = BETWEEN_SENTENCES.search(found.string[max(found.start() - 8, 0) : found.start()])
        is_speech = in_subtitles and SENTENCE.search(found["words"])
        return "" if (stands_alone and not is_speech) or ACTION.fullmatch(found["words"]) else found[0]

    return " ".join(ROUND.sub(round, SQUARE.sub(square, text)).split())
