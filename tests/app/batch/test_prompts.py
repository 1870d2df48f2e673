"""Phone prompts: their formats, folders and levels."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from support.ffmpeg import decode


@pytest.mark.parametrize(("format", "raw"), [("ulaw", "mulaw"), ("alaw", "alaw")])
def test_prompts_are_bare_g711_at_8_khz(batch, cli, format, raw):
    batch("id,text\nhi,Welcome.\n", "--sample-rate", 8000)
    data = batch(None, "--format", format).files[f"hi.{format}"]
    np.testing.assert_allclose(
        decode(data, 8000, raw), soundfile.read("out/hi.wav")[0], rtol=0.04, atol=0.001
    )
    cli("say", "Welcome.", "-o", f"a.{format}")
    said = decode(Path(f"a.{format}").read_bytes(), 8000, raw)  # which was never kept in 16 bits
    assert np.mean(said == decode(data, 8000, raw)) > 0.98


def test_subfolders_never_lead_out_of_the_folder(batch, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    Path("out").mkdir()
    Path("out/link").symlink_to(tmp_path / "elsewhere")
    ids = {
        "en/welcome": "en/welcome.wav",
        "zh\\digits\\1.wav": "zh/digits/1.wav",
        "../../up": "_/_/up.wav",
        "/root//./x": "root/x.wav",
        "C:\\con\\x": "C_/_con/x.wav",
        ".batch/state": "batch/state.wav",
        "EN/Welcome": "",
        "manifest.csv/x": "",
        "link/deep/x": "",
    }
    table = "id,text\n" + "".join(f"{id},Row {n}.\n" for n, id in enumerate(ids))
    done = batch(table, "--subfolders", "--captions", "srt")
    assert [row["file"] for row in done.rows] == list(ids.values())
    assert "out of the output folder" in done.rows[-1]["message"]
    made = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.rglob("*.wav")}
    assert made == set(filter(None, ids.values())) and not list((tmp_path / "elsewhere").iterdir())
    assert Path("out/en/welcome.srt").exists()


def test_rows_move_into_subfolders_without_being_spoken_again(batch):
    flat = batch("id,text\nen/welcome,Hello.\n").files["en_welcome.wav"]
    Path("out/en").mkdir()
    Path(f"out/en/.{'0' * 16}.partial").touch()
    done = batch(None, "--subfolders")
    assert (done.spoken, done.files) == ([], {})
    assert [path.read_bytes() for path in Path("out/en").iterdir()] == [flat]


def test_a_rows_volume_outranks_the_flag(batch):
    done = batch('id,text,volume\na,Hi.,\nb,Hi.,"0,25"\nc,Hi.,12.5%\nd,Hi.,loud\n', "--volume", 0.5)
    a, b, c = (soundfile.read(f"out/{name}.wav")[0] for name in "abc")
    np.testing.assert_allclose([2 * b, 4 * c], [a, a], atol=2e-4)
    assert "volume must be a number" in done.rows[3]["message"]
