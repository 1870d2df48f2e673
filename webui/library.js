// What the server has: voices, models and installs under way. Kept fresh for every view.

import { call } from "./api.js";
import { Signal } from "./dom.js";

const BUSY_POLL_MS = 1000;
const RETRY_MS = 4000;
export const MAIN_LANGUAGES = ["zh", "en", "ja", "yue", "ko"];

export const library = {
  voices: null,
  unusable: [],
  models: [],
  catalogue: [],
  languages: [],
  families: {},
  jobs: [],
  formats: ["wav"],
  offline: false,
  problem: null,
};
export const voicesChanged = new Signal();
export const libraryChanged = new Signal();

let timer;
let latest = 0;
let refreshing;

export const isActive = (job) => job.state === "queued" || job.state === "running";
export const voiceById = (id) => library.voices?.find((voice) => voice.id === id);
export const jobByName = (name) => library.jobs.find((job) => job.name === name);
export const offerOf = (name) => library.catalogue.find((entry) => entry.name === name);
export const able = (ability) => (owner) => owner.abilities.includes(ability);

const listedVoices = () => JSON.stringify([library.voices, library.unusable]);

export async function install(name) {
  await call("api/models", { json: { name } });
  await refresh();
}

/** Stop an install, or clear one that has failed. Either way its partial files go. */
export async function cancelInstall(name) {
  await call(`api/models/jobs/${encodeURIComponent(name)}`, { method: "DELETE" }).catch((error) => {
    if (error.code !== "not_found") throw error; // another tab has cleared it
  });
  await refresh();
}

/** Settles once `library` is at least as new as this call. */
export function refresh() {
  return (refreshing = update(++latest));
}

async function update(turn) {
  const before = listedVoices();
  const news = await load().catch((problem) => ({ problem }));
  if (turn !== latest) return refreshing;
  Object.assign(library, news);
  if (listedVoices() !== before) voicesChanged.emit();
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
  const { name, model } = voiceById(id) ?? {};
  if (!name) return id;
  return library.voices.filter((voice) => voice.name === name).length === 1 ? name : `${name} (${model})`;
}

/** Of the voices that might speak, which is any if none is `chosen`, those with an ability. */
export function voicesAble(ability, chosen) {
  return (library.voices ?? []).filter(({ id }) => !chosen || id === chosen).filter(able(ability));
}
