"""Japanese to kana."""


def to_kana(text: str) -> str:
    return text
