// The last few results. This browser keeps their text; the server keeps their audio for a while.

import { $, el, fill, icon, iconButton, once } from "../dom.js";
import { clock, moment, t, translated } from "../i18n.js";
import { voiceLabel, voicesChanged } from "../library.js";
import { recall, remember } from "../stored.js";
import { restore } from "./compose.js";
import { replay, resultMade, speak } from "./deck.js";

const MAX_RESULTS = 8;
const EXCERPT = 120; // characters

let results = recall("recent", []);
let cleared = []; // until the page is left

export function setUpRecent() {
  resultMade.on((result) => {
    const same = (other) => JSON.stringify(other.request) === JSON.stringify(result.request);
    keep([result, ...results.filter((other) => !same(other))].slice(0, MAX_RESULTS));
  });
  $("clear-recent").onclick = () => {
    cleared = results;
    keep([]);
    $("restore-recent").focus();
  };
  $("restore-recent").onclick = once(() => {
    const restored = [...results, ...cleared].slice(0, MAX_RESULTS);
    cleared = [];
    keep(restored);
    $("clear-recent").focus();
  });
  addEventListener("storage", () => {
    results = recall("recent", []); // another tab made one
    show();
  });
  voicesChanged.on(show);
  translated.on(show);
}

function keep(latest) {
  results = latest;
  remember("recent", results);
  show();
}

function show() {
  $("recent").hidden = !results.length && !cleared.length;
  $("clear-recent").hidden = !results.length;
  $("restore-recent").hidden = !cleared.length;
  fill($("results"), results.map(row));
}

function row(result) {
  const { request, voice, duration, at, expired } = result;
  const text = request.text.slice(0, EXCERPT);
  const facts = [expired ? t("recent.expired") : clock(duration), voiceLabel(voice), moment(at)];
  const reuse = () => {
    restore(request);
    $("text").focus();
  };
  return el(
    "li",
    {},
    el(
      "button",
      { class: "result", "data-key": `play ${at}`, onclick: () => play(result) },
      icon(expired ? "again" : "play"),
      el(
        "span",
        { class: "grow" },
        el("span", { class: "line" }, text),
        el("span", { class: "line hint" }, facts.join(" · ")),
      ),
    ),
    iconButton("pen", t("recent.edit", { text }), {
      class: "round plain",
      "data-key": `edit ${at}`,
      onclick: reuse,
    }),
  );
}

function play(result) {
  if (result.expired) return speak(result.request);
  replay(result, () =>
    keep(results.map((other) => (other.at === result.at ? { ...other, expired: true } : other))),
  );
}
