// The server's long texts: how far each has come, and its download. The server keeps them, not the browser.

import { call } from "../api.js";
import { $, el, fill, icon, iconButton, once, setText } from "../dom.js";
import { locale, moment, size, t, translated } from "../i18n.js";
import { keyGiven } from "../key.js";
import { voiceLabel, voicesChanged } from "../library.js";
import { attempt, confirmed, problemNotice, showProblem, toast, warningNotice } from "../notices.js";
import { BUSY_MS, isActive, poller } from "../poller.js";
import { followJobs, openProof, setUpProof } from "./proof.js";

let jobs = null;
let limits = null;
let rows = new Map(); // by id
let failure = null; // of the last look at the jobs

export const uploadLimit = () => limits?.upload_bytes ?? Infinity;

export function setUpLongJobs() {
  const loadIfShown = () => location.hash === "#long" && loadJobs();
  addEventListener("hashchange", loadIfShown);
  addEventListener("visibilitychange", loadIfShown);
  keyGiven.on(loadIfShown);
  translated.on(show);
  voicesChanged.on(show);
  setUpProof(loadJobs);
  loadIfShown();
}

export const loadJobs = poller(() => call("api/jobs"), take);

function take(reply) {
  if (reply.problem) return fail(reply.problem);
  if (failure) $("long-problem").replaceChildren();
  const wasActive = (job) => jobs?.some((before) => before.id === job.id && isActive(before));
  const finished = reply.jobs.find((job) => job.state === "done" && wasActive(job));
  if (finished) toast(t("long.finished", finished));
  [jobs, limits, failure] = [reply.jobs, reply.limits, null];
  show();
  followJobs(jobs);
  return jobs.some(isActive) && BUSY_MS;
}

function fail(problem) {
  if (problem.code === "unauthorized") return; // the page asks for the key at its top
  if (problem.code !== failure?.code) showProblem($("long-problem"), problem);
  failure = problem;
}

/** A failure or a warning, under the number of the chapter that it is about. */
function numbered(remark, notice) {
  return el("div", {}, remark.number && el("p", { class: "hint" }, t("long.number", remark)), notice);
}

export function rowFailure(error) {
  return numbered(error, problemNotice({ ...error, lasting: true, code: error.number ? "bad_input" : "failed" }));
}

const rowWarning = (warning) => numbered(warning, warningNotice({ ...warning, lasting: true }));

function show() {
  if (!jobs) return;
  const used = size(jobs.reduce((sum, job) => sum + job.bytes, 0));
  const [file, disk] = [size(limits.upload_bytes), size(limits.disk_bytes)];
  setText($("long-limits"), t("long.limits", { file, disk, used }));
  $("long-none").hidden = jobs.length > 0;
  rows = new Map(jobs.map((job) => [job.id, rows.get(job.id) ?? new Row()]));
  for (const job of jobs) rows.get(job.id).show(job);
  const [list, wanted] = [$("long-jobs"), [...rows.values()].map((row) => row.element)];
  const same = wanted.length === list.children.length && wanted.every((row, i) => row === list.children[i]);
  if (!same) fill(list, wanted);
}

/** Its buttons are rebuilt only when they change, so that no click is lost to a poll. */
class Row {
  #name = el("p", { class: "name", dir: "auto" });
  #status = el("p", { class: "hint" });
  #bar = el("progress");
  #remarks = el("div", { class: "stack" });
  #controls = el("div", { class: "row controls" });
  #drawn = new Map();
  element = el("li", {}, el("div", {}, this.#name, this.#status), this.#bar, this.#remarks, this.#controls);

  show(job) {
    setText(this.#name, job.name);
    setText(this.#status, status(job));
    Object.assign(this.#bar, { value: job.progress, hidden: !isActive(job), ariaLabel: job.name });
    this.#draw(this.#remarks, [job.errors, job.warnings], () => remarks(job));
    const facts = [isActive(job) || job.state, job.download_url, job.done > 0];
    this.#draw(this.#controls, facts, () => controls(job));
  }

  #draw(part, facts, children) {
    const key = JSON.stringify([locale, facts]);
    if (this.#drawn.get(part) !== key) fill(part, children());
    this.#drawn.set(part, key);
  }
}

function status(job) {
  const facts = [
    t(`long.state.${job.state}`),
    job.state === "running" && `${Math.floor(100 * job.progress)}%`,
    job.state !== "done" && job.count && t("long.progress", job),
    job.failed && t("long.failed", job),
    job.voices.map(voiceLabel).join(t("comma")),
    job.count && job.format.toUpperCase(),
    job.count && (job.chapters ? t("long.only.these", job) : t("long.count", job)),
    job.download_url && size(job.bytes),
    job.created && moment(job.created * 1000),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** The first failure is in sight, and the rest are folded. */
function remarks({ errors, warnings }) {
  const rest = [...errors.slice(1).map(rowFailure), ...warnings.map(rowWarning)];
  const summary = el("summary", {}, t("long.remarks", { count: rest.length }));
  return [
    errors[0] && rowFailure(errors[0]),
    rest.length && el("details", {}, summary, el("div", { class: "stack" }, rest)),
  ];
}

function controls(job) {
  const main = { "data-key": job.id }; // focus moves from Cancel to whatever takes its place
  const button = (action, label) =>
    el("button", { class: "small", ...main, onclick: once(() => act(`${job.id}/${action}`, "POST")) }, label);
  // Relative, since the server does not know of a proxy's prefix.
  const link = { class: "button small primary", ...main, href: job.download_url?.slice(1), download: true };
  return [
    job.download_url && !isActive(job) && el("a", link, icon("download"), t("long.download")),
    isActive(job) && button("cancel", t("cancel")),
    ["cancelled", "failed"].includes(job.state) && job.count && button("resume", t("long.resume")),
    job.state === "failed" &&
      job.failed &&
      job.done &&
      !job.download_url &&
      button("resume?skip_failed=true", t("long.without", job)),
    job.mendable && job.done && el("button", { class: "small", onclick: () => openProof(job) }, t("proof.open")),
    iconButton("bin", t("long.delete.named", job), {
      class: "round plain end",
      "data-key": `delete ${job.id}`,
      onclick: () => remove(job),
    }),
  ];
}

async function remove(job) {
  const question = t("long.delete.question", job);
  if (!(await confirmed(question, t("long.delete.consequence"), t("long.delete")))) return;
  await act(job.id, "DELETE");
  $("long-jobs-title").focus();
}

async function act(path, method) {
  await attempt($("long-problem"), () => call(`api/jobs/${path}`, { method }));
  await loadJobs();
}
