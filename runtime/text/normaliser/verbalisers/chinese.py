"""Mandarin and Cantonese. Their data is simplified, and traditional text gets traditional words."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...spans import Span
from ..locales import Locale
from ..tagger import Context
from .cjk import Cjk


class Chinese(Cjk):
    def __init__(self, locale: Locale) -> None:
        super().__init__(locale)
        pairs = locale.lists["traditional"]
        self._simplified = {ord(full): simple for simple, full in map(tuple, pairs)}
        self._traditional = {ord(simple): full for simple, full in map(tuple, [*pairs, "幺一"])}

    def edits(self, text: str) -> Iterator[Span[str]]:
        han = "".join(re.findall("[一-鿿]", text))  # each script's old encoding lacks the other's characters
        simplified, traditional = (len(han.encode(encoding, "ignore")) for encoding in ("gb2312", "big5"))
        is_traditional = (
            self.locale.data["traditional"] if simplified == traditional else traditional > simplified
        )
        for start, end, words in super().edits(text.translate(self._simplified)):
            yield Span(start, end, words.translate(self._traditional) if is_traditional else words)

    def figure(self, at: Context) -> str:
        is_ranked = at.cued("ranked")
        if at.written == "2":
            return "两" if at.cued("pair_of") and not is_ranked else "二"
        return super().figure(at).replace("两", "二") if is_ranked else super().figure(at)

    def cardinal(self, groups: list[tuple[int, str]]) -> str:
        names, said = ["", *self.locale.lists["myriads"]], ""
        for (_, previous), (group, name) in pairwise([(0, ""), *groups]):
            if said and (group < 1000 or names.index(previous) - names.index(name) > 1):
                said += "零"
            if name == "亿":
                said = said.replace("万亿", "万")  # 一万两千亿
            said += ("两" if group == 2 and name and not said else self._group(group, leads=not said)) + name
        return re.sub("^一十", "十", said)

    def digit(self, figure: str, style: str) -> str:
        return self.words["digits"][int(figure)] if style == "serial" else super().digit(figure, style)

    def year(self, figures: str) -> str:
        return "".join(self.digit(figure, "serial") for figure in figures)

    def _group(self, group: int, *, leads: bool) -> str:
        figures = zip(self.year(f"{group:04}"), ("千", "百", "十", ""), strict=True)
        said = "".join(figure + place * (figure != "零") for figure, place in figures)
        said = re.sub("零+", "零", said).strip("零").replace("二千", "两千")
        return re.sub("^二百", "两百", said) if leads else said
