// The saved corrections: a word, and how to read it.

import { call, request } from "../api.js";
import { $, Signal, el, fill, fillMenu, iconButton, option, saveFile, setText, tag } from "../dom.js";
import { languageName, t, translated } from "../i18n.js";
import { languages, library, libraryChanged } from "../library.js";
import { attempt, confirmed, openDialog, showProblem, toast } from "../notices.js";

const FEW = 8; // words that need no search box
const MAX_SHOWN = 100;

export const lexiconChanged = new Signal();

let entries = null;
let unreachable = false;
let opened; // what the dialog is about now. A slow save may outlast it

export function setUpLexicon() {
  $("add-word").onclick = () => correctWord({});
  $("import-words").onchange = importFile;
  $("export-words").onclick = exportFile;
  $("word-filter").oninput = show;
  $("word").oninput = showCaution;
  $("word-form").onsubmit = (event) => {
    event.preventDefault();
    if (!opened.saving) submit(opened);
  };
  libraryChanged.on(() => unreachable && !library.problem && loadLexicon());
  lexiconChanged.on(loadLexicon);
  translated.on(show);
}

/** `quietly` leaves any notice where it is. */
export function loadLexicon({ quietly } = {}) {
  if (quietly) return call("api/lexicon").then(takeIfChanged, () => {});
  return attempt($("lexicon-problem"), async () => {
    unreachable = false;
    try {
      ({ entries } = await call("api/lexicon"));
    } catch (error) {
      unreachable = error.code === "network";
      if (error.code !== "unauthorized") throw error; // the page asks for the key at its top
    }
    show();
  });
}

function takeIfChanged(reply) {
  if (JSON.stringify(reply.entries) === JSON.stringify(entries)) return;
  ({ entries } = reply);
  show();
}

/**
 * Open the dialog. `spoken` are the languages of the text that the correction is for, if there is one, and `others`
 * are readings to offer.
 */
export function correctWord(entry, spoken = [], others = []) {
  open(entry, { replaces: entry.reading ? [entry] : [], spoken, others });
}

function open({ word = "", reading = "", language = "auto", any_case = false }, about) {
  opened = about;
  $("word-form").classList.remove("working");
  openDialog($("word-dialog"));
  const codes = new Set(["auto", ...languages(), language]);
  fillMenu(
    $("word-language"),
    [...codes].map((code) => option(code, languageName(code))),
    language,
  );
  $("word").value = word;
  $("word-reading").value = reading;
  $("any-case").checked = any_case;
  const offer = (other) => el("button", { type: "button", onclick: () => ($("word-reading").value = other) }, other);
  fill($("other-readings"), about.others.map(offer));
  $("other-readings").parentElement.hidden = !about.others.length;
  showCaution();
  $(word ? "word-reading" : "word").focus();
}

function showCaution() {
  const word = $("word").value.trim();
  setText($("one-character"), /^\p{sc=Han}$/u.test(word) ? t("lexicon.one_character", { word }) : "");
  $("any-case").parentElement.hidden = word === word.toLowerCase();
}

async function importFile() {
  const body = new FormData();
  body.append("file", $("import-words").files[0]);
  $("import-words").value = ""; // so that the same file, once mended, can be chosen again
  await attempt($("lexicon-problem"), async () => {
    toast(t("lexicon.imported", { count: (await call("api/lexicon/import", { body })).imported }));
    lexiconChanged.emit();
  });
}

function exportFile() {
  return attempt($("lexicon-problem"), async () => {
    saveFile(await (await request("api/lexicon/export")).blob(), "lexicon.csv");
  });
}

async function submit(about) {
  const dialog = $("word-dialog");
  const entry = {
    word: $("word").value.trim(),
    reading: $("word-reading").value.trim(),
    language: $("word-language").value,
    any_case: $("any-case").checked,
  };
  about.saving = true;
  $("word-form").classList.add("working");
  try {
    if ((await save(entry, about)) && opened === about) dialog.close();
  } catch (error) {
    // Give back what was typed, once the dialog is free.
    if (opened !== about && dialog.open) await once(dialog, "close");
    open(entry, about);
    showProblem(dialog.querySelector("[role=alert]"), error);
  }
  about.saving = false;
  if (opened === about) $("word-form").classList.remove("working");
}

const once = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));

/** Whether it was saved. No other reading goes without a question. */
async function save(entry, { replaces, spoken }) {
  const known = spoken.length ? (await call("api/lexicon")).entries : [];
  let inTheWay = known.filter((other) => outranks(other, entry) && spoken.includes(other.language));
  for (;;) {
    if (inTheWay.length && !(await mayReplace(inTheWay))) return false;
    replaces = [...replaces, ...inTheWay];
    try {
      announce(entry, (await call("api/lexicon", { json: { ...entry, replaces } })).entries);
      return true;
    } catch (error) {
      if (error.reason !== "word_taken") throw error;
      inTheWay = [error.values];
    }
  }
}

/** An entry for one language wins over one for any, and a word with a capital matches only so. */
function outranks(other, entry) {
  if (entry.language !== "auto" || other.language === "auto" || other.reading === entry.reading) return false;
  const [theirs, ours] = [other, entry].map(({ word }) => word.replace(/[’‘ʼ]/g, "'"));
  return theirs === ours || (other.any_case ? theirs.toLowerCase() : theirs) === ours.toLowerCase();
}

function mayReplace(others) {
  const existing = ({ reading, language }) => t("lexicon.existing", { reading, language: languageName(language) });
  return confirmed(t("lexicon.replace", others[0]), others.map(existing).join(" "), t("replace"));
}

function announce(entry, all) {
  const except = all.filter((other) => outranks(other, entry)).map(({ language }) => languageName(language));
  toast(t(except.length ? "lexicon.saved.except" : "lexicon.saved", { ...entry, languages: except.join(t("comma")) }));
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
  const count = matches.length - MAX_SHOWN;
  const more = count > 0 && el("li", { class: "hint" }, t("lexicon.more", { count }));
  $("word-filter").hidden = entries.length <= FEW && !wanted;
  fill($("entries"), [...matches.reverse().slice(0, MAX_SHOWN).map(row), more]);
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
