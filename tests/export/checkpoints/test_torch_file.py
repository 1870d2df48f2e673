"""The reader against files that real torch wrote."""

import os
import pickle
import zipfile
from collections import OrderedDict

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cosyvoice_lite.export.checkpoints.torch_file import read_torch_file
from cosyvoice_lite.export.cosyvoice.speakers import read_speakers
from cosyvoice_lite.runtime.errors import BadInput

BASE = torch.arange(120.0).reshape(4, 5, 6) / 7 - 3
TENSORS = {
    "plain": BASE,
    "offset": BASE[2],
    "transposed": BASE.permute(2, 0, 1),
    "sliced": BASE[1:, ::2, 3:5],
    "expanded": BASE[0, 0].expand(3, 6),
    "scalar": BASE[3, 4, 5],
    "empty": torch.zeros(1, 0, dtype=torch.int32),
    "parameter": torch.nn.Parameter(BASE),
    **{str(kind): BASE.to(kind).mT for kind in (torch.half, torch.bfloat16, torch.double)},
    **{str(kind): (BASE + 3).to(kind) for kind in (torch.int32, torch.int64, torch.uint8, torch.bool)},
}


def saved(tmp_path, contents, **options):
    torch.save(contents, tmp_path / "saved.pt", **options)
    return tmp_path / "saved.pt"


def repacked(path, change=lambda name, data: (name, data), compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        entries = [change(name, archive.read(name)) for name in archive.namelist()]
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in entries:
            archive.writestr(name, data)
    return path


def assert_reads_tensors(path):
    read = read_torch_file(path)
    assert read.keys() == TENSORS.keys()
    for name, tensor in TENSORS.items():
        expected = tensor.detach().to(torch.float32 if tensor.is_floating_point() else torch.int64)
        np.testing.assert_array_equal(read[name].read(), expected.numpy(), err_msg=name, strict=True)
        assert read[name].read().flags.c_contiguous


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_every_view_and_type(tmp_path, protocol):
    assert_reads_tensors(saved(tmp_path, TENSORS, pickle_protocol=protocol))


def test_cuda_tags_and_another_top_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
    path = saved(tmp_path, TENSORS)
    assert b"cuda:0" in path.read_bytes()
    assert_reads_tensors(repacked(path, lambda name, data: (name.replace("saved/", "第9轮 whole/"), data)))


def test_compressed_again(tmp_path):
    assert_reads_tensors(repacked(saved(tmp_path, TENSORS), compression=zipfile.ZIP_DEFLATED))


def test_written_without_checksums(tmp_path):
    torch.serialization.set_crc32_options(False)
    try:
        path = saved(tmp_path, TENSORS)
    finally:
        torch.serialization.set_crc32_options(True)
    assert_reads_tensors(path)


def test_state_dict_with_its_metadata(tmp_path):
    state = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.LayerNorm(3)).state_dict()
    assert isinstance(state, OrderedDict) and state._metadata
    read = read_torch_file(saved(tmp_path, state))
    assert {name: tensor.read().tolist() for name, tensor in read.items()} == {
        name: tensor.tolist() for name, tensor in state.items()
    }


def test_runs_nothing(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(BadInput, match=r"asks to run 'posix\.mkdir'"):
        read_torch_file(saved(tmp_path, {"weight": Trap()}))
    assert not (tmp_path / "ran").exists()


def flip_a_value(data):
    at = data.index(BASE.numpy().tobytes()) + 9
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: b"", "empty"),
        (
            lambda data: b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
            "git-lfs pointer",
        ),
        (lambda data: b"<!DOCTYPE html><title>403</title>", "not a torch file"),
        (lambda data: pickle.dumps({}), "not a torch file"),
        (flip_a_value, "damaged"),
    ],
)
def test_spoilt_files(tmp_path, spoil, cause):
    path = saved(tmp_path, TENSORS)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BadInput, match=f"saved.pt is.* {cause}"):
        read_torch_file(path)


