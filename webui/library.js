// What the server has: voices, models and installs under way. Kept fresh for every view.

import { call } from "./api.js";
import { Signal } from "./dom.js";

const BUSY_POLL_MS = 1000;
const RETRY_MS = 4000;
export const MAIN_LANGUAGES = ["zh", "en", "ja", "yue", "ko"];

export const library = { voices: null, models: [], catalogue: [], jobs: [], formats: ["wav"], problem: null };
export const voicesChanged = new Signal();
export const libraryChanged = new Signal();

let timer;
let latest = 0;

export const isActive = (job) => job.state === "queued" || job.state === "running";
export const voiceById = (id) => library.voices?.find((voice) => voice.id === id);

export async function refresh() {
  const turn = ++latest;
  const before = JSON.stringify(library.voices);
  const news = await load().catch((problem) => ({ problem }));
  if (turn !== latest) return;
  Object.assign(library, news);
  if (JSON.stringify(library.voices) !== before) voicesChanged.emit();
  libraryChanged.emit();
  clearTimeout(timer);
  if (library.problem?.code === "unauthorized") return; // the user declined to give the key
  if (library.problem) timer = setTimeout(refresh, RETRY_MS);
  else if (library.jobs.some(isActive)) timer = setTimeout(refresh, BUSY_POLL_MS);
  else if (!library.voices.length) timer = setTimeout(refresh, RETRY_MS);
}

async function load() {
  // In this order, the voices of an install that has just ended cannot be missed.
  const models = await call("api/models");
  return { ...models, ...(await call("api/voices")), problem: null };
}

/** The main languages, then any other that an installed voice speaks. */
export function languages() {
  return [...new Set([...MAIN_LANGUAGES, ...(library.voices ?? []).flatMap((voice) => voice.languages)])];
}

/** [language, voices] pairs; saved voices come first, under "saved". */
export function byLanguage(voices) {
  const groups = new Map(["saved", ...languages()].map((language) => [language, []]));
  for (const voice of voices) {
    const group = voice.kind === "preset" ? voice.language : "saved";
    groups.set(group, [...(groups.get(group) ?? []), voice]);
  }
  return [...groups].filter(([, members]) => members.length);
}

/** The shortest name that tells a voice from the others. */
export function voiceLabel(id) {
  const name = voiceById(id)?.name;
  return library.voices?.filter((voice) => voice.name === name).length === 1 ? name : id;
}
