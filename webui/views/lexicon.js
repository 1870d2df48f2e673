// The saved corrections: a word, and how to read it.

import { call } from "../api.js";
import { $, Signal, el, fill, fillMenu, iconButton, option, tag } from "../dom.js";
import { languageName, t, translated } from "../i18n.js";
import { languages } from "../library.js";
import { attempt, confirmed, onSubmit, openDialog, toast } from "../notices.js";

const FEW = 8; // words that need no search box
const MOST_SHOWN = 100;

export const lexiconChanged = new Signal();

let entries = null;
let editing = null; // the saved entry that the dialog will replace

export function setUpLexicon() {
  $("add-word").onclick = () => correctWord({});
  $("word-filter").oninput = show;
  onSubmit($("word-form"), save);
  lexiconChanged.on(loadLexicon);
  translated.on(show);
}

export function loadLexicon() {
  return attempt($("lexicon-problem"), async () => {
    ({ entries } = await call("api/lexicon"));
    show();
  });
}

export function correctWord(entry) {
  const { word = "", reading = "", language = "auto" } = entry;
  editing = reading ? entry : null;
  openDialog($("word-dialog"));
  const codes = new Set(["auto", ...languages(), language]);
  fillMenu(
    $("word-language"),
    [...codes].map((code) => option(code, languageName(code))),
    language,
  );
  $("word").value = word;
  $("word-reading").value = reading;
  $(word ? "word-reading" : "word").focus();
}

async function save() {
  const entry = {
    word: $("word").value.trim(),
    reading: $("word-reading").value.trim(),
    language: $("word-language").value,
  };
  const saved = await call("api/lexicon", { json: entry });
  // An edit of the word or its language may have made a second entry beside the old one.
  const isOld = ({ word, language }) => word === editing.word && language === editing.language;
  const untouched = (other) => isOld(other) && other.reading === editing.reading;
  if (editing && !isOld(entry) && saved.entries.some(untouched)) await erase(editing);
  $("word-dialog").close();
  toast(t("lexicon.saved", entry));
  lexiconChanged.emit();
}

const erase = ({ word, language }) =>
  call(`api/lexicon?${new URLSearchParams({ word, language })}`, { method: "DELETE" });

async function remove(entry) {
  if (!(await confirmed(t("delete.question", { name: entry.word }), t("lexicon.consequence"), t("delete"))))
    return;
  await attempt($("lexicon-problem"), async () => {
    await erase(entry);
    toast(t("delete.done", { name: entry.word }));
    lexiconChanged.emit();
  });
}

function show() {
  $("no-entries").hidden = entries?.length !== 0;
  if (!entries) return;
  const wanted = $("word-filter").value.trim().toLowerCase();
  const matches = entries.filter(({ word, reading }) => `${word} ${reading}`.toLowerCase().includes(wanted));
  const count = matches.length - MOST_SHOWN;
  const more = count > 0 && el("li", { class: "hint" }, t("lexicon.more", { count }));
  $("word-filter").hidden = entries.length <= FEW && !wanted;
  fill($("entries"), [...matches.reverse().slice(0, MOST_SHOWN).map(row), more]);
}

function row(entry) {
  const { word, reading, language } = entry;
  const button = (picture, label, onclick) =>
    iconButton(picture, t(label, { name: word }), {
      class: "round plain",
      "data-key": `${label} ${language} ${word}`,
      onclick,
    });
  return el(
    "li",
    {},
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, word),
      el("p", { class: "hint" }, `→ ${reading}`),
    ),
    language !== "auto" && tag(languageName(language)),
    button("pen", "edit.name", () => correctWord(entry)),
    button("bin", "delete.name", () => remove(entry)),
  );
}
