"""Text in whichever encoding it was saved.

Short Chinese, Japanese and Korean texts are often valid in several encodings at once. Each reading is scored
by how likely its characters are in that language, and a close call is put to the user rather than guessed.
"""

import codecs
import io
import math
import re
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from ...runtime.errors import BadInput

BLOCK = 1 << 16
SAMPLE = 1 << 14  # bytes of lines with more than ASCII that the choice rests on
CLEAR_LEAD = math.log(50)  # the best reading must be this many times likelier than the next
ADVICE = "Name its encoding with --encoding, or save it as UTF-8."
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What people mean by these names: the larger sets that Windows saves.
SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc_kr": "cp949"}

PUNCTUATION = "，。、！？：；「」“”（）…　"
SIMPLIFIED = (
    "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里"
    "用道行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心她本前开但因只从想实"
    "日者意无力它与长把机十第公此已工使情明性知全三又关点正业外将两高间由问很最重并物手应向头文体美相见被"
    "利什二等产或新己身果加西月话合回特代内信表化老给世位次度门任常先海通教儿原东声提立及比员解水名真论处"
    "走义各入几口认条平系气题活更别打女变四总何电数安少报才结反受目太量再感务做接必场件计管期市直山金指许"
    "区保至形便空决马科司五基眼书非听白却界达光放强即像难且思完设式色路记南品住告类求程北边张该交万取望觉"
    "领共确传师观清今切让识候带导运笑飞风步改收根言快每车亲服办元请您谢欢迎吗呢吧啊语音测试早晚午号站钱买"
    "吃雨喜稍章"
)
TRADITIONAL = (  # those that differ from the above, and Cantonese
    "這個們來為國說時會對於著過發後裡種經麼學現當沒動還進樣開從實無與長機關點業將兩間問並應頭體見產話內給"
    "門兒東聲員論處義幾認條氣題別變總電數報結務場計許區決馬書聽卻達強難設記類邊張該萬覺領確傳師觀讓識帶導"
    "運飛風車親辦請謝歡嗎語測試號錢買台灣唔係咗佢冇嘅"
)
KANA = "".join(map(chr, [*range(ord("ぁ"), ord("ん") + 1), *range(ord("ァ"), ord("ン") + 1)]))
JAPANESE = KANA + (
    "ー日本人一大年出中時行見月分後前生間上東今金入学高円子外下来気小山話女北午書先名川水半男西電校語土木"
    "聞食車何南万毎白天母火右読友左休父雨私会社事自者地方場手力問明京目通言理体田主題意不作用度強公持野以"
    "思家世多正安院心界教文元重近考画海売知道集別物使品計特朝運終台広住真有口少町料工空急止送切転研足楽起"
    "着店病質待試音声様願次駅第章"
)
KOREAN = (
    "이다는의에을를하가고지한서은로기사도리자대어나시인수아그있일정적들으해니것보부전라게만요제주상스과장"
    "구면와했내우거소여성었국동오마습문세신원없생화경비되무중연안위미계공모학개조회방말러치할간관실유저음"
    "까합입네녕감늘날씨좋반갑랑람십분년월았겠드려른터트"
)


class Legacy(NamedTuple):
    name: str  # as --encoding takes it
    frequent: str
    common: tuple[range, ...]  # codes of its punctuation and everyday characters; the rest are rare
    head_start: float = 0.0  # in log chance, for how often such files are met


GBK = Legacy("gbk", SIMPLIFIED + TRADITIONAL, (range(0xA1A1, 0xA400), range(0xB0A1, 0xD7FA)))
BIG5 = Legacy("big5", SIMPLIFIED + TRADITIONAL, (range(0xA140, 0xA344), range(0xA440, 0xC67F)))
LEGACY = (
    GBK,
    BIG5,
    Legacy("shift_jis", JAPANESE, (range(0x8140, 0x8397), range(0x889F, 0x9873))),
    Legacy("euc_jp", JAPANESE, (range(0xA1A1, 0xA5F7), range(0xB0A1, 0xCFD4)), -4.0),
    Legacy("euc_kr", KOREAN, (range(0xA1A1, 0xA400), range(0xB0A1, 0xC8FF)), -1.5),
)
WESTERN = Legacy("windows-1252", "àáâãäåæçèéêëíîïñóôõöøùúûüßÄÉÖÜ‘’“”–—…«»¡¿€£°\xa0", (), 1.5)
# The log chance of one character of each kind.
ASCII, ACCENT, SYMBOL, FREQUENT, COMMON, RARE = -3.0, -4.0, -7.5, -6.5, -9.5, -15.0
ODD_PAIR = -3.0  # for neighbours that seldom meet
PLAIN = re.compile(r"[\t\n\r -~]")
NOT_TEXT = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f\ufffd]")
NOT_ASCII = re.compile(r"[^\x00-\x7f]")
LATIN_BY_CJK = re.compile(r"(?<=[A-Za-z])[^\x00-\x7f]|[^\x00-\x7f](?=[A-Za-z])")
ACCENT_BY_ACCENT = re.compile(r"[^\x00-\x7f](?=[^\x00-\x7f])")


