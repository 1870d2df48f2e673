// What is installed, the room that there is, and installs under way.

import { Problem, call } from "../api.js";
import { $, el, iconButton, tag } from "../dom.js";
import { size, t, translated } from "../i18n.js";
import { install, library, libraryChanged, refresh } from "../library.js";
import { attempt, confirmed, onSubmit, problemNotice, toast } from "../notices.js";
import { abilityNames, setUpCatalogue, showCatalogue, showsJob } from "./catalogue.js";
import { jobNotice, unfinishedJobs } from "./jobs.js";
import { redraw } from "./rows.js";
import { engineName } from "./voice-labels.js";

export function setUpModels() {
  onSubmit($("other-model"), async () => {
    await install($("model-name").value.trim());
    $("other-model").reset();
    $("jobs").scrollIntoView({ block: "nearest" });
  });
  setUpCatalogue(show);
  libraryChanged.on(show);
  translated.on(show);
}

function show() {
  const { models, memory, disk, offline } = library;
  if (!memory) return;
  redraw($("gauges"), [
    gauge(
      t("models.memory"),
      memory.used,
      memory.total,
      t("models.used", { used: size(memory.used), total: size(memory.total) }),
    ),
    gauge(
      t("models.disk"),
      disk.total - disk.free,
      disk.total,
      t("models.free", { free: size(disk.free), total: size(disk.total) }),
    ),
  ]);
  $("no-models").hidden = models.length > 0;
  $("offline").hidden = !offline;
  $("other-model").hidden = offline;
  redraw($("installed"), models.map(installedRow));
  showCatalogue();
  const jobs = unfinishedJobs().filter((job) => !showsJob(job));
  redraw(
    $("jobs"),
    jobs.map((job) => jobNotice(job, $("models-problem"))),
  );
}

function gauge(label, value, max, text) {
  const bar = el("progress", { value, max, "aria-hidden": "true" });
  return el("div", { class: "card padded" }, el("h2", {}, label), el("p", { class: "hint" }, text), bar);
}

function installedRow(model) {
  const { name, engine, precision, bytes, loaded_bytes: loaded, error, problem } = model;
  const facts = [engineName(engine), precision?.toUpperCase(), size(bytes), abilityNames(model)];
  const state = error
    ? tag(t("models.damaged"), "bad")
    : loaded > 0 && tag(t("models.loaded", { size: size(loaded) }), "live");
  return el(
    "li",
    { "data-key": name },
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, name, " ", state),
      !error && el("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
    ),
    iconButton("bin", t("delete.name", model), { class: "round plain", onclick: () => remove(model) }),
    error && problemNotice(new Problem(problem.code, problem.message, problem)),
  );
}

async function remove(model) {
  const { jobs } = await call("api/jobs").catch(() => ({ jobs: [] })); // deleting will say what is wrong
  const using = jobs.filter((job) => job.mendable && job.voices.some((id) => id.startsWith(`${model.name}/`)));
  const named = using.length ? t("models.jobs", { jobs: using.map(({ name }) => name).join(t("comma")) }) : "";
  if (!(await confirmed(t("delete.question", model), `${t("models.consequence")} ${named}`.trim(), t("delete")))) return;
  await attempt($("models-problem"), async () => {
    await call(`api/models/${encodeURIComponent(model.name)}`, { method: "DELETE" });
    toast(t("delete.done", model));
  });
  refresh();
}
