// News of the server: installs under way, why one failed, and that it has no voice or cannot be reached.

import { $, el, fill, icon, iconButton } from "../dom.js";
import { size, t, translated } from "../i18n.js";
import { isActive, library, libraryChanged, refresh } from "../library.js";
import { attempt, problemNotice, toast } from "../notices.js";
import { recall, remember } from "../stored.js";
import { install } from "./models.js";

const BYTES_FROM = 100_000; // a smaller total counts steps

let dismissed = recall("dismissed", []);
let wereActive = [];
let shownProblem;

const identity = ({ name, state }) => `${name} ${state}`;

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

  const news = jobs.filter((job) => job.state !== "done");
  const undismissed = news.filter((job) => isActive(job) || !dismissed.includes(identity(job)));
  const voiceless = voices?.length === 0 && !wereActive.length;
  fill(
    $("jobs"),
    news.map((job) => notice(job, $("models-problem"))),
  );
  fill($("arrivals"), [
    voiceless && noVoices(),
    ...undismissed.map((job) => notice(job, $("speak-problem"), dismissButton(job))),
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
  const link = el("a", { href: "#models", "data-key": "models" }, t("models.open"));
  return el("div", { class: "notice" }, icon("box"), el("div", {}, el("strong", {}, t("voices.none")), link));
}

function notice(job, problemPlace, dismiss) {
  const title = el("strong", {}, t(`job.${job.state}`, job));
  const message = job.message && el("p", { lang: "en" }, job.message);
  if (isActive(job))
    return el(
      "div",
      { class: "notice good" },
      icon("download"),
      el("div", {}, title, message, progress(job)),
    );
  const onclick = () => attempt(problemPlace, () => install(job.name));
  const button = el(
    "button",
    { class: "small", "data-key": job.name, onclick },
    t(job.state === "failed" ? "retry" : "models.install"),
  );
  return el("div", { class: "notice" }, icon("alert"), el("div", {}, title, message, button), dismiss);
}

function progress({ name, state, done, total }) {
  if (state === "queued") return null;
  const amount =
    total >= BYTES_FROM ? `${size(done)} / ${size(total)}` : `${Math.floor((100 * done) / total)}%`;
  const bar = el("progress", { value: total > 0 && done, max: total || 1, "aria-label": name });
  return el("div", { class: "row" }, bar, total > 0 && el("span", { class: "figure" }, amount));
}

function dismissButton(job) {
  const onclick = () => {
    dismissed = [...dismissed, identity(job)];
    remember("dismissed", dismissed);
    show();
  };
  return iconButton("cross", t("dismiss"), {
    class: "round plain",
    "data-key": `dismiss ${job.name}`,
    onclick,
  });
}