def find_encoding(file: BinaryIO, name: str, given: str | None = None) -> str:
    """A codec that reads the whole of a seekable file. A byte-order mark outranks `given`."""
    head = file.read(BLOCK)
    marked = next((codec for mark, codec in MARKS.items() if head.startswith(mark)), None)
    codec = marked or (_codec(given) if given else _unmarked_utf16(head))
    if not codec:
        if not _first_bad_line(file, "utf-8"):
            return "utf-8"
        codec = _likeliest(_sample(file), name)
    if line := _first_bad_line(file, codec):
        raise BadInput(
            f"Line {line} of {name} is not valid {codec}: it is damaged, or in another encoding. {ADVICE}"
        )
    return codec


def decode_text(data: bytes, name: str, given: str | None = None) -> str:
    return data.decode(find_encoding(io.BytesIO(data), name, given)).removeprefix("\ufeff")


def _codec(name: str) -> str:
    try:
        "a".encode(name)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        known = ", ".join(legacy.name for legacy in (*LEGACY, WESTERN))
        raise BadInput(f"Unknown encoding {name!r}. Try utf-8, utf-16, {known}.", field="encoding") from None
    codec = codecs.lookup(name).name
    return SUPERSETS.get(codec, codec)


def _first_bad_line(file: BinaryIO, codec: str) -> int | None:
    file.seek(0)
    decoder, line = codecs.getincrementaldecoder(codec)(), 1
    try:
        while block := file.read(BLOCK):
            line += decoder.decode(block).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    except UnicodeError:  # UTF-16 was named, and the file has no byte-order mark
        return line
    return None


def _unmarked_utf16(head: bytes) -> str | None:
    """Only in UTF-16 does every line end, and much of any Latin text, come with a zero byte."""
    texts = {codec: head.decode(codec, "ignore") for codec in ("utf-16-le", "utf-16-be")}
    lines, plain, codec = max(
        (text.count("\n"), len(PLAIN.findall(text)), codec) for codec, text in texts.items()
    )
    if plain > len(head) / 6:
        return codec
    # Fixed-width exports leave a zero before a line's end too, in what is otherwise good UTF-8.
    padded = codec == "utf-16-be" and not NOT_TEXT.search(head.decode("utf-8", "replace")[:-1])
    return codec if lines > head.count(b"\n") / 4 and not padded else None


def _sample(file: BinaryIO) -> bytes:
    file.seek(0)
    sample = b""
    for line in file:
        if not line.isascii() and len(sample := sample + line) >= SAMPLE:
            break
    return sample


def _likeliest(sample: bytes, name: str) -> str:
    as_utf8 = sample.decode("utf-8", "replace")
    errors = as_utf8.count("\ufffd")
    if len(NOT_ASCII.findall(as_utf8)) - errors >= 3 * errors:
        return "utf-8"  # with a few damaged bytes
    readings = []
    for legacy in (*LEGACY, WESTERN):
        with suppress(UnicodeDecodeError):
            text = sample.decode(_codec(legacy.name))
            if (score := _score(text, legacy)) is not None:
                readings.append((score, legacy.name, text))
    if not readings:
        raise BadInput(f"{name} is not text in an encoding that can be recognised. {ADVICE}")
    readings.sort(reverse=True)
    best, encoding, reading = readings[0]
    rivals = [each for each in readings[1:] if each[0] > best - CLEAR_LEAD and each[2] != reading]
    if rivals:
        choices = " or ".join(f"{each} ({_excerpt(text)!r})" for _, each, text in (readings[0], *rivals))
        raise BadInput(f"The encoding of {name} is ambiguous: it could be {choices}. {ADVICE}")
    return _codec(encoding)


def _score(text: str, legacy: Legacy) -> float | None:
    """The log chance of the text; None if it looks nothing like the language."""
    chances = [_chance(character, legacy) for character in NOT_ASCII.findall(text)]
    odd_pairs = len((ACCENT_BY_ACCENT if legacy is WESTERN else LATIN_BY_CJK).findall(text))
    oddities = odd_pairs if legacy is WESTERN else chances.count(RARE)
    if oddities > len(chances) / 2 or (len(chances) > 30 and not {FREQUENT, ACCENT, SYMBOL} & set(chances)):
        return None
    return legacy.head_start + sum(chances) + ASCII * (len(text) - len(chances)) + ODD_PAIR * odd_pairs


def _chance(character: str, legacy: Legacy) -> float:
    if legacy is WESTERN:
        return ACCENT if character in legacy.frequent else SYMBOL
    if character in legacy.frequent or character in PUNCTUATION:
        return FREQUENT
    # GBK holds traditional characters too, but not in order of use.
    return (
        COMMON if _is_common(character, legacy) or (legacy is GBK and _is_common(character, BIG5)) else RARE
    )


def _is_common(character: str, legacy: Legacy) -> bool:
    code = character.encode(SUPERSETS.get(legacy.name, legacy.name), "replace")
    # These two have their later additions in the gaps between the rows.
    added_later = legacy.name in ("gbk", "euc_kr") and code[-1] < 0xA1
    return not added_later and any(int.from_bytes(code) in row for row in legacy.common)


def _excerpt(text: str) -> str:
    start = next(NOT_ASCII.finditer(text)).start()
    return text[max(0, start - 6) : start + 12].strip()
