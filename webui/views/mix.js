// Making a voice by blending others.

import { $, el, iconButton, setText } from "../dom.js";
import { locale, t } from "../i18n.js";
import { able, library, voiceById, voiceLabel } from "../library.js";
import { greeting } from "./preview.js";
import { redraw } from "./rows.js";
import { Audition, onSave, reopen, showLacking } from "./saving.js";
import { engineName, menuLabel } from "./voice-labels.js";

const MIN_PARTS = 2;
const MAX_PARTS = 5;
const EVEN = 50; // the middle of a slider

let parts = []; // {key, id, weight}
let setAside = []; // parts of another family than the first, which come back with theirs
let made = 0;
let audition;

/** Voices that blend with this one, itself included. */
const kin = ({ engine }) => library.voices.filter(able("mix")).filter((voice) => voice.engine === engine);
const mixable = () => library.voices?.filter(able("mix")).filter((voice) => kin(voice).length >= MIN_PARTS) ?? [];
const unused = () => kin(voiceById(parts[0].id)).filter((voice) => !parts.some(({ id }) => id === voice.id));
const add = ({ id }) => parts.push({ key: ++made, id, weight: EVEN });

/** A voice that was chosen twice counts twice. */
function weights() {
  const summed = {};
  for (const { id, weight } of parts) summed[id] = (summed[id] ?? 0) + weight;
  return summed;
}

export function setUpMix() {
  audition = new Audition($("mix-dialog"));
  $("open-mix").onclick = open;
  $("mix-form").onreset = () => ([parts, setAside] = [[], []]);
  $("add-part").onclick = () => {
    add(unused()[0]);
    show();
    $("parts").lastElementChild.querySelector("select").focus();
  };
  $("hear-mix").onclick = () => {
    const heaviest = parts.reduce((one, other) => (other.weight > one.weight ? other : one));
    const text = greeting(voiceById(heaviest.id)?.language || locale);
    audition.hear("api/voices/mix/audition", { voices: weights(), text });
  };
  onSave($("mix-dialog"), (post) =>
    post("api/voices/mix", { json: { name: $("mix-name").value, voices: weights() } }),
  );
}

function open() {
  if (!mixable().length) return showLacking("mix");
  reopen($("mix-dialog"));
  show();
  $("parts").querySelector("select").focus();
}

function show() {
  parts = [...parts, ...setAside].filter(({ id }) => mixable().includes(voiceById(id)));
  if (!parts.length) add(mixable()[0]);
  const { engine } = voiceById(parts[0].id); // the first voice decides the family
  setAside = parts.filter(({ id }) => voiceById(id).engine !== engine);
  parts = parts.filter((part) => !setAside.includes(part));
  const names = setAside.map(({ id }) => voiceLabel(id)).join(t("comma"));
  setText($("mix-family"), `${t("mix.family", { family: engineName(engine) })} ${names && t("mix.aside", { names })}`);
  while (parts.length < MIN_PARTS) add(unused()[0]);
  redraw($("parts"), parts.map(row));
  $("parts")
    .querySelectorAll("select")
    .forEach((menu, index) => (menu.value = parts[index].id));
  $("add-part").hidden = parts.length === MAX_PARTS || !unused().length;
  showShares();
}

function row(part, index) {
  const number = index + 1;
  const choices = index ? kin(voiceById(part.id)) : mixable();
  const choose = ({ target }) => {
    part.id = target.value;
    show();
  };
  const menu = el(
    "select",
    { "aria-label": t("mix.voice", { number }), onchange: choose },
    choices.map((voice) => el("option", { value: voice.id, "data-key": voice.id }, menuLabel(voice))),
  );
  const weigh = ({ target }) => {
    part.weight = target.valueAsNumber;
    showShares();
  };
  const range = { type: "range", min: 1, max: 99, value: part.weight };
  const slider = el("input", { ...range, "aria-label": t("mix.weight", { number }), oninput: weigh });
  const drop = () => {
    parts = parts.filter((other) => other !== part);
    show();
    $("add-part").focus();
  };
  const remove =
    parts.length > MIN_PARTS &&
    iconButton("cross", t("mix.remove", { number }), { class: "round plain", onclick: drop });
  const share = el("span", { class: "figure share", "aria-hidden": "true" });
  return el(
    "div",
    { class: "clip", "data-key": part.key },
    el("div", { class: "row" }, menu, remove),
    el("div", { class: "row" }, slider, share),
  );
}

function showShares() {
  audition.forget();
  const total = parts.reduce((sum, { weight }) => sum + weight, 0);
  $("parts")
    .querySelectorAll(".share")
    .forEach((share, index) => {
      share.textContent = `${Math.round((100 * parts[index].weight) / total)}%`;
      share.previousElementSibling.setAttribute("aria-valuetext", share.textContent);
    });
}
