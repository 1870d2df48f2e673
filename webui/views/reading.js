// "How it will be read": each sentence as the voices will get it, with a way to correct a word.

import { call } from "../api.js";
import { $, el, fill, tag } from "../dom.js";
import { edited } from "../draft.js";
import { languageName, t, translated } from "../i18n.js";
import { keyGiven } from "../key.js";
import { voicesChanged } from "../library.js";
import { attempt, warningNotice } from "../notices.js";
import { currentRequest } from "./compose.js";
import { correctWord, lexiconChanged } from "./lexicon.js";

const TYPING_MS = 350;
const HAN = /^\p{sc=Han}+$/u;
const IN_NO_NAME = /^[的了是在和与與跟把被给給对對叫找请請问問说說也都就很我你他她它们們这這那吗嗎呢吧]$/;

let timer;
let underWay;
let shown = []; // the segments
let spoken = []; // the languages whose entries apply. English ones do in any sentence

export function setUpReading() {
  $("reading").ontoggle = load;
  $("correct").onclick = () => {
    const { value, selectionStart, selectionEnd } = $("text");
    correctWord({ word: value.slice(selectionStart, selectionEnd).trim() }, spoken);
  };
  $("segments").onclick = ({ target }) => {
    const tapped = target.closest(".word, .sound.own");
    if (!tapped) return;
    const word = (tapped.matches(".word") && getSelection().toString().trim()) || tapped.firstChild.textContent;
    const { sounds = [] } = shown[[...$("segments").children].indexOf(tapped.closest("li"))];
    const sound = tapped.dataset.at ? sounds[tapped.dataset.at] : sounds.find(({ text }) => text === word);
    correctWord({ word }, spoken, sound?.others);
  };
  edited.on(() => {
    clearTimeout(timer);
    timer = setTimeout(load, TYPING_MS);
  });
  lexiconChanged.on(load);
  keyGiven.on(load);
  voicesChanged.on(load);
  translated.on(load);
}

function load() {
  underWay?.abort();
  if (!$("reading").open) return;
  const { signal } = (underWay = new AbortController());
  const { text, language, voice } = currentRequest();
  attempt($("reading-problem"), async () => {
    const { segments, notes } = text?.trim()
      ? await call("api/text", { json: { text, language, voice }, signal }).catch(forget)
      : { segments: [], notes: [] };
    shown = segments;
    spoken = ["en", ...segments.map((segment) => segment.language)];
    fill($("reading-notes"), notes.map((note) => warningNotice(note)));
    fill(
      $("segments"),
      segments.length ? segments.map(row) : [el("li", { class: "hint" }, t("reading.empty"))],
    );
  });
}

/** The reading on show is of another text or voice. */
function forget(error) {
  if (error.name !== "AbortError") for (const list of [$("segments"), $("reading-notes")]) fill(list, []);
  throw error;
}

/** The lexicon matches the user's own words, so those are the ones to tap. */
function row({ text, source = text, language, pause, sounds }) {
  if (!text) return el("li", {}, tag(t("reading.pause")), el("p", {}, t("seconds", { count: pause })));
  const changed = text.trim() !== source.trim();
  const lines = [el("p", { class: changed && "hint" }, tappableWords(source.trim())), changed && el("p", {}, text)];
  const heard = sounds && el("p", { class: "sounds" }, sounds.flatMap((sound, at) => [ruby(sound, at, source), " "]));
  return el("li", {}, tag(languageName(language)), el("div", { lang: language }, lines, heard));
}

/** A word with its pinyin or phonemes. One that has other readings stands out. */
function ruby({ text, phonemes, pinyin, others }, at, source) {
  const kinds = ["sound", source.includes(text) && "own", others && "choice"].filter(Boolean).join(" ");
  return el("ruby", { class: kinds, "data-at": at }, text, el("rt", {}, pinyin ?? phonemes));
}

export function tappableWords(text) {
  const pieces = Intl.Segmenter
    ? Array.from(
        new Intl.Segmenter(undefined, { granularity: "word" }).segment(text),
        ({ segment }) => segment,
      )
    : text.split(/([\p{L}\p{N}]+)/u);
  return withNames(pieces).map((piece) => (/[\p{L}\p{N}]/u.test(piece) ? el("span", { class: "word" }, piece) : piece));
}

/** The browser's dictionary breaks a Chinese name into characters, and an entry for one changes every word with it. */
function withNames(pieces) {
  const joins = (piece = "") => HAN.test(piece) && !IN_NO_NAME.test(piece);
  const lone = (piece) => joins(piece) && [...piece].length === 1;
  // A little word may have taken the surname: 和解|晓|东.
  pieces = pieces.flatMap((piece, i) =>
    IN_NO_NAME.test(piece[0]) && piece.length === 2 && lone(pieces[i + 1]) ? [...piece] : piece,
  );
  const joined = [];
  pieces.forEach((piece, i) => {
    const last = joined.at(-1);
    const follows = lone(piece) && (lone(pieces[i - 1]) || !joins(pieces[i + 1]));
    if (joins(last) && joins(piece) && (lone(last) || follows)) joined[joined.length - 1] += piece;
    else joined.push(piece);
  });
  return joined;
}
