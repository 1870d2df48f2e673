// Long texts: opening a file, showing what it holds, and starting the job that speaks it.

import { Problem, call } from "../api.js";
import { $, el, fill, fillMenu, option, setText } from "../dom.js";
import { clock, languageName, locale, t, translated } from "../i18n.js";
import { languages, voiceById, voicesAble, voicesChanged } from "../library.js";
import { attempt, onSubmit, warningNotice } from "../notices.js";
import { correctWord, lexiconChanged } from "./lexicon.js";
import { loadJobs, rowFailure, setUpLongJobs, uploadLimit } from "./long-jobs.js";
import { voiceGroups } from "./voice-labels.js";

const KINDS = ["book", "lines", "table", "subtitles", "script"];
const ENCODINGS = ["UTF-8", "UTF-16", "GB18030", "Big5", "Shift_JIS", "EUC-KR", "Windows-1252", "Windows-1251"];
const FORMATS = ["mp3", "opus", "flac", "wav"];
const JOINED = "one ";
const MAX_PROBLEMS = 3;
const MAX_SPEAKERS = 40; // that get a menu

let file = null;
let outline = null; // what the server finds in the file
let kind = null; // of the last outline
let reading = null; // the request for it

export function setUpLong() {
  setUpLongJobs();
  $("long-file").onchange = ({ target }) => {
    if (target.files.length) open(target.files[0]);
    target.value = ""; // so that the same file can be opened again
  };
  $("long-reading").onchange = read;
  $("long-speaking").onchange = ({ target }) => {
    showApplying();
    if (target.matches("#long-voice, #long-language")) recheck();
  };
  lexiconChanged.on(recheck);
  $("long-close").onclick = () => close($("long-file"));
  onSubmit($("long-form"), start);
  takeDrops();
  voicesChanged.on(showMenus);
  translated.on(show);
}

/** Anywhere on the page, where the browser would otherwise leave it for the file. */
function takeDrops() {
  const isOurs = (event) =>
    event.dataTransfer.types.includes("Files") && !document.querySelector("dialog[open]");
  const mark = (over) => $("long-drop").classList.toggle("over", over);
  addEventListener("dragleave", () => mark(false));
  addEventListener("dragover", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("drop", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    mark(false);
    location.hash = "long";
    open(event.dataTransfer.files[0]);
  });
}

function open(chosen) {
  file = chosen;
  for (const name of ["kind", "encoding", "only"]) $(`long-${name}`).value = "";
  fill($("long-cast"), []);
  read();
  $("long-name").focus();
}

function close(focused) {
  reading?.abort();
  file = outline = null;
  show();
  focused.focus();
}

function read() {
  outline = null;
  return check();
}

/** What would fail, and how names are read, depend on the voices and the lexicon. */
const recheck = () => outline && check();

async function check() {
  reading?.abort();
  const mine = (reading = new AbortController());
  show();
  await attempt($("long-form-problem"), async () => {
    const names = ["kind", "encoding", ...(outline ? ["voice", "language"] : [])];
    const fields = names.map((name) => [name, $(`long-${name}`).value]);
    outline = await send([...fields, ["dry_run", true]], mine.signal);
    if (outline.kind !== kind) $("long-format").value = ""; // each kind has its own usual format
    kind = outline.kind;
  });
  if (reading === mine) reading = null;
  show();
}

async function start() {
  const sent = file;
  const fields = new FormData($("long-form"));
  for (const { value, dataset } of $("long-cast").querySelectorAll("select")) {
    if (value) fields.append("cast", `${dataset.speaker}=${value}`);
  }
  if (fields.get("format").startsWith(JOINED)) {
    fields.set("format", fields.get("format").slice(JOINED.length));
    fields.set("join", true);
  }
  await send(fields);
  if (file === sent) close($("long-jobs-title"));
  await loadJobs();
}

async function send(fields, signal) {
  const { name, size } = file;
  const refusal = (reason, values) => new Problem("bad_input", "", { reason, values });
  if (size > uploadLimit()) throw refusal("file_too_large", { name, limit_bytes: uploadLimit() });
  // Sending a folder, or a file that has changed since it was opened, would look like a network fault.
  const content = await file.arrayBuffer().catch(() => Promise.reject(refusal("file_lost", { name })));
  const body = new FormData();
  for (const [field, value] of fields) body.append(field, value);
  body.append("file", new Blob([content]), name);
  return call("api/jobs", { body, signal });
}

