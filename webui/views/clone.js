// Making a voice from a clip, recorded here or uploaded.

import { Problem, call } from "../api.js";
import { asWav, record, recordingObstacle } from "../audio/recorder.js";
import { $, el, fillMenu, option, setIcon } from "../dom.js";
import { clock, languageName, size, t } from "../i18n.js";
import { MAIN_LANGUAGES, library } from "../library.js";
import { attempt, onSubmit, openDialog, showProblem } from "../notices.js";
import { saveVoice } from "./voices.js";

let clip = null;
let recording = null; // aborting it ends the recording
let recorded = null; // settles when the recording has become the clip

const problemPlace = () => $("clone-form").querySelector("[role=alert]");

export function setUpClone() {
  $("open-clone").onclick = open;
  $("record").onclick = () => (recording ? recording.abort() : (recorded = recordClip()));
  $("clip").onchange = () => $("clip").files.length && setClip($("clip").files[0]);
  $("clone-form").onreset = () => setClip(null);
  $("clone-dialog").onclose = () => {
    recording?.abort();
    $("clip-audio").pause();
  };
  onSubmit($("clone-form"), async () => {
    recording?.abort();
    await recorded;
    if (!clip) throw new Problem("no_clip");
    await saveVoice($("clone-dialog"), $("clone-name").value, upload);
  });
}

function open() {
  const able = library.models.some((model) => model.engine === "cosyvoice");
  if (!able) {
    return showProblem(
      $("voices-problem"),
      new Problem("cannot_clone"),
      el("a", { href: "#models" }, t("models.open")),
    );
  }
  const named = MAIN_LANGUAGES.map((code) => option(code, languageName(code)));
  fillMenu($("clone-language"), [option("", t("language.detect")), ...named]);
  const obstacle = recordingObstacle();
  $("record").disabled = obstacle !== null;
  $("no-recording").textContent = obstacle && t(`problem.${obstacle}`);
  showRecorder();
  openDialog($("clone-dialog"));
}

async function recordClip() {
  recording = new AbortController();
  setClip(null);
  showRecorder(0);
  await attempt(problemPlace(), async () =>
    setClip(await record(recording.signal, showRecorder), t("clone.recording")),
  );
  recording = null;
  showRecorder();
}

function showRecorder(seconds) {
  const button = $("record");
  button.classList.toggle("danger", recording !== null);
  button.lastElementChild.textContent = recording ? `${t("stop")} ${clock(seconds)}` : t("clone.record");
  setIcon(button, recording ? "stop" : "mic");
}

function setClip(file, name = file?.name) {
  const audio = $("clip-audio");
  clip = file;
  audio.pause();
  URL.revokeObjectURL(audio.src);
  if (file) audio.src = URL.createObjectURL(file);
  else $("clip").value = "";
  audio.hidden = !file;
  $("clip-name").textContent = file && `${name} · ${size(file.size)}`;
}

async function upload() {
  const [fields, file] = [[...new FormData($("clone-form"))].filter(([, value]) => value.trim()), clip];
  const send = (sent) => {
    const body = new FormData();
    for (const [name, value] of [...fields, ["clip", sent]]) body.append(name, value);
    return call("api/voices", { body });
  };
  try {
    return await send(file);
  } catch (error) {
    // A phone's M4A needs an extra on the server, but the browser can most likely read it.
    const converted = error.code === "missing_extra" && (await asWav(file).catch(() => null));
    if (!converted) throw error;
    return send(converted);
  }
}
