import shutil
from pathlib import Path

from cosyvoice_lite.app.commands import prerender
from cosyvoice_lite.runtime import Synthesizer


def test_another_process_finds_the_phrases_whole_and_streamed(cli, tiny_cosyvoice):
    shutil.copytree(tiny_cosyvoice, cli.models / tiny_cosyvoice.name)
    Path("p.txt").write_text("你好。\n", encoding="utf-8")
    done = cli("prerender", "p.txt", "--voice", "female_zh", "--quality", "fast")
    assert (done.code, len(done.spoken)) == (0, 2)
    assert cli("prerender", "p.txt", "--voice", "female_zh", "--quality", "fast").spoken == []
    with Synthesizer(models=cli.models, data=cli.data) as tts:
        assert tts.say("你好。", "female_zh", quality="fast").cached
        assert tts.stream("你好。", "female_zh", quality="fast").collect().cached


def test_a_phrase_too_long_for_the_cache_is_named_and_the_rest_are_done(cli):
    long = "word " * (prerender.MAX_PHRASE // 5 + 1)
    Path("p.txt").write_text(f"Chapter 1\n{long}\nDinner is ready.\n")
    done = cli("prerender", "p.txt")
    assert (done.code, done.spoken) == (1, ["Chapter 1", "Dinner is ready."])
    assert "line 2: A sentence is too long to be cached" in done.messages
    assert "2 of 3 phrases" in done.messages


def test_a_cache_too_small_for_the_list_is_reported(cli):
    Path("p.txt").write_text("".join(f"The train at platform {n} is ready to leave.\n" for n in range(12)))
    done = cli("prerender", "p.txt", "--cache-disk-mb", 1)
    assert done.code == 1 and "did not stay in the cache" in done.messages
    assert cli("prerender", "p.txt", "--cache-disk-mb", 0).code == 2