function show() {
  $("long-form").hidden = !file;
  if (!file) return;
  const names = outline ? [outline.title, outline.author] : [file.name];
  $("long-name").textContent = names.filter(Boolean).join(" · ");
  setText($("long-summary"), outline ? summary() : reading ? t("long.reading", file) : "");
  $("long-reading").hidden = outline?.encoding === null;
  $("long-start").disabled = !outline;
  $("long-chapters").hidden = $("long-speaking").hidden = !outline;
  fill($("long-notes"), outline ? notes() : []);
  fill($("long-chapters"), outline?.chapters.map(chapterRow) ?? []);
  $("long-names").hidden = !outline?.names.length;
  fill($("long-names").lastChild, outline?.names.map(nameButton) ?? []);
  showMenus();
}

function nameButton({ text, count, reading }) {
  const about = { type: "button", class: "small", "data-key": text, onclick: () => correctWord({ word: text }) };
  return el("button", about, text, el("span", { class: "hint" }, `${reading} ×${count}`));
}

/** A voice for each speaker. Menus that are there already keep their choice. */
function showCast() {
  const menus = new Map([...$("long-cast").children].map((field) => [field.control.dataset.speaker, field]));
  const fields = (outline?.speakers ?? []).slice(0, MAX_SPEAKERS).map(({ name }) => {
    const menu = el("select", { "data-speaker": name });
    return menus.get(name) ?? el("label", { class: "field" }, el("span", { dir: "auto" }, name), menu);
  });
  if (fields.length !== menus.size || fields.some((field) => !field.isConnected)) fill($("long-cast"), fields);
  for (const field of fields) fillVoices(field.control, t("voice.auto"));
}

function summary() {
  const minutes = Math.ceil(outline.seconds / 60);
  const parts = { hours: Math.floor(minutes / 60), minutes: minutes % 60 };
  return t(outline.kind === "book" ? "long.summary.book" : "long.summary.rows", {
    count: outline.chapters.length.toLocaleString(locale),
    length: t(parts.hours ? "long.hours" : "long.minutes", parts),
  });
}

function notes() {
  const { encoding, opening, warnings, chapters } = outline;
  const guessed = encoding && !encoding.startsWith("utf") && !$("long-encoding").value;
  const errors = chapters.map(({ error }) => error).filter(Boolean);
  return [
    guessed && warningNotice({ reason: "job_encoding", values: { encoding: encoding.toUpperCase(), opening } }),
    ...warnings.map((warning) => warningNotice(warning)),
    ...errors.slice(0, MAX_PROBLEMS).map(rowFailure),
  ];
}

function chapterRow({ number, title, seconds, error }) {
  return el(
    "li",
    {},
    el("span", { class: "figure hint" }, String(number)),
    el("span", { class: "grow line", dir: "auto" }, title),
    el("span", { class: "figure" }, error ? t("long.unspeakable") : clock(Math.ceil(seconds))),
  );
}

function showMenus() {
  const automatic = (name, found) =>
    option("", found && !$(`long-${name}`).value ? t("long.found", { found }) : t("long.automatic"));
  const kindName = (name) => t(`long.kind.${name}`);
  fillMenu($("long-kind"), [
    automatic("kind", outline && kindName(outline.kind)),
    ...KINDS.map((name) => option(name, kindName(name))),
  ]);
  fillMenu($("long-encoding"), [
    automatic("encoding", outline?.encoding?.toUpperCase()),
    ...ENCODINGS.map((name) => option(name, name)),
  ]);
  fillMenu($("long-format"), formats());
  fillMenu($("long-language"), [
    option("auto", t("language.detect")),
    ...languages().map((code) => option(code, languageName(code))),
  ]);
  fillVoices($("long-voice"), t("voice.auto"));
  fillVoices($("long-dialogue"), t("long.dialogue.same"));
  showCast();
  showApplying();
}

function fillVoices(menu, none) {
  const voices = [option("", none), ...voiceGroups()];
  // A chosen voice that has gone stays, for the server to say so.
  const chosen = menu.selectedOptions[0];
  const gone = chosen?.value && !voiceById(chosen.value);
  fillMenu(menu, gone ? [...voices, option(chosen.value, chosen.text)] : voices);
}

/** A setting that does not apply is neither shown nor sent. */
function showApplying() {
  const applying = {
    dialogue: kind === "book",
    quality: voicesAble("quality", $("long-voice").value).length,
    instruct: voicesAble("instruct", $("long-voice").value).length,
  };
  for (const [name, applies] of Object.entries(applying)) {
    const field = $(`long-${name}-field`);
    field.hidden = field.control.disabled = !applies;
  }
}

/** The usual one comes first. */
function formats() {
  if (kind === "subtitles" || kind === "script") return FORMATS.map((format) => option(format, format.toUpperCase()));
  const each = (form, prefix) =>
    FORMATS.map((format) => option(prefix + format, t(`long.format.${form}`, { format: format.toUpperCase() })));
  const [book, others] = [option("m4b", t("long.format.m4b")), [...each("zip", ""), ...each("joined", JOINED)]];
  return kind === "book" ? [book, ...others] : [...others, book];
}
