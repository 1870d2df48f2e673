"""Real sentences, each with the number of speech tokens (50 a second) that CosyVoice is held to for it.

Holding the length makes runs comparable, and gives a stand-in checkpoint the trained model's cost.
"""

from ...runtime.voices.voice import Voice

SENTENCES = {
    "en": {
        "The morning train to the coast leaves from platform nine, so please keep your ticket ready.": 250,
        "A light rain is expected in the hills later this afternoon.": 170,
        "If you change at the junction, cross the bridge and follow the signs to the harbour line.": 300,
        "Tea, coffee and sandwiches are sold in the third carriage until noon.": 210,
        "We are sorry for the short delay this morning.": 130,
        "Passengers with bicycles should use the doors at the rear, where there is more room to stand.": 270,
        "Lost property is kept at the office beside the main entrance.": 190,
        "Thank you for travelling with us today, and we hope to see you again very soon.": 230,
    },
    "zh": {
        "开往海边的早班列车从九号站台出发，请提前准备好车票。": 250,
        "今天下午山区可能会有一阵小雨。": 170,
        "需要换乘的旅客请走过天桥，沿着黄色的标志前往港口方向的站台。": 300,
        "中午以前，第三节车厢供应茶水和点心。": 210,
        "列车稍有晚点，请您谅解。": 130,
        "携带自行车的旅客请从车尾上车，那里的空间更加宽敞。": 270,
        "失物招领处就在车站正门的旁边。": 190,
        "感谢您乘坐本次列车，期待很快与您再次相见。": 230,
    },
}
PARAGRAPH_SENTENCES = 6
HELD_TOKENS = {sentence: tokens for table in SENTENCES.values() for sentence, tokens in table.items()}


def sentences_for(voice: Voice) -> list[str]:
    return list(SENTENCES.get(voice.language, SENTENCES["en"]))


def paragraph_for(voice: Voice) -> str:
    return " ".join(sentences_for(voice)[:PARAGRAPH_SENTENCES])
