"""Requests that lose nothing: a reading saved on a condition, and audio as a whole file."""

import io
import wave


def test_a_reading_with_replaces_displaces_only_what_it_lists(stage):
    def post(entry, **condition):
        return stage.client.post("/api/lexicon", json=entry | condition)

    def saved():
        return stage.client.get("/api/lexicon").json()["entries"]

    old, other, new = (
        {"word": word, "reading": reading, "language": "auto"}
        for word, reading in [("o'clock", "a clock"), ("sql", "sequel"), ("o’clock", "of the clock")]
    )
    for entry in (old, other, other):
        assert post(entry, replaces=[]).status_code == 200
    for replaces in ([], [other], [other, old | {"reading": "since changed"}]):
        refused = post(new, replaces=replaces)
        assert (refused.status_code, refused.json()["values"], saved()) == (409, old, [old, other])
    assert post(new, replaces=[old, other]).json()["entries"] == [new]
    assert post(old).json()["entries"] == [old]
    stage.client.delete("/api/lexicon", params={"word": old["word"]})


def test_a_whole_file_states_its_length(stage):
    reply = stage.client.post("/api/tts/file", json={"text": "One. Two."})
    assert reply.headers["content-type"] == "audio/wav"
    assert reply.content == stage.client.get(stage.tts("One. Two.")["audio_url"]).content
    with wave.open(io.BytesIO(reply.content)) as file:
        assert 2 * file.getnframes() == len(file.readframes(file.getnframes())) > 0
    assert stage.client.post("/api/tts/file", json={"text": "Hi.", "format": "doc"}).status_code == 400
