// Making a voice by blending others.

import { Problem, call } from "../api.js";
import { $, el, fill, fillMenu, iconButton, option } from "../dom.js";
import { t } from "../i18n.js";
import { library, voiceById, voiceLabel } from "../library.js";
import { onSubmit, openDialog, showProblem } from "../notices.js";
import { saveVoice } from "./voices.js";

const FEWEST = 2;
const MOST = 5;
const EVEN = 50; // the middle of a slider

let parts = []; // {id, weight}

/** Voices that blend with this one, itself included. */
const kin = ({ engine }) => library.voices.filter((voice) => voice.engine === engine && engine !== "piper");
const mixable = () => library.voices?.filter((voice) => kin(voice).length >= FEWEST) ?? [];
const unused = () => kin(voiceById(parts[0].id)).filter((voice) => !parts.some(({ id }) => id === voice.id));

export function setUpMix() {
  $("open-mix").onclick = open;
  $("add-part").onclick = () => {
    parts.push({ id: unused()[0].id, weight: EVEN });
    show();
    $("parts").lastElementChild.querySelector("select").focus();
  };
  onSubmit($("mix-form"), () => {
    const json = {
      name: $("mix-name").value,
      voices: Object.fromEntries(parts.map(({ id, weight }) => [id, weight])),
    };
    return saveVoice($("mix-dialog"), json.name, () => call("api/voices/mix", { json }));
  });
}

function open() {
  const [first] = mixable();
  if (!first) {
    return showProblem(
      $("voices-problem"),
      new Problem("cannot_mix"),
      el("a", { href: "#models" }, t("models.open")),
    );
  }
  parts = [{ id: first.id, weight: EVEN }];
  openDialog($("mix-dialog"));
  show();
  $("parts").querySelector("select").focus();
}

function show() {
  // The first voice decides the engine, and the rest must follow it.
  parts = parts.filter(({ id }) => voiceById(id).engine === voiceById(parts[0].id).engine);
  while (parts.length < FEWEST) parts.push({ id: unused()[0].id, weight: EVEN });
  fill($("parts"), parts.map(row));
  $("add-part").hidden = parts.length === MOST || !unused().length;
  showShares();
}

function row(part, index) {
  const number = index + 1;
  const free = (voice) => voice.id === part.id || !parts.some(({ id }) => id === voice.id);
  const choices = (index ? kin(voiceById(part.id)) : mixable()).filter(free);
  const menu = el("select", { "aria-label": t("mix.voice", { number }), "data-key": `voice ${index}` });
  fillMenu(
    menu,
    choices.map(({ id }) => option(id, voiceLabel(id))),
    part.id,
  );
  menu.onchange = () => {
    part.id = menu.value;
    show();
  };
  const slider = el("input", {
    type: "range",
    min: 1,
    max: 99,
    value: part.weight,
    "aria-label": t("mix.weight", { number }),
  });
  slider.oninput = () => {
    part.weight = slider.valueAsNumber;
    showShares();
  };
  const drop = () => {
    parts.splice(index, 1);
    show();
    $("add-part").focus();
  };
  const remove =
    parts.length > FEWEST &&
    iconButton("cross", t("mix.remove", { number }), { class: "round plain", onclick: drop });
  const share = el("span", { class: "figure share", "aria-hidden": "true" });
  return el(
    "div",
    { class: "clip" },
    el("div", { class: "row" }, menu, remove),
    el("div", { class: "row" }, slider, share),
  );
}

function showShares() {
  const total = parts.reduce((sum, { weight }) => sum + weight, 0);
  $("parts")
    .querySelectorAll(".share")
    .forEach((share, index) => {
      share.textContent = `${Math.round((100 * parts[index].weight) / total)}%`;
      share.previousElementSibling.setAttribute("aria-valuetext", share.textContent);
    });
}
