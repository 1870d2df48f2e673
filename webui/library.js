// What the server has: voices, models and installs under way. Kept fresh for every view.

import { call } from "./api.js";
import { Signal } from "./dom.js";
import { BUSY_MS, RETRY_MS, isActive, poller } from "./poller.js";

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

export const voiceById = (id) => library.voices?.find((voice) => voice.id === id);
export const jobByName = (name) => library.jobs.find((job) => job.name === name);
export const offerOf = (name) => library.catalogue.find((entry) => entry.name === name);
export const able = (ability) => (owner) => owner.abilities.includes(ability);

/** A saved voice keeps its name when it is replaced on another model, but not its id. */
export function currentId(id) {
  const namesake = library.voices?.find(({ name, kind }) => kind !== "preset" && id.endsWith(`/${name}`));
  return voiceById(id) || !namesake ? id : namesake.id;
}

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
export const refresh = poller(load, (news) => {
  const before = listedVoices();
  Object.assign(library, news);
  if (listedVoices() !== before) voicesChanged.emit();
  libraryChanged.emit();
  return library.jobs.some(isActive) ? BUSY_MS : !library.voices?.length && RETRY_MS;
});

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
