// Making a voice from a clip, recorded here or uploaded.

import { Problem } from "../api.js";
import { record, recordingObstacle } from "../audio/recorder.js";
import { $, el, fillMenu, option, setIcon } from "../dom.js";
import { clock, languageName, size, t } from "../i18n.js";
import { MAIN_LANGUAGES, able, install, jobByName, library, libraryChanged } from "../library.js";
import { attempt } from "../notices.js";
import { isActive } from "../poller.js";
import { jobNotice } from "./jobs.js";
import { redraw } from "./rows.js";
import { onSave, problemPlace, reopen, showLacking } from "./saving.js";

const SUPERSEDED = Symbol("a file was chosen");

let clip = null;
let recording = null; // aborting it ends the recording
let recorded = null; // settles when the recording has become the clip
let wake = () => {}; // the save that waits for the first clone's download

export function setUpClone() {
  $("open-clone").onclick = open;
  $("record").onclick = () => (recording ? recording.abort() : (recorded = recordClip()));
  $("clip").onchange = () => $("clip").files.length && chooseFile($("clip").files[0]);
  $("clone-model").onchange = showDownload;
  $("clone-form").onreset = () => setClip(null);
  $("clone-dialog").onclose = () => {
    recording?.abort(); // what it has so far is there when the dialog opens again
    $("clip-audio").pause();
  };
  libraryChanged.on(() => {
    showDownload();
    wake();
  });
  onSave($("clone-dialog"), async (post, signal) => {
    recording?.abort();
    await recorded;
    if (!clip) throw new Problem("no_clip");
    await download(signal);
    return upload(post);
  });
}

function open() {
  const models = library.models.filter(able("clone")).map(({ name }) => option(name, name));
  if (!models.length) return showLacking("clone");
  fillMenu($("clone-model"), [option("", t("clone.model.auto")), ...models]);
  $("clone-model-field").hidden = models.length === 1;
  const named = MAIN_LANGUAGES.map((code) => option(code, languageName(code)));
  fillMenu($("clone-language"), [option("", t("language.detect")), ...named]);
  const obstacle = recordingObstacle();
  $("record").disabled = obstacle !== null;
  $("no-recording").textContent = obstacle && t(`problem.${obstacle}`);
  showRecorder();
  showDownload();
  reopen($("clone-dialog"));
}

function neededDownload() {
  const chosen = library.models.find(({ name }) => name === $("clone-model").value);
  return !library.offline && (chosen ?? library).first_clone;
}

function showDownload() {
  const needed = neededDownload();
  const job = needed && jobByName(needed.name);
  const notice = job && job.state !== "done" && jobNotice(job, problemPlace($("clone-dialog")));
  const warning = needed && el("p", { class: "hint" }, t("clone.first", { size: size(needed.download_bytes) }));
  redraw($("clone-download"), [notice || warning]);
}

/** Fetch what the first clone needs, and wait for it. */
async function download(signal) {
  const { name } = neededDownload() || {};
  if (!name) return;
  signal.addEventListener("abort", () => wake());
  await install(name);
  while (!signal.aborted && isActive(jobByName(name) ?? {})) await new Promise((resolve) => (wake = resolve));
  if (neededDownload()) throw new DOMException("It failed, as its notice says, or was cancelled.", "AbortError");
}

/** The file takes the place of a recording, even of one under way. */
function chooseFile(file) {
  recording?.abort(SUPERSEDED);
  setClip(file);
}

async function recordClip() {
  const { signal } = (recording = new AbortController());
  $("clip-audio").pause();
  showRecorder(0);
  await attempt(problemPlace($("clone-dialog")), async () => {
    const sound = await record(signal, showRecorder).catch((error) => {
      if (signal.reason !== SUPERSEDED) throw error;
    });
    if (signal.reason !== SUPERSEDED) setClip(sound, t("clone.recording"));
  });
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
  if (clip) $("consent").checked = false; // it was given for another clip
  clip = file;
  audio.pause();
  URL.revokeObjectURL(audio.src);
  if (file) audio.src = URL.createObjectURL(file);
  $("clip").value = ""; // so that the same file can be chosen again
  audio.hidden = !file;
  $("clip-name").textContent = file && `${name} · ${size(file.size)}`;
}

function upload(post) {
  const body = new FormData();
  for (const [name, value] of new FormData($("clone-form"))) if (value.trim()) body.append(name, value);
  body.append("clip", clip);
  return post("api/voices", { body });
}
