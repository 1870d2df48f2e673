// How a voice is described, wherever it is listed.

import { tag } from "../dom.js";
import { knows, languageName, t } from "../i18n.js";

const ENGINES = { cosyvoice: "CosyVoice", kokoro: "Kokoro", piper: "Piper" };

export const engineName = (engine) => ENGINES[engine] ?? engine;
export const groupName = (language) => (language === "saved" ? t("voices.saved") : languageName(language));

export function liveTag(voice) {
  const mark = voice.live ? tag(t("voice.live"), "live") : tag(t("voice.slow"), "slow");
  mark.title = t(voice.live ? "voice.live.about" : "voice.slow.about");
  return mark;
}

export function voiceSummary(voice) {
  const traits = [`gender.${voice.gender}`, `kind.${voice.kind}`, voice.instruct && "voice.instruct"];
  const source = voice.engine === "cosyvoice" ? voice.model : engineName(voice.engine);
  return [...traits.filter(knows).map((key) => t(key)), source].join(" · ");
}
