"""Characters with several readings, where pypinyin's dictionary of phrases does not settle which."""

import re

WORDS: dict[str, str] = {
    "很长": "hen3 chang2",
}

# For a character that stands alone as a word: its reading, if the words around it match. Each neighbour
# is written WORD/TAG, with jieba's tags, and is just "/" at the edge of a clause. The first match wins.
PRONOUN, NUMBER, DEGREE = (
    r".*/r",
    r".*/m.*|[这那哪每几两此]/.*",
    r"(很|太|真|更|最|好|挺|较|不|多|非常|特别|比较|这么|那么|多么|越|有点|十分)/.*",
)
ANY, EDGE, VERB, NOUN = ".*", "/", ".*/v.*", ".*/n.*"
RULES = {
    "地": [(r".*/(a|ad|d|z|i|l|b)|(.)\2/.*", r".*/(v.*|p|d|a|l|i|n.*)", "de5"), (r"..+/.*", VERB, "de5")],
    "得": [
        (rf"{PRONOUN}|.*/[dt]|{EDGE}", r".*/(v.*|p|d|ad)", "dei3"),
        (r".*/[vaz].*", ".+/.*", "de5"),
        (ANY, DEGREE, "de5"),
    ],
    "长": [(DEGREE, ANY, "chang2"), (ANY, "[得了着出满在成]/.*", "zhang3"), (ANY, ANY, "chang2")],
    "还": [(ANY, "(钱|书|款|债|给|回去|回来|了)/.*", "huan2"), (ANY, EDGE, "huan2")],
    "行": [(NUMBER, ANY, "hang2")],
    "只": [(NUMBER, f"{NOUN}|{EDGE}", "zhi1")],
    "重": [(DEGREE, ANY, "zhong4"), (ANY, VERB, "chong2")],
    "种": [(NUMBER, ANY, "zhong3"), (ANY, f"[了着在过]/.*|{NOUN}|{NUMBER}", "zhong4")],
    "数": [(ANY, "[了着到一]/.*|一下/.*", "shu3")],
    "教": [(ANY, ".+/.*", "jiao1")],
    "干": [(DEGREE, ANY, "gan1"), (ANY, "(了|的)/.*", "gan1")],
    "为": [(r"(称|选|视|定|改|分|变|设|评|约)[^/]*/.*", ANY, "wei2"), (ANY, r".*/m", "wei2")],
    "调": [(ANY, r"[到成高低大小亮暗至为好一]./.*|[到成高低大小亮暗至为好]/.*", "tiao2")],
    "弹": [(ANY, ".+/.*", "tan2")],
    "倒": [(ANY, "(水|茶|酒|垃圾|一杯|杯|点)/.*", "dao4"), (ANY, "[了在下]/.*", "dao3")],
    "背": [(ANY, "[着起上]/.*", "bei1")],
    "空": [("(有|没|没有|抽)/.*", ANY, "kong4")],
    "觉": [(ANY, ANY, "jiao4")],
    "量": [(ANY, "(了|一下|体温|血压|身高)/.*", "liang2")],
    "切": [(ANY, ANY, "qie1")],
    "假": [(r"(请|放|休|个|天)[^/]*/.*", ANY, "jia4")],
    "处": [(ANY, "在/.*", "chu3")],
    "谁": [(ANY, ANY, "shei2")],
}


def reading_alone(word: str, before: tuple[str, str], after: tuple[str, str]) -> list[str] | None:
    for left, right, reading in RULES.get(word, ()):
        if re.fullmatch(left, "/".join(before)) and re.fullmatch(right, "/".join(after)):
            return [reading]
    return None
