// The form that makes a request. It offers only the settings that the chosen voice can use.

import { Problem } from "../api.js";
import { $, fill, fillMenu, once, option, setText } from "../dom.js";
import { BLANK, canUndo, draft, edit, edited, justReplaced, replace, undo } from "../draft.js";
import { languageName, locale, t, translated } from "../i18n.js";
import { currentId, languages, library, voiceById, voicesAble, voicesChanged } from "../library.js";
import { reconsidered, settled, showProblem } from "../notices.js";
import { speak, stop } from "./deck.js";
import { example, previewButton } from "./preview.js";
import { liveTag, menuLabel, voiceGroups } from "./voice-labels.js";

// For a family whose makers list none. Not every such model understands Chinese instructions.
const INSTRUCTIONS = {
  calm: "Calm and slow",
  happy: "Cheerful and lively",
  sad: "Soft and a little sad",
  angry: "Angry and loud",
  news: "Clear and serious, like a newsreader",
};

let shownChoice; // of voice and language

const control = (name) => $("compose").elements[name];

export function setUpCompose() {
  $("shortcut").textContent = /Mac|iP/.test(navigator.platform) ? "⌘ ↵" : "Ctrl ↵";
  $("compose").oninput = ({ target }) => edit({ [target.dataset.sets ?? (target.name || target.id)]: target.value });
  $("compose").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  $("stop").onclick = stop;
  $("example").onclick = once(() => replaceText(example(exampleLanguage())));
  $("clear").onclick = once(() => replaceText(""));
  $("undo").onclick = once(() => {
    undo();
    $("text").focus();
  });
  addEventListener("keydown", onKey);
  edited.on(show);
  voicesChanged.on(show);
  translated.on(show);
}

/** Fill the form with an earlier request. */
export function restore(request) {
  replace({ ...BLANK, ...request, speed: String(request.speed ?? 1) });
}

function submit() {
  if (draft.text.trim()) return speak(currentRequest());
  showProblem($("speak-problem"), new Problem("no_text"));
  $("text").focus();
}

/** What the form asks for, without what is at its default or does not apply. */
export function currentRequest() {
  const { text, voice, language } = draft;
  const speed = Number(draft.speed);
  const request = {
    text,
    voice,
    language: language !== "auto" && language,
    speed: speed !== 1 && speed,
    quality: able("quality").length && draft.quality,
    instruct: able("instruct").length && draft.instruct.trim(),
  };
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value));
}

function onKey(event) {
  if ($("view-speak").hidden || event.isComposing || event.repeat || document.querySelector("dialog[open]"))
    return;
  if (event.key === "Escape") stop();
  if (!event.ctrlKey && !event.metaKey) return;
  const undoing = event.key === "z" && !event.shiftKey && justReplaced() && event.target !== $("instruct");
  if (!undoing && event.key !== "Enter") return;
  event.preventDefault();
  if (undoing) undo();
  else submit();
}

function replaceText(text) {
  replace({ text });
  $(text ? "speak" : "text").focus();
}

function exampleLanguage() {
  const spoken = (library.voices ?? []).flatMap((voice) => voice.languages);
  return voiceById(draft.voice)?.language || (spoken.includes(locale) ? locale : "en");
}

const able = (ability) => voicesAble(ability, draft.voice);

/** A menu always has the draft's choice, so that nothing else is put in its place. */
function showMenus() {
  const label = (voice) => menuLabel(voice) + (voice.live ? "" : ` · ${t("voice.slow")}`);
  const groups = voiceGroups(label);
  const name = draft.voice.slice(draft.voice.indexOf("/") + 1);
  const unlisted = draft.voice && !voiceById(draft.voice);
  const gone = unlisted && library.voices !== null;
  if (unlisted) groups.unshift(option(draft.voice, gone ? t("voice.gone", { name }) : name));
  fillMenu($("voice"), [option("", t("voice.auto")), ...groups], draft.voice);
  setText($("voice-gone"), gone ? t("voice.gone.about", { name }) : "");

  const named = (code) => option(code, code === "auto" ? t("language.detect") : languageName(code));
  fillMenu($("language"), [...new Set(["auto", ...languages(), draft.language])].map(named), draft.language);
}

function showInstructions() {
  const usual = Object.entries(INSTRUCTIONS).map(([name, text]) => [text, t(`instruction.${name}`)]);
  const labels = new Map(
    [...new Set(able("instruct").map(({ engine }) => engine))].flatMap((engine) => {
      const listed = library.families[engine].instructions;
      return listed.length ? listed.map((text) => [text, text]) : usual;
    }),
  );
  const options = [...labels].map(([text, label]) => option(text, label));
  fillMenu($("suggestions"), [option("", t("compose.suggestions")), ...options], draft.instruct);
  $("suggestions").hidden = draft.instruct !== "" && !labels.has(draft.instruct); // it would replace the user's own
  $("instruct").placeholder = labels.keys().next().value ?? "";
  $("instruct-field").hidden = !labels.size;
}

function show() {
  if (currentId(draft.voice) !== draft.voice) return edit({ voice: currentId(draft.voice) });
  showMenus();
  showInstructions();
  for (const name in BLANK) if (control(name).value !== draft[name]) control(name).value = draft[name];
  if (draft.text.trim()) settled("no_text");
  const choice = `${draft.voice} ${draft.language}`;
  if (choice !== shownChoice) reconsidered($("speak-problem"));
  shownChoice = choice;
  const voice = voiceById(draft.voice);
  $("quality-field").hidden = !able("quality").length;
  fill($("voice-mark"), [voice && liveTag(voice)]);
  fill($("voice-preview"), [voice && previewButton(voice, $("speak-problem"))]);
  $("speed-value").textContent = `${Number(draft.speed)}×`;
  $("speed").setAttribute("aria-valuetext", $("speed-value").textContent);
  $("example").hidden = draft.text !== "";
  $("clear").hidden = draft.text === "";
  $("undo").hidden = !canUndo();
  $("count").textContent =
    draft.text && t("compose.count", { count: [...draft.text].length.toLocaleString(locale) });
}