def test_short_storage(tmp_path):
    path = repacked(saved(tmp_path, BASE), lambda name, data: (name, data[:-4] if "/data/" in name else data))
    with pytest.raises(BadInput, match="truncated"):
        read_torch_file(path)


def test_legacy_format(tmp_path):
    with pytest.raises(BadInput, match=r"before 1\.6"):
        read_torch_file(saved(tmp_path, TENSORS, _use_new_zipfile_serialization=False))


def official_voice(**changes):
    voice = {
        "llm_embedding": torch.full((1, 192), 1.0),
        "flow_embedding": torch.full((1, 192), 2.0),
        "prompt_text": torch.tensor([[5, 6]], dtype=torch.int32),
        "prompt_text_len": torch.tensor([2], dtype=torch.int32),
        "llm_prompt_speech_token": torch.arange(50, dtype=torch.int32)[None],
        "flow_prompt_speech_token": torch.arange(1, 51, dtype=torch.int32)[None],
        "prompt_speech_feat": torch.arange(80.0 * 86).reshape(1, 80, 86).transpose(1, 2),
    }
    return voice | changes


def test_voices(tmp_path):
    preset = {
        "embedding": torch.ones(1, 192),
        "speech_token": torch.ones(1, 9),
        "speech_feat": torch.ones(1, 9, 80),
    }
    contents = {
        "中文女": preset,
        "me": official_voice(),
        "no words": official_voice(prompt_text=TENSORS["empty"]),
    }
    voices = read_speakers(saved(tmp_path, contents | {"recipe": [0.5] * 192}))
    assert voices["中文女"].keys() == voices["recipe"].keys() == {"llm_speaker", "flow_speaker"}
    assert voices["no words"].keys() == {"llm_speaker", "flow_speaker", "flow_prompt_tokens", "prompt_mel"}
    assert {name: array.tolist() for name, array in voices["me"].items()} == {
        "llm_speaker": [1.0] * 192,
        "flow_speaker": [2.0] * 192,
        "prompt_text_tokens": [5, 6],
        "llm_prompt_tokens": list(range(50)),
        "flow_prompt_tokens": list(range(1, 51)),
        "prompt_mel": np.arange(80.0 * 86).reshape(80, 86).tolist(),
    }
    assert read_speakers(saved(tmp_path, official_voice())).keys() == {"saved"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"flow_embedding": torch.ones(1, 512)}, "flow_embedding has shape"),
        ({"llm_embedding": torch.zeros(1, 192)}, "all zeros"),
        ({"llm_embedding": torch.full((1, 192), torch.nan)}, "NaN"),
        ({"flow_prompt_speech_token": torch.tensor([[6000]])}, "CosyVoice 2"),
        ({"prompt_speech_feat": torch.ones(1, 100, 80)}, "CosyVoice 2"),
        ({"prompt_speech_feat": None}, "no prompt_speech_feat"),
    ],
)
def test_unusable_voices(tmp_path, changes, cause):
    with pytest.raises(BadInput, match=f"'me' .*{cause}"):
        read_speakers(saved(tmp_path, {"me": official_voice(**changes)}))


@settings(max_examples=80)
@given(at=st.integers(0, 10_000), byte=st.integers(0, 255))
def test_any_damage_to_the_pickle_is_bad_input(tmp_path_factory, at, byte):
    def spoil(name, data):
        index = at % len(data)
        return name, data[:index] + bytes([byte]) + data[index + 1 :] if name.endswith(".pkl") else data

    path = repacked(saved(tmp_path_factory.getbasetemp(), {"me": official_voice()}), spoil)
    try:
        voices = read_speakers(path)
    except BadInput as error:
        assert "saved.pt" in str(error)
    else:
        assert all(voice["flow_speaker"].shape == (192,) for voice in voices.values())


def test_a_wild_reference_is_refused_before_memory_is_taken_for_it(tmp_path):
    def spoil(name, data):
        return name, b"\x80\x02}r\xff\xff\xff\x00." if name.endswith(".pkl") else data

    with pytest.raises(BadInput, match="out of range"):
        read_speakers(repacked(saved(tmp_path, {"me": official_voice()}), spoil))
