"""An option that is declared in one place is taken by every way in."""

import subprocess
import sys
from pathlib import Path

from cosyvoice_lite.runtime import options

DECLARATION = '    pitch: int = Field(0, ge=-9, le=9, description="Higher or lower")\n'
# The declaration joins the module's source as that is imported, as if it were written there.
WAYS_IN = """
import importlib.machinery, json, sys
from pathlib import Path

loader, (models, folder, declaration) = importlib.machinery.SourceFileLoader, sys.argv[1:]
real = loader.get_code
def get_code(self, name):
    if name != "cosyvoice_lite.runtime.options":
        return real(self, name)
    return compile(self.get_source(name) + declaration, self.path, "exec")
loader.get_code = get_code

from websockets.sync.client import connect
from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from support.server import wait_until
from support.stage import staged

heard, real_open = {}, Synthesizer.open
def watching(self, request):
    heard[way] = request.pitch
    return real_open(self, request)
Synthesizer.open = watching

table, own = Path(folder, "t.csv"), ["--models", models, "--data", folder + "/data"]
table.write_text("text,pitch\\nHello.,2\\n")
way = "flag"
assert main(["say", "Hello.", "-o", folder + "/a.wav", "--pitch", "1", *own]) == 0
way = "column"
assert main(["batch", str(table), "-o", folder + "/out", *own]) == 0
with staged(Path(models), Path(folder, "data")) as stage:
    way = "job"
    job = stage.client.post("/api/jobs", files={"file": ("a.txt", b"Hello.")}, data={"pitch": "3"}).json()
    wait_until(lambda: stage.client.get("/api/jobs/" + job["id"]).json()["state"] == "done")
    way = "socket"
    with connect(stage.url.replace("http", "ws") + "/api/tts/ws", proxy=None) as socket:
        socket.send(json.dumps({"pitch": 4, "text": "Hello.", "flush": True}))
        assert json.loads(socket.recv())["type"] == "start"
    way = "body"
    assert not stage.tts("Hello.", pitch=5)["warnings"]
    assert "from -9 to 9" in stage.client.post("/tts", json={"text": "Hi", "pitch": 10}).text
    schema = stage.client.get("/openapi.json").json()["components"]["schemas"]["SpeechBody"]
    heard["schema"] = schema["properties"]["pitch"]["description"]
print(heard)
"""


def test_a_new_option_reaches_every_way_in(tiny_piper, tmp_path):
    assert "pitch" not in options.SpeechOptions.model_fields
    command = [sys.executable, "-c", WAYS_IN, tiny_piper.parent, tmp_path, DECLARATION]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    wanted = {"flag": 1, "column": 2, "job": 3, "socket": 4, "body": 5, "schema": "Higher or lower"}
    assert done.stdout.endswith(f"{wanted}\n"), done.stderr
