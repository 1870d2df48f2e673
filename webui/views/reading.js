// "How it will be read": each sentence as the voices will get it, with a way to correct a word.

import { call } from "../api.js";
import { $, el, fill, tag } from "../dom.js";
import { languageName, t, translated } from "../i18n.js";
import { attempt } from "../notices.js";
import { currentRequest, edited } from "./compose.js";
import { correctWord, lexiconChanged } from "./lexicon.js";

const TYPING_MS = 350;

let timer;
let underWay;

export function setUpReading() {
  $("reading").ontoggle = load;
  $("correct").onclick = () => {
    const { value, selectionStart, selectionEnd } = $("text");
    correctWord({ word: value.slice(selectionStart, selectionEnd).trim() });
  };
  $("segments").onclick = ({ target }) => {
    if (!target.matches(".word")) return;
    correctWord({ word: getSelection().toString().trim() || target.textContent });
  };
  edited.on(() => {
    clearTimeout(timer);
    timer = setTimeout(load, TYPING_MS);
  });
  lexiconChanged.on(load);
  translated.on(load);
}

function load() {
  underWay?.abort();
  if (!$("reading").open) return;
  const { signal } = (underWay = new AbortController());
  const { text, language } = currentRequest();
  attempt($("reading-problem"), async () => {
    const { segments } = text?.trim()
      ? await call("api/text", { json: { text, language }, signal })
      : { segments: [] };
    fill(
      $("segments"),
      segments.length ? segments.map(row) : [el("li", { class: "hint" }, t("reading.empty"))],
    );
  });
}

/** The lexicon matches the user's own words, so those are the ones to tap. */
function row({ text, source = text, language, pause }) {
  if (!text) return el("li", {}, tag(t("reading.pause")), el("p", {}, t("seconds", { count: pause })));
  const changed = text.trim() !== source.trim();
  const lines = [el("p", { class: changed && "hint" }, words(source.trim())), changed && el("p", {}, text)];
  return el("li", {}, tag(languageName(language)), el("div", { lang: language }, lines));
}

function words(text) {
  const pieces = Intl.Segmenter
    ? Array.from(
        new Intl.Segmenter(undefined, { granularity: "word" }).segment(text),
        ({ segment }) => segment,
      )
    : text.split(/([\p{L}\p{N}]+)/u);
  return pieces.map((piece) => (/[\p{L}\p{N}]/u.test(piece) ? el("span", { class: "word" }, piece) : piece));
}
