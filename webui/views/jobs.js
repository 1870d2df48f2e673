// News of the server: installs under way, why one failed, and that it has no voice or cannot be reached.

import { $, el, fill, icon, iconButton, once } from "../dom.js";
import { size, t, translated } from "../i18n.js";
import { cancelInstall, install, library, libraryChanged, refresh } from "../library.js";
import { attempt, problemNotice, toast } from "../notices.js";
import { isActive } from "../poller.js";
import { wording } from "../problems.js";
import { recall, remember } from "../stored.js";
import { redraw } from "./rows.js";

const BYTES_FROM = 100_000; // a smaller total counts steps

let dismissed = recall("dismissed", []);
let wereActive = [];
let shownProblem;

// Each attempt has its own id, so the next failure shows. An offer comes again at each start, and stays dismissed.
const identity = ({ id, name, state }) => (state === "offered" ? `${name} ${state}` : id);

export const unfinishedJobs = () => library.jobs.filter((job) => job.state !== "done");

export function setUpJobs() {
  libraryChanged.on(show);
  translated.on(() => {
    shownProblem = null;
    show();
  });
}

function show() {
  const { jobs, voices } = library;
  const finished = jobs.find((job) => job.state === "done" && wereActive.includes(job.name));
  if (finished) toast(t("job.done", finished));
  wereActive = jobs.filter(isActive).map((job) => job.name);

  const undismissed = unfinishedJobs().filter((job) => isActive(job) || !dismissed.includes(identity(job)));
  const voiceless = voices?.length === 0 && !wereActive.length;
  redraw($("arrivals"), [
    voiceless && noVoices(),
    ...undismissed.map((job) => jobNotice(job, $("speak-problem"), dismissButton(job))),
  ]);
  showServerProblem();
}

function showServerProblem() {
  const { problem } = library;
  if (problem?.code === shownProblem) return;
  shownProblem = problem?.code;
  const retry = el(
    "button",
    { class: "small", onclick: refresh },
    t(shownProblem === "unauthorized" ? "key.enter" : "retry"),
  );
  fill($("server-problem"), [problem && problemNotice(problem, retry)]);
}

function noVoices() {
  const link = el("a", { href: "#models" }, t("models.open"));
  const body = el("div", {}, el("strong", {}, t("voices.none")), link);
  return el("div", { class: "notice", "data-key": "no voices" }, icon("box"), body);
}

export function jobNotice(job, problemPlace, dismiss) {
  const active = isActive(job);
  const button = (action, text, label) =>
    el(
      "button",
      {
        type: "button",
        class: "small",
        "data-key": action.name,
        "aria-label": label,
        onclick: once(() => attempt(problemPlace, () => action(job.name))),
      },
      text,
    );
  const actions = active
    ? [button(cancelInstall, t("cancel"), t("job.cancel", job))]
    : [
        !library.offline && button(install, t(job.state === "failed" ? "retry" : "models.install")),
        !dismiss && button(cancelInstall, t("job.clear.short"), t("job.clear", job)),
      ];
  const text = wording(job.code, job.values) ?? job.message;
  const body = el(
    "div",
    {},
    el("strong", {}, t(`job.${job.state}`, job)),
    text && el("p", {}, text),
    el("div", { class: "row" }, job.state === "running" && progress(job), actions),
  );
  const looks = { class: active ? "notice good" : "notice", "data-key": `job ${job.name}` };
  return el("div", looks, icon(active ? "download" : "alert"), body, !active && dismiss);
}

function progress({ name, done, total }) {
  const amount =
    total >= BYTES_FROM ? `${size(done)} / ${size(total)}` : `${Math.floor((100 * done) / total)}%`;
  const bar = el("progress", { value: total > 0 && done, max: total || 1, "aria-label": name });
  return [bar, total > 0 && el("span", { class: "figure" }, amount)];
}

function dismissButton(job) {
  const onclick = () => {
    const listed = library.jobs.map(identity);
    dismissed = [...dismissed.filter((each) => listed.includes(each)), identity(job)];
    remember("dismissed", dismissed);
    show();
  };
  return iconButton("cross", t("dismiss"), { class: "round plain", "data-key": identity(job), onclick });
}
