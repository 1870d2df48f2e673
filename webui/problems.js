// Wording the codes and values of failures, warnings and installs, from the catalogue that the server reads.

import { knows, languageName, locale, size, t } from "./i18n.js";
import { voiceLabel } from "./library.js";

const VOICES = ["voice", "reader", "other"];
const FIELD = /\{\{|\}\}|\{(\w+)(!r)?(?::[^}]*)?\}/g; // of a Python format string

const catalogues = {};

/** If it cannot be had, the server's own sentences are shown. */
export async function loadWordings(language) {
  const url = new URL(`messages/${language}.json`, import.meta.url);
  catalogues[language] ??= await fetch(url).then((reply) => reply.json(), () => undefined);
}

await loadWordings(locale);

/** The sentences for a code, or null if there are none for these values. The page's own problems have some too. */
export function wording(code, values = {}) {
  const shown = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, show(name, value)]));
  if (knows(`problem.${code}`)) return t(`problem.${code}`, shown);
  const words = catalogues[locale] ?? {};
  const remedies = ["near", "other"].filter((name) => values[name]).map((name) => words[`remedy.${name}`]);
  const text = words[code] && [words[code].split("\n")[0], ...remedies].join(words.space);
  if (!text || [...text.matchAll(FIELD)].some(([, name]) => name && !(name in shown))) return null;
  return text.replace(FIELD, (all, name, quoted) => (!name ? all[0] : quoted ? `“${shown[name]}”` : shown[name]));
}

function show(name, value) {
  if (name.endsWith("_bytes")) return size(value);
  if (name === "language") return languageName(value);
  if (VOICES.includes(name)) return voiceLabel(value) ?? value;
  return typeof value === "number" && name !== "port" ? value.toLocaleString(locale) : value;
}
