// How a voice is described, wherever it is listed, and the words by which it is found.

import { el, option, tag } from "../dom.js";
import { knows, languageName, t } from "../i18n.js";
import { byLanguage, library, voiceLabel } from "../library.js";
import phrases from "../locales/library.js";

const LANGUAGE_NAMES = ["en", "zh"].map((locale) => new Intl.DisplayNames([locale], { type: "language" }));

export const engineName = (engine) => library.families[engine]?.title ?? engine;
export const groupName = (language) => (language === "saved" ? t("voices.saved") : languageName(language));

const kindKey = (voice) => `kind.${voice.designed ? "designed" : voice.kind}`;
const worded = (keys) => keys.filter(knows).map((key) => t(key));

export function liveTag(voice) {
  const mark = voice.live ? tag(t("voice.live"), "live") : tag(t("voice.slow"), "slow");
  mark.title = t(voice.live ? "voice.live.about" : "voice.slow.about");
  return mark;
}

/** A language with its accent, where that tells something: "British English", but not "German (Germany)". */
export function accentName(language, accent) {
  if (knows(`accent.${accent}`)) return t(`accent.${accent}`);
  const usual = !accent || accent.endsWith(new Intl.Locale(language).maximize().region);
  return languageName(usual ? language : accent);
}

const traits = ({ language, accent, gender }) =>
  [language && accentName(language, accent), ...worded([`gender.${gender}`])].filter(Boolean);

/** One line, with what matters most first: a narrow menu cuts off its end. */
export const menuLabel = (voice) => [voiceLabel(voice.id), ...traits(voice)].join(" · ");

/** Every voice as a menu's option, grouped by language. */
export function voiceGroups(label = menuLabel) {
  const choice = (voice) => option(voice.id, label(voice));
  const group = ([language, voices]) => el("optgroup", { label: groupName(language) }, voices.map(choice));
  return byLanguage(library.voices ?? []).map(group);
}

export function voiceSummary(voice) {
  const source = voice.model === voice.name ? engineName(voice.engine) : voice.model;
  const instructed = voice.abilities.includes("design") ? "voice.described" : voice.instruct && "voice.instruct";
  return [...traits(voice), ...worded([kindKey(voice), instructed]), source].join(" · ");
}

/** In English and Chinese, whichever the page is in. `widely` adds the languages that are not its own. */
export function searchText(voice, { widely }) {
  const tags = [voice.language, voice.accent, ...(widely ? voice.languages : [])].filter(Boolean);
  const keys = [
    ...tags.flatMap((code) => [`accent.${code}`, `also.${code}`]),
    `gender.${voice.gender}`,
    kindKey(voice),
    voice.live ? "voice.live" : "voice.slow",
  ];
  const names = LANGUAGE_NAMES.flatMap((each) => tags.map((code) => nameIn(each, code)));
  const written = names.map((name) => name.replace("语", "文")); // 德语 is also 德文
  const words = keys.flatMap((key) => phrases[key] ?? []);
  return [voice.name, voice.model, voiceSummary(voice), ...names, ...written, ...words].join(" ");
}

function nameIn(names, code) {
  try {
    return names.of(code);
  } catch {
    return code; // a model of the user's own may give any word as its language
  }
}
