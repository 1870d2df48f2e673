// Wording the codes and values that the server sends with failures, warnings and installs.

import { knows, languageName, locale, size, t } from "./i18n.js";
import { voiceLabel } from "./library.js";

const VOICES = ["voice", "reader", "other"];

/** The sentences for a code, or null if the page has none. */
export function wording(code, values = {}, kind = "problem") {
  if (!knows(`${kind}.${code}`)) return null;
  const shown = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, show(name, value)]));
  const sentences = [t(`${kind}.${code}`, shown), values.other && t("remedy.other", shown)];
  return sentences.filter(Boolean).join(locale === "zh" ? "" : " ");
}

/** How far an install has come, or why it has not. */
export function jobText({ code, values }) {
  if (code === "bad_input") return t("job.unusable"); // here the input is the model's files, not the user's
  return wording(code, values, "step") ?? wording(code, values) ?? t("problem.failed");
}

function show(name, value) {
  if (name.endsWith("_bytes")) return size(value);
  if (name === "language") return languageName(value);
  if (VOICES.includes(name)) return voiceLabel(value) ?? value;
  return typeof value === "number" ? value.toLocaleString(locale) : value;
}
