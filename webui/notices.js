// Telling the user things: what went wrong and what to do, what was done, and "are you sure?".

import { $, el, fill, icon } from "./dom.js";
import { knows, t } from "./i18n.js";

const TOAST_MS = 4000;

/** The server's own account, and advice in the page's language. */
export function problemNotice(error, ...actions) {
  if (!error.code) console.error(error); // a fault of the page's own
  const code = knows(`problem.${error.code}`) ? error.code : "failed";
  const detail = error.message && el("p", { lang: "en" }, error.message);
  const body = el("div", {}, el("strong", {}, t(`problem.${code}`)), detail, actions);
  return el("div", { class: "notice bad" }, icon("alert"), body);
}

export function warningNotice(text) {
  return el("div", { class: "notice" }, icon("alert"), el("p", { lang: "en" }, text));
}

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
