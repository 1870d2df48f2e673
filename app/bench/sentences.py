"""Real sentences, each with the seconds of speech that a model which draws tokens is held to for it.

Holding the length makes runs comparable, and gives a stand-in checkpoint the trained model's cost.
"""

from ...runtime.voices.voice import Voice

SENTENCES = {
    "en": {
        "The morning train to the coast leaves from platform nine, so please keep your ticket ready.": 5.0,
        "A light rain is expected in the hills later this afternoon.": 3.4,
        "If you change at the junction, cross the bridge and follow the signs to the harbour line.": 6.0,
        "Tea, coffee and sandwiches are sold in the third carriage until noon.": 4.2,
        "We are sorry for the short delay this morning.": 2.6,
        "Passengers with bicycles should use the doors at the rear, where there is more room to stand.": 5.4,
        "Lost property is kept at the office beside the main entrance.": 3.8,
        "Thank you for travelling with us today, and we hope to see you again very soon.": 4.6,
    },
    "zh": {
        "开往海边的早班列车从九号站台出发，请提前准备好车票。": 5.0,
        "今天下午山区可能会有一阵小雨。": 3.4,
        "需要换乘的旅客请走过天桥，沿着黄色的标志前往港口方向的站台。": 6.0,
        "中午以前，第三节车厢供应茶水和点心。": 4.2,
        "列车稍有晚点，请您谅解。": 2.6,
        "携带自行车的旅客请从车尾上车，那里的空间更加宽敞。": 5.4,
        "失物招领处就在车站正门的旁边。": 3.8,
        "感谢您乘坐本次列车，期待很快与您再次相见。": 4.6,
    },
}
PARAGRAPH_SENTENCES = 6
HELD_SECONDS = {sentence: seconds for table in SENTENCES.values() for sentence, seconds in table.items()}


def held_seconds(text: str) -> float:
    """0 for any other text. A stream starts with a sentence's first clause, which gets its share."""
    shares = (seconds * len(text) / len(whole) for whole, seconds in HELD_SECONDS.items() if text in whole)
    return next(shares, 0.0)


def sentences_for(voice: Voice) -> list[str]:
    return list(SENTENCES.get(voice.language, SENTENCES["en"]))


def paragraph_for(voice: Voice) -> str:
    return " ".join(sentences_for(voice)[:PARAGRAPH_SENTENCES])
