// What is installed, what could be, and the room that there is for it.

import { call } from "../api.js";
import { $, el, fill, iconButton, tag } from "../dom.js";
import { knows, languageName, size, t, translated } from "../i18n.js";
import { isActive, library, libraryChanged, refresh } from "../library.js";
import { attempt, confirmed, onSubmit, toast } from "../notices.js";
import { engineName } from "./voice-labels.js";

export function setUpModels() {
  onSubmit($("other-model"), async () => {
    await install($("model-name").value.trim());
    $("other-model").reset();
  });
  libraryChanged.on(show);
  translated.on(show);
}

export async function install(name) {
  await call("api/models", { json: { name } });
  await refresh();
  $("jobs").scrollIntoView({ block: "nearest" });
}

function show() {
  const { models, catalogue, memory, disk } = library;
  if (!memory) return;
  fill($("gauges"), [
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
  fill($("installed"), models.map(installedRow));
  fill($("catalogue"), catalogue.filter(({ installed }) => !installed).map(catalogueRow));
}

function gauge(label, value, max, text) {
  const bar = el("progress", { value, max, "aria-hidden": "true" });
  return el("div", { class: "card padded" }, el("h2", {}, label), el("p", { class: "hint" }, text), bar);
}

function installedRow(model) {
  const { name, engine, precision, bytes, loaded_bytes: loaded, error } = model;
  const facts = [engineName(engine), precision?.toUpperCase(), bytes && size(bytes)].filter(Boolean);
  const state = error
    ? tag(t("models.damaged"), "bad")
    : loaded > 0 && tag(t("models.loaded", { size: size(loaded) }), "live");
  return el(
    "li",
    {},
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, name, " ", state),
      el("p", { class: "hint" }, error || facts.join(" · ")),
    ),
    iconButton("bin", t("delete.name", model), {
      class: "round plain",
      "data-key": name,
      onclick: () => remove(model),
    }),
  );
}

function catalogueRow({ name, about, languages, download_bytes: bytes }) {
  const underWay = library.jobs.some((job) => job.name === name && isActive(job));
  const facts = [
    languages.map(languageName).join(t("comma")),
    bytes && t("models.download", { size: size(bytes) }),
  ];
  const button = {
    class: "small",
    "data-key": name,
    "aria-label": t("models.install.name", { name }),
    onclick: () => attempt($("models-problem"), () => install(name)),
  };
  const translation = `about.${name}`;
  return el(
    "li",
    {},
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, name),
      el("p", {}, knows(translation) ? t(translation) : about),
      el("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
    ),
    underWay ? tag(t("models.installing")) : el("button", button, t("models.install")),
  );
}

async function remove(model) {
  if (!(await confirmed(t("delete.question", model), t("models.consequence"), t("delete")))) return;
  await attempt($("models-problem"), async () => {
    await call(`api/models/${encodeURIComponent(model.name)}`, { method: "DELETE" });
    toast(t("delete.done", model));
  });
  refresh();
}
