// Every voice, by language: hear it, use it, or delete one that the user made.

import { call } from "../api.js";
import { $, el, fill, iconButton } from "../dom.js";
import { t, translated } from "../i18n.js";
import { byLanguage, library, refresh, voicesChanged } from "../library.js";
import { attempt, confirmed, toast, warningNotice } from "../notices.js";
import { edit } from "./compose.js";
import { previewButton } from "./preview.js";
import { groupName, liveTag, voiceSummary } from "./voice-labels.js";

const FEW = 8; // voices that need no search box

// Searching by the starts of words keeps "male" from finding "female". Each Chinese character is one.
const wordsOf = (text) => text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];

export function setUpVoices() {
  $("voice-filter").oninput = show;
  voicesChanged.on(show);
  translated.on(show);
}

/** Run `create`, which saves a voice as `name`, unless that would replace one that the user wants to keep. */
export async function saveVoice(dialog, name, create) {
  const folded = (text) => text.trim().normalize("NFKC").toLowerCase();
  const taken = library.voices.some(
    (voice) => voice.kind !== "preset" && folded(voice.name) === folded(name),
  );
  if (taken && !(await confirmed(t("replace.question", { name }), t("voices.consequence"), t("replace"))))
    return;
  const voice = await create();
  dialog.close();
  $("voice-filter").value = "";
  await refresh();
  edit({ voice: voice.id });
  fill($("voices-problem"), (voice.warnings ?? []).map(warningNotice));
  toast(t("voices.made", voice));
}

function show() {
  if (!library.voices) return;
  const wanted = wordsOf($("voice-filter").value);
  const matches = (voice) => {
    const about = [voice.id, groupName(voice.language), voiceSummary(voice), liveTag(voice).textContent];
    const words = wordsOf(about.join(" "));
    return wanted.every((start) => words.some((word) => word.startsWith(start)));
  };
  const groups = byLanguage(library.voices.filter(matches)).map(([language, voices]) =>
    el(
      "section",
      { class: "stack" },
      el("h2", {}, groupName(language)),
      el("ul", { class: "tiles" }, voices.map(tile)),
    ),
  );
  const none = library.voices.length
    ? el("p", { class: "empty" }, t("voices.no_match"))
    : el("p", { class: "empty" }, t("voices.none"), " ", el("a", { href: "#models" }, t("models.open")));
  $("voice-filter").hidden = library.voices.length <= FEW && !$("voice-filter").value;
  fill($("voice-groups"), groups.length ? groups : [none]);
}

function tile(voice) {
  const use = { href: "#speak", class: "button small", "aria-label": t("voices.use.name", voice) };
  const bin = { class: "round plain", "data-key": `delete ${voice.id}`, onclick: () => remove(voice) };
  return el(
    "li",
    { class: "card" },
    previewButton(voice, $("voices-problem")),
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, voice.name, " ", liveTag(voice)),
      el("p", { class: "hint" }, voiceSummary(voice)),
    ),
    voice.kind !== "preset" && iconButton("bin", t("delete.name", voice), bin),
    el(
      "a",
      { ...use, "data-key": `use ${voice.id}`, onclick: () => edit({ voice: voice.id }) },
      t("voices.use"),
    ),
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
