// What the dialogs that make a voice share: opening, hearing it first, and saving it.

import { Problem, call, request } from "../api.js";
import { pauseAll } from "../audio/player.js";
import { $, el, fill } from "../dom.js";
import { edit } from "../draft.js";
import { t } from "../i18n.js";
import { refresh } from "../library.js";
import { attempt, confirmed, onSubmit, showProblem, toast, warningNotice } from "../notices.js";
import { offerFor } from "./catalogue.js";

export const problemPlace = (dialog) => dialog.querySelector("[role=alert]");

/** The form is as it was left: only a save empties it. */
export function reopen(dialog) {
  $("voices-problem").replaceChildren();
  problemPlace(dialog).replaceChildren();
  dialog.showModal();
}

/** Say that no installed model has an ability, with a way to those that do. */
export function showLacking(ability) {
  const link = el("a", { href: "#models", onclick: () => offerFor(ability) }, t("models.open"));
  showProblem($("voices-problem"), new Problem(`cannot_${ability}`), link);
}

/** `save(post, signal)` makes the voice by `post(path, options)`. Closing the dialog cancels it. */
export function onSave(dialog, save) {
  const form = dialog.querySelector("form");
  let saving;
  dialog.addEventListener("close", () => saving?.abort());
  addEventListener("hashchange", () => dialog.close());
  onSubmit(form, async () => {
    const { signal } = (saving = new AbortController());
    const post = (path, options) => postVoice(path, { ...options, signal }, form.elements.name.value.trim());
    const voice = await save(post, signal).catch((error) => {
      if (signal.aborted) refresh(); // the server may have finished just before
      throw error;
    });
    dialog.close();
    form.reset();
    $("voice-filter").value = "";
    await refresh();
    edit({ voice: voice.id });
    fill(
      $("voices-problem"),
      voice.notes.map((note) => warningNotice(note)),
    );
    toast(t("voices.made", voice));
  });
}

/** The server knows whether the name is taken: this page's list may be old. */
export async function postVoice(path, options, name) {
  try {
    return await call(path, options);
  } catch (error) {
    if (error.code !== "voice_exists") throw error;
    if (!(await confirmed(t("replace.question", { name }), t("voices.consequence"), t("replace"))))
      throw new DOMException("The saved voice is kept.", "AbortError");
    if (options.json) options.json.replace = true;
    else options.body.set("replace", "true");
    return call(path, options);
  }
}

/** A voice that is not saved yet, played in its dialog. */
export class Audition {
  #dialog;
  #audio;
  #asking;

  constructor(dialog) {
    this.#dialog = dialog;
    this.#audio = dialog.querySelector("audio");
    dialog.addEventListener("close", () => this.forget());
  }

  hear(path, json) {
    this.forget();
    const { signal } = (this.#asking = new AbortController());
    this.#dialog.classList.add("auditioning");
    return attempt(problemPlace(this.#dialog), async () => {
      try {
        const sound = await (await request(path, { json, signal })).blob();
        pauseAll();
        Object.assign(this.#audio, { src: URL.createObjectURL(sound), hidden: false });
      } finally {
        if (!signal.aborted) this.#dialog.classList.remove("auditioning");
      }
    });
  }

  /** What was heard is no longer what would be saved. */
  forget() {
    this.#asking?.abort();
    this.#dialog.classList.remove("auditioning");
    this.#audio.pause();
    this.#audio.hidden = true;
    URL.revokeObjectURL(this.#audio.src);
  }
}
