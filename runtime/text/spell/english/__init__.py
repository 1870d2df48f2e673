"""English. The most particular readings go first, and whatever figures are left are plain numbers."""

from . import codes, dates, plain, quantities, times, words

_STEPS = (words.rules, dates.rules, codes.rules, times.rules, quantities.rules, plain.rules)


def spell(text: str) -> str:
    for rules in _STEPS:
        text = rules(text)
    return text
