// Telling the user things: what went wrong and what to do, what was done, and "are you sure?".

import { $, el, fill, icon, setText } from "./dom.js";
import { size, t, translated } from "./i18n.js";
import { install, jobByName, library, libraryChanged, refresh } from "./library.js";
import { isActive } from "./poller.js";
import { wording } from "./problems.js";

const TOAST_MS = 4000;
const RECHECK_MS = 4000;
const CALLERS_FAULTS = ["bad_input", "not_found", "too_large", "no_voice"];
const NO_ACCOUNT = [...CALLERS_FAULTS, "busy", "installing", "unauthorized"]; // the server's own adds nothing
const RETAKE_HELPS = ["cut_off", "ended_early"];

const subjects = new WeakMap(); // of each notice: its cause, how to draw it, and what it found installed

/** A failure's cause and remedy in the page's language. */
export function problemNotice(error, ...actions) {
  if (!error.code) console.error(error); // a fault of the page's own
  return notice("bad", error, () => {
    const title = wording(error.reason, error.values) ?? wording(error.code) ?? (error.message || t("problem.failed"));
    const addsToIt = error.message && error.message !== title && !NO_ACCOUNT.includes(error.code);
    return [el("strong", {}, title), addsToIt && folded(el("p", {}, error.message)), actions];
  });
}

/** One of a reply's `notes`, or plain text. `retake` speaks the same again with another seed. */
export function warningNotice(note, { retake } = {}) {
  return notice("", note, () => {
    return [
      el("p", {}, wording(note.reason, note.values) ?? note.message ?? note),
      retake && RETAKE_HELPS.includes(note.reason) && button(t("remedy.retake"), retake),
    ];
  });
}

/** Take down the notices with this code or reason, for their cause has gone. */
export function settled(code) {
  dismissWhere((cause) => cause.code === code || cause.reason === code);
}

/** Take down the notices in `place` that blame what was asked for, now that something else is. */
export function reconsidered(place) {
  dismissWhere(({ code }, _, element) => CALLERS_FAULTS.includes(code) && place.contains(element));
}

function notice(tone, cause, parts) {
  const body = el("div");
  const draw = () => fill(body, [...parts().flat(2), ...installOffer(cause)]);
  const element = el("div", { class: `notice ${tone}` }, icon("alert"), body);
  subjects.set(element, { cause, draw, edition: edition(cause.values?.install) });
  draw();
  return element;
}

const button = (label, onclick) => el("button", { type: "button", class: "small", onclick }, label);
const folded = (account) => el("details", {}, el("summary", {}, t("remedy.details")), account);
/** Tells one installed copy of a model from the next; undefined if there is none. */
const edition = (name) => library.models.find((model) => model.name === name && !model.error)?.bytes;

function installOffer({ values, lasting }) {
  if (!values?.install) return [];
  if (library.offline) return [el("p", {}, t("remedy.offline", values))];
  const refusal = el("div", { role: "alert" });
  const begin = () => attempt(refusal, () => install(values.install));
  const offer = el("div", { class: "stack", "data-install": true }, el("div", {}, button("", begin)), el("p"));
  showInstall(offer, { values, lasting });
  return [offer, refusal];
}

/** It also shows the progress, and the failure: the install's own notice may be out of sight. */
function showInstall(offer, { values, lasting }) {
  const [element, failure] = offer.querySelectorAll("button, p");
  const job = jobByName(values.install) ?? {};
  const percent = job.total ? Math.floor((100 * job.done) / job.total) : 0;
  offer.hidden = Boolean(lasting && edition(values.install));
  element.disabled = isActive(job);
  const shown = { ...values, percent, install_bytes: size(values.install_bytes) };
  setText(element, t(element.disabled ? "remedy.installing" : "remedy.install", shown));
  failure.hidden = !(job.state === "failed" && !offer.closest("#view-speak")); // that view lists installs
  setText(failure, failure.hidden ? "" : `${t("job.failed", job)} ${wording(job.code, job.values) ?? job.message}`);
}

function* shown() {
  for (const element of document.querySelectorAll(".notice")) {
    if (subjects.has(element)) yield { element, ...subjects.get(element) };
  }
}

function dismissWhere(isOver) {
  for (const { element, cause, edition } of shown()) {
    if (cause.lasting || !isOver(cause, edition, element)) continue; // what befell a job stays true
    if (element.contains(document.activeElement)) $("main").focus({ preventScroll: true });
    element.remove();
  }
}

function followLibrary() {
  if (library.problem) return;
  dismissWhere(
    ({ code, reason, values }, found) =>
      code === "network" ||
      code === "unauthorized" ||
      ((code === "installing" || reason === "being_installed") && !library.jobs.some(isActive)) ||
      (reason === "no_voices" && library.voices.length) ||
      edition(values?.install) !== found,
  );
  for (const { element, cause } of shown()) {
    for (const offer of element.querySelectorAll("[data-install]")) showInstall(offer, cause);
  }
}

libraryChanged.on(followLibrary);
translated.on(() => {
  for (const { draw } of shown()) draw();
});

/** Do `work`, and show its failure in `place`, an element with the role "alert". */
export async function attempt(place, work) {
  place.replaceChildren();
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") showProblem(place, error);
  }
}

export function showProblem(place, error, ...actions) {
  fill(place, [problemNotice(error, ...actions)]);
  place.scrollIntoView({ block: "nearest" });
  // From then on the library asks until the server is back, or the install is over.
  if (error.code === "network") setTimeout(refresh, RECHECK_MS);
  if (error.code === "installing") refresh();
}

/** Run `work` when the form is submitted, one at a time, with any failure shown inside the form. */
export function onSubmit(form, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.classList.contains("working")) return;
    form.classList.add("working");
    const place = form.querySelector("[role=alert]");
    await attempt(place, work);
    form.classList.remove("working");
    const closedMeanwhile = form.closest("dialog:not([open])");
    if (place.hasChildNodes()) closedMeanwhile?.showModal();
  });
}

export function openDialog(dialog) {
  if (!dialog.querySelector(".working")) dialog.querySelector("form").reset();
  dialog.querySelector("[role=alert]").replaceChildren();
  dialog.showModal();
}

export function toast(text) {
  const note = el("p", {}, icon("check"), text);
  $("toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

export function confirmed(question, consequence, verb) {
  const dialog = $("confirm-dialog");
  $("confirm-question").textContent = question;
  $("confirm-consequence").textContent = consequence;
  $("confirm-yes").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
