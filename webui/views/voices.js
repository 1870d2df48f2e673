// Every voice, by language: hear it, use it, or delete one that the user made.

import { Problem, call, request } from "../api.js";
import { $, el, iconButton, saveFile } from "../dom.js";
import { edit } from "../draft.js";
import { t, translated } from "../i18n.js";
import { byLanguage, library, refresh, voicesChanged } from "../library.js";
import { attempt, confirmed, problemNotice, toast } from "../notices.js";
import { previewButton } from "./preview.js";
import { redraw } from "./rows.js";
import { postVoice } from "./saving.js";
import { groupName, liveTag, searchText, voiceSummary } from "./voice-labels.js";

const FEW = 8; // voices that need no search box

// Searching by the starts of words keeps "male" from finding "female". Chinese has no spaces between them.
const wordsOf = (text) => text.toLowerCase().match(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];
const isChinese = (word) => /\p{sc=Han}/u.test(word);

export function setUpVoices() {
  $("voice-filter").oninput = show;
  $("voice-file").onchange = upload;
  voicesChanged.on(show);
  translated.on(show);
}

function show() {
  if (!library.voices) return;
  const wanted = wordsOf($("voice-filter").value);
  const matches = (voice, widely) => {
    const words = wordsOf(searchText(voice, { widely }));
    // 英语女声 is two words, as most Chinese words have two characters.
    const found = (part) => words.some((word) => (isChinese(part) ? word.includes(part) : word.startsWith(part)));
    return wanted.every((part) => found(part) || (isChinese(part) && part.match(/..?/gu).every(found)));
  };
  const closest = byLanguage(library.voices.filter((voice) => matches(voice, false)));
  const others = library.voices.filter((voice) => !matches(voice, false) && matches(voice, true));
  const groups = [...closest, ...(others.length ? [["also", others]] : [])].map(([language, voices]) =>
    el(
      "section",
      { class: "stack", "data-key": language },
      el("h2", {}, language === "also" ? t("voices.also") : groupName(language)),
      el("ul", { class: "tiles" }, voices.map(tile)),
    ),
  );
  const none = library.voices.length
    ? el("p", { class: "empty" }, t("voices.no_match"))
    : el("p", { class: "empty" }, t("voices.none"), " ", el("a", { href: "#models" }, t("models.open")));
  $("voice-filter").hidden = library.voices.length <= FEW && !$("voice-filter").value;
  redraw($("voice-groups"), [!wanted.length && unusable(), ...(groups.length ? groups : [none])]);
}

function unusable() {
  const row = ({ name, problem }) =>
    el(
      "li",
      { "data-key": `${name} ${problem.message}` },
      el("p", { class: "name grow" }, name),
      bin({ name }),
      problemNotice(new Problem(problem.code, problem.message, problem)),
    );
  const list = el("ul", { id: "unusable", class: "card list" }, library.unusable.map(row));
  const section = el("section", { class: "stack", "data-key": "unusable" }, el("h2", {}, t("voices.unusable")), list);
  return library.unusable.length > 0 && section;
}

const bin = (voice) =>
  iconButton("bin", t("delete.name", voice), { class: "round plain", "data-key": "delete", onclick: () => remove(voice) });

function tile(voice) {
  const saving = { class: "round plain", "data-key": "download", onclick: () => download(voice) };
  const use = { href: "#speak", class: "button small", "aria-label": t("voices.use.name", voice) };
  return el(
    "li",
    { class: "card", "data-key": `${voice.id} ${voice.language}` },
    previewButton(voice, $("voices-problem")),
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, voice.name, " ", liveTag(voice)),
      el("p", { class: "hint" }, voiceSummary(voice)),
    ),
    voice.kind !== "preset" && iconButton("download", t("voices.download", voice), saving),
    voice.kind !== "preset" && bin(voice),
    el("a", { ...use, onclick: () => edit({ voice: voice.id }) }, t("voices.use")),
  );
}

async function remove(voice) {
  if (!(await confirmed(t("delete.question", voice), t("voices.consequence"), t("delete")))) return;
  await attempt($("voices-problem"), async () => {
    await call(`api/voices/${encodeURIComponent(voice.name)}`, { method: "DELETE" });
    toast(t("delete.done", voice));
  });
  refresh();
}

function download({ name }) {
  return attempt($("voices-problem"), async () => {
    saveFile(await (await request(`api/voices/${encodeURIComponent(name)}/file`)).blob(), `${name}.npz`);
  });
}

async function upload({ target }) {
  const [file] = target.files;
  const body = new FormData();
  body.append("file", file);
  target.value = ""; // so that the same file can be chosen again
  await attempt($("voices-problem"), async () => {
    toast(t("voices.made", await postVoice("api/voices/upload", { body }, file.name.replace(/\.npz$/, ""))));
  });
  refresh();
}
