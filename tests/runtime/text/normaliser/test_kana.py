import cProfile
import pstats
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosyvoice_lite.runtime.text import kana
from cosyvoice_lite.runtime.text.reader import read

needs_ja = pytest.mark.skipif(not kana.available(), reason="needs the ja extra")


def run(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300, check=True
    )


def test_without_the_extra_nothing_changes_and_analysis_says_what_to_install():
    done = run("""
import sys
sys.modules["pyopenjtalk"] = None
from cosyvoice_lite.runtime.errors import MissingExtra
from cosyvoice_lite.runtime.text import kana
assert kana.to_kana("今日は") == "今日は"
try:
    kana.analyse("今日は")
except MissingExtra as error:
    print(error)
""")
    assert "'ja' extra" in done.stdout


@needs_ja
def test_open_jtalk_loads_only_for_japanese_and_prints_nothing():
    done = run("""
import sys
from cosyvoice_lite.runtime.text import kana
assert kana.to_kana("Hello, 안녕") == "Hello, 안녕" and "pyopenjtalk" not in sys.modules
for text in ["今日は", "ーーあ", "ー", "々", "ゃ", "ッ", "、あ。。", "𠮷𩸽", "ア" * 3000, "九" * 3000]:
    assert kana.to_kana(text)
""")
    assert (done.stdout, done.stderr) == ("", "")


@needs_ja
def test_long_text_is_cut_between_words():
    assert kana.to_kana("私は銀行へ行きます。" * 150) == "ワタシワギンコーエイキマス。" * 150
    assert kana.to_kana("新幹線と銀行の" * 150) == "シンカンセントギンコーノ" * 150


@needs_ja
@given(
    st.lists(
        st.sampled_from([*"今日はへをーっ々鬱龘ヴ、。！「」 \0\ud800😊", "Wi-Fi", "café"]), max_size=12
    ).map("".join)
)
def test_all_but_japanese_stays_as_it_is(text):
    def others(text):
        return re.sub("[々ぁ-ヾ一-鿿、。]", "", text)

    assert others(kana.to_kana(text)) == others(text)


@needs_ja
def test_threads_do_not_disturb_each_other():
    texts = ["今日はいい天気です", "鉛筆を三本ください", "東京へ行きます"] * 20
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(kana.to_kana, texts)) == [kana.to_kana(text) for text in texts]


@needs_ja
def test_analysis_gives_the_words_and_survives_what_c_cannot_take():
    words = kana.analyse("私は\0\ud800猫")
    assert [word["pron"] for word in words if word["pos"] != "記号"] == ["ワタシ", "ワ", "ネコ"]


@pytest.mark.parametrize("length", [500, 4000])
def test_a_run_of_kanji_takes_few_calls_for_each(length):
    list(read(["東京"], "ja"))
    with cProfile.Profile() as profile:
        list(read([("東京都庁舎見学" * length)[:length]], "ja"))
    assert pstats.Stats(profile).total_calls < 200 * length
