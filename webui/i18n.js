// The page's own language, and numbers and names as that language writes them.

import { Signal } from "./dom.js";
import common from "./locales/common.js";
import library from "./locales/library.js";
import long from "./locales/long.js";
import problems from "./locales/problems.js";
import speak from "./locales/speak.js";
import { recall, remember } from "./stored.js";

const PHRASES = { ...common, ...speak, ...library, ...long, ...problems };
const TRANSLATED_ATTRIBUTES = ["aria-label", "placeholder", "title"];

export const translated = new Signal();
export let locale = recall("locale", navigator.language).startsWith("zh") ? "zh" : "en";

const phrase = (key) => PHRASES[key]?.[locale === "zh" ? 1 : 0];

export const knows = (key) => Boolean(phrase(key));

export function t(key, values = {}) {
  return phrase(key).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Fill in every `data-t` (the text) and `data-t-ATTRIBUTE`, then let the views redraw. */
export function translate() {
  document.documentElement.lang = locale === "zh" ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-t]")) element.textContent = t(element.dataset.t);
  for (const name of TRANSLATED_ATTRIBUTES) {
    for (const element of document.querySelectorAll(`[data-t-${name}]`)) {
      element.setAttribute(name, t(element.getAttribute(`data-t-${name}`)));
    }
  }
  translated.emit();
}

export function switchLocale() {
  locale = locale === "zh" ? "en" : "zh";
  remember("locale", locale);
  translate();
}

export function languageName(code) {
  if (!code || code === "auto") return t("language.any");
  if (knows(`language.${code}`)) return t(`language.${code}`);
  try {
    return new Intl.DisplayNames([locale], { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function size(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)}\u00a0GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)}\u00a0MB` : `${Math.ceil(bytes / 1e3)}\u00a0KB`;
}

export function moment(time) {
  const today = new Date(time).toDateString() === new Date().toDateString();
  return new Date(time).toLocaleString(
    locale,
    today ? { timeStyle: "short" } : { month: "short", day: "numeric" },
  );
}
