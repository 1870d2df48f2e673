"""Characters with several readings, where pypinyin's dictionary of phrases does not settle which."""

import re

Tagged = tuple[str, str]  # a word and its part of speech, as jieba writes it

COUNT = "[一二两三四五六七八九十百千几每这那哪半]"
# Each pattern finds, within a longer word, one character that has this reading.
WITHIN_WORDS = {
    "de5": r"(?<=^[^不获取赢难心所应求夺博习自非只必彼可易购测换])得(?=[^失主分奖]?$)"
    r"|(?<=(.).)(?<=\1)地$|^地(?=[说问看笑走叫喊]$)",
    "chang2": r"^长(?![大得辈老相子女孙兄官者高胖出满成进势见])"
    r"|(?<=[很太更最较全总时身周波加超变拉延细漫修狭专擅特])长",
    "chong2": r"^重(?=[启试置装写读做发连播放拨来建组设排算新复])",
    "zhi1": rf"(?<={COUNT})只(?![是有要能会好])",
    "hang2": rf"(?<={COUNT})行(?![人为动])|(?<=[换首末空令逐多])行$",
    "huan2": r"^还(?=[款钱债贷书给清原])",
    "qie1": r"^切(?=[换片菜开成割断除分])",
    "shu3": r"^数(?=一[数下])|(?<=数一)数$",
    "cha4": r"^差(?=[点劲得])",
    "dai4": r"^大(?=夫$)",
    "er5": r"(?<=[^女婴孤幼胎男健少宠患育小生弃妻])儿$",
    "bu5": r"(?<=[对来受看听找买吃说做想忍了舍])不(?=[起及了见懂到住得]$)",
}
NEUTRAL_ENDINGS = """
    东西 朋友 头发 衣服 事情 时候 喜欢 明白 清楚 漂亮 舒服 告诉 认识 意思 休息 客气 麻烦 先生 学生 大夫 答应
    消息 名字 眼睛 耳朵 豆腐 热闹 商量 收拾 打算 窗户 钥匙 故事 关系 部分 谢谢 爸爸 妈妈 哥哥 姐姐 弟弟 妹妹
    爷爷 奶奶 叔叔 宝宝 星星 太太 看看 试试 想想
""".split()  # noqa: SIM905

# For a character that is a word by itself: its reading, if the words before and after it match. A neighbour
# is written WORD/TAG, and is just "/" at the edge of a clause. The first match wins.
ANY, EDGE, WORD, VERB, NOUN = ".*", "/", ".+/.*", ".*/v.*", ".*/n.*"
NUMBER = r".*/m.*|[这那哪每几两此]/.*"
DEGREE = r"(很|太|真|更|最|好|挺|较|不|多|非常|特别|比较|这么|那么|多么|越|有点|十分)/.*"
ALONE = {
    "地": [(r"(.)\1/.*|..+/(a|ad|d|z|i|l|b)", ANY, "de5"), (r"..+/.*", VERB, "de5")],
    "得": [
        (r".*/[rdt]|/", r"[了到分]/.*", "de2"),
        (r".*/[rdt]|/", r".*/(v.*|p|d|ad?)|小心/.*", "dei3"),
        (r".*/[vaz].*", WORD, "de5"),
        (ANY, DEGREE, "de5"),
    ],
    "长": [(DEGREE, ANY, "chang2"), (ANY, "[得了着出满在成]/.*", "zhang3"), (ANY, ANY, "chang2")],
    "还": [(ANY, f"(钱|书|款|债|给|回去|回来|了)/.*|{EDGE}", "huan2")],
    "行": [(NUMBER, ANY, "hang2")],
    "只": [(NUMBER, f"{NOUN}|{EDGE}", "zhi1")],
    "重": [(DEGREE, ANY, "zhong4"), (ANY, VERB, "chong2")],
    "种": [(NUMBER, ANY, "zhong3"), (ANY, f"[了着在过]/.*|{NOUN}|{NUMBER}", "zhong4")],
    "数": [(ANY, "([了着到一]|一下)/.*", "shu3")],
    "教": [(ANY, WORD, "jiao1")],
    "干": [(DEGREE, ANY, "gan1")],
    "为": [(r"[称选视定改分变设评约调].*", ANY, "wei2"), (ANY, ".*/m", "wei2")],
    "调": [(ANY, "[到成高低大小亮暗至为好一].*", "tiao2")],
    "弹": [(ANY, WORD, "tan2")],
    "倒": [(ANY, "(水|茶|酒|垃圾|一杯|杯|点)/.*", "dao4"), (ANY, "[了在下]/.*", "dao3")],
    "背": [(ANY, "[着起上]/.*", "bei1")],
    "空": [("(有|没|没有|抽)/.*", ANY, "kong4")],
    "觉": [(ANY, ANY, "jiao4")],
    "量": [(ANY, "(了|一下|体温|血压|身高)/.*", "liang2")],
    "切": [(ANY, ANY, "qie1")],
    "假": [("[请放休个天].*", ANY, "jia4")],
    "处": [(ANY, "在/.*", "chu3")],
    "谁": [(ANY, ANY, "shei2")],
}


def corrected(syllables: list[str], word: str, before: Tagged, after: Tagged) -> list[str]:
    """The dictionary's `syllables` for a word, put right by the characters and words around each."""
    if len(word) == 1:
        for left, right, reading in ALONE.get(word, ()):
            if re.fullmatch(left, "/".join(before)) and re.fullmatch(right, "/".join(after)):
                return [reading]
        return syllables
    readings = {
        found.start(): reading
        for reading, pattern in WITHIN_WORDS.items()
        for found in re.finditer(pattern, word)
    }
    if word[-2:] in NEUTRAL_ENDINGS:
        readings[len(word) - 1] = syllables[-1][:-1] + "5"
    return [readings.get(index, syllable) for index, syllable in enumerate(syllables)]
