// The form that makes a request. It offers only the settings that the chosen voice can use.

import { Problem } from "../api.js";
import { $, Signal, el, fill, fillMenu, option } from "../dom.js";
import { languageName, locale, t, translated } from "../i18n.js";
import { byLanguage, languages, library, voiceById, voiceLabel, voicesChanged } from "../library.js";
import { showProblem } from "../notices.js";
import { recall, remember } from "../stored.js";
import { speak, stop } from "./deck.js";
import { example, previewButton } from "./preview.js";
import { groupName, liveTag } from "./voice-labels.js";

const BLANK = { text: "", voice: "", language: "auto", speed: "1", quality: "", instruct: "" };

export const edited = new Signal();

// Kept apart from the form, whose menus cannot hold a voice until the list of voices has come.
const draft = { ...BLANK, ...recall("draft", {}) };
const control = (name) => $("compose").elements[name];

export function setUpCompose() {
  $("shortcut").textContent = /Mac|iP/.test(navigator.platform) ? "⌘ ↵" : "Ctrl ↵";
  $("compose").oninput = ({ target }) => edit({ [target.name || target.id]: target.value });
  $("compose").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  $("stop").onclick = stop;
  $("example").onclick = () => replaceText(example(exampleLanguage()));
  $("clear").onclick = () => replaceText("");
  addEventListener("keydown", onKey);
  voicesChanged.on(showMenus);
  translated.on(showMenus);
}

/** Change some of the form's values. */
export function edit(values) {
  Object.assign(draft, values);
  remember("draft", draft);
  show();
  edited.emit();
}

/** Fill the form with an earlier request. */
export function restore(request) {
  edit({ ...BLANK, ...request, speed: String(request.speed ?? 1) });
}

export function submit() {
  if (draft.text.trim()) return speak(currentRequest());
  showProblem($("speak-problem"), new Problem("no_text"));
  $("text").focus();
}

/** What the form asks for, without what is at its default or does not apply. */
export function currentRequest() {
  const [voice, language, speed] = [$("voice").value, $("language").value, Number(draft.speed)];
  const request = {
    text: draft.text,
    voice,
    language: language !== "auto" && language,
    speed: speed !== 1 && speed,
    quality: !$("quality-field").hidden && draft.quality,
    instruct: !$("instruct-field").hidden && draft.instruct.trim(),
  };
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value));
}

function onKey(event) {
  if ($("view-speak").hidden || event.isComposing || event.repeat || document.querySelector("dialog[open]"))
    return;
  if (event.key === "Escape") stop();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    submit();
  }
}

function replaceText(text) {
  edit({ text });
  $(text ? "speak" : "text").focus();
}

function exampleLanguage() {
  const spoken = (library.voices ?? []).flatMap((voice) => voice.languages);
  return voiceById(draft.voice)?.language || (spoken.includes(locale) ? locale : "en");
}

function showMenus() {
  const label = (voice) => `${voiceLabel(voice.id)} · ${t(voice.live ? "voice.live" : "voice.slow")}`;
  const groups = byLanguage(library.voices ?? []).map(([language, voices]) =>
    el(
      "optgroup",
      { label: groupName(language) },
      voices.map((voice) => option(voice.id, label(voice))),
    ),
  );
  const named = languages().map((code) => option(code, languageName(code)));
  fillMenu($("voice"), [option("", t("voice.auto")), ...groups]);
  fillMenu($("language"), [option("auto", t("language.detect")), ...named]);
  show();
}

function show() {
  for (const name in BLANK) if (control(name).value !== draft[name]) control(name).value = draft[name];
  for (const menu of [$("voice"), $("language")]) if (menu.selectedIndex < 0) menu.selectedIndex = 0;
  const voice = voiceById(draft.voice);
  const candidates = voice ? [voice] : (library.voices ?? []);
  $("quality-field").hidden = !candidates.some(({ engine }) => engine === "cosyvoice");
  $("instruct-field").hidden = !candidates.some(({ instruct }) => instruct);
  fill($("voice-mark"), [voice && liveTag(voice)]);
  fill($("voice-preview"), [voice && previewButton(voice, $("speak-problem"))]);
  $("speed-value").textContent = `${Number(draft.speed)}×`;
  $("speed").setAttribute("aria-valuetext", $("speed-value").textContent);
  $("example").hidden = draft.text !== "";
  $("clear").hidden = draft.text === "";
  $("count").textContent =
    draft.text && t("compose.count", { count: [...draft.text].length.toLocaleString(locale) });
}
