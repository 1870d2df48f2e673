// The models that can be added, with what helps to choose one: language, ability, size and speed.

import { call } from "../api.js";
import { $, el, fill, fillMenu, option, setText, tag } from "../dom.js";
import { languageName, locale, size, t, translated } from "../i18n.js";
import { MAIN_LANGUAGES, install, jobByName, library } from "../library.js";
import { attempt, warningNotice } from "../notices.js";
import { isActive } from "../poller.js";
import { jobNotice } from "./jobs.js";
import { redraw } from "./rows.js";
import { accentName } from "./voice-labels.js";

const ABILITIES = ["voices", "clone", "design", "instruct", "mix"];
const ORDERS = { size: "download_bytes", speed: "real_time_factor" };

let forLanguage = null; // the server's longer list for the chosen language; fetched once, as it is a download
let asking;
let changed;
let listed = [];
const startedHere = new Set(); // their progress shows where the user is looking

const has = (entry, ability) => (ability === "voices" ? entry.has_voices : entry.abilities.includes(ability));

export const showsJob = ({ name }) => startedHere.has(name) && listed.some((entry) => entry.name === name);

export function abilityNames(entry) {
  const names = ABILITIES.filter((ability) => has(entry, ability)).map((ability) => t(`ability.${ability}`));
  return names.join(t("comma"));
}

export function setUpCatalogue(onChange) {
  changed = onChange;
  $("offer-language").onchange = chooseLanguage;
  $("offer-ability").onchange = $("offer-order").onchange = changed;
  translated.on(() => {
    const abilities = ABILITIES.map((ability) => option(ability, t(`ability.${ability}`)));
    fillMenu($("offer-ability"), [option("", t("models.ability.any")), ...abilities]);
  });
}

export function offerFor(ability) {
  $("offer-ability").value = ability;
  $("offer-language").value = "";
  chooseLanguage();
}

async function chooseLanguage() {
  const language = $("offer-language").value;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  forLanguage = null;
  $("catalogue").setAttribute("aria-busy", true);
  changed();
  await attempt($("offers-problem"), async () => {
    if (!language) return;
    const { catalogue, notes } = await call(`api/models?language=${language}`, { signal });
    forLanguage = catalogue;
    fill($("offers-problem"), library.offline ? [] : notes.map((note) => warningNotice(note)));
  });
  if (signal.aborted) return;
  $("catalogue").removeAttribute("aria-busy");
  changed();
}

export function showCatalogue() {
  showLanguages();
  const [language, ability] = [$("offer-language").value, $("offer-ability").value];
  const order = ORDERS[$("offer-order").value];
  const working = new Set(library.models.filter(({ error }) => !error).map(({ name }) => name));
  listed = (forLanguage ?? library.catalogue)
    .filter((entry) => !working.has(entry.name) && (!language || entry.languages.includes(language)))
    .filter((entry) => !ability || has(entry, ability) || (ability === "design" && speaksDesigns(entry)))
    .sort((one, other) => one[order] - other[order]);
  redraw($("catalogue"), listed.map(row));
  const busy = $("catalogue").hasAttribute("aria-busy");
  setText($("asking-offers"), busy ? t("models.asking") : "");
  $("no-offers").hidden = listed.length > 0 || busy;
}

/** A designed voice is cloned by a model of the designer's family. */
const speaksDesigns = (entry) =>
  has(entry, "clone") && library.catalogue.some((each) => each.engine === entry.engine && has(each, "design"));

function showLanguages() {
  const others = library.languages.filter((code) => !MAIN_LANGUAGES.includes(code));
  others.sort((one, other) => languageName(one).localeCompare(languageName(other), locale));
  const codes = ["", ...MAIN_LANGUAGES, ...others];
  redraw(
    $("offer-language"),
    codes.map((code) => el("option", { value: code, "data-key": code }, languageName(code))),
  );
}

function row(entry) {
  const { name, languages, accent } = entry;
  const job = jobByName(name);
  const sizes = [
    ["models.download", entry.download_bytes],
    ["models.disk.needed", entry.disk_bytes !== entry.download_bytes && entry.disk_bytes],
    ["models.memory.needed", entry.memory_bytes],
  ];
  const facts = sizes.filter(([, bytes]) => bytes).map(([key, bytes]) => t(key, { size: size(bytes) }));
  const spoken = languages.map((language) => accentName(language, accent)).join(t("comma"));
  return el(
    "li",
    { "data-key": name },
    el(
      "div",
      { class: "grow" },
      el("p", { class: "name" }, name, " ", speedTag(entry)),
      el("p", {}, (locale === "zh" && entry.about_zh) || entry.about),
      el("p", { class: "hint" }, [spoken, abilityNames(entry)].filter(Boolean).join(" · ")),
      el("p", { class: "hint" }, facts.join(" · ")),
      cautions(entry).map((text) => el("p", { class: "hint caution" }, text)),
    ),
    !library.offline && fits(entry) && installButton(name, job && isActive(job)),
    job && job.state !== "done" && startedHere.has(name) && jobNotice(job, $("models-problem")),
  );
}

const fits = (entry) => entry.memory_bytes <= library.memory.total;

function cautions(entry) {
  const { memory, disk } = library;
  return [
    !fits(entry) && t("models.low_memory", { total: size(memory.total) }),
    entry.download_bytes + entry.disk_bytes > disk.free && t("models.low_disk", { free: size(disk.free) }),
    entry.missing_extra && t("models.missing_extra", { extra: entry.missing_extra }),
  ].filter(Boolean);
}

function speedTag({ real_time_factor: factor }) {
  const mark = factor < 1 ? tag(t("models.quick"), "live") : tag(t("models.slow"), "slow");
  mark.title = t("models.speed.about", { factor });
  return mark;
}

/** It stays while the install runs, and so does the focus on it. */
function installButton(name, underWay) {
  const onclick = ({ currentTarget }) => {
    if (currentTarget.hasAttribute("aria-disabled")) return;
    startedHere.add(name);
    attempt($("models-problem"), () => install(name));
  };
  const label = underWay ? t("job.running", { name }) : t("models.install.name", { name });
  return el(
    "button",
    { class: "small", "aria-label": label, "aria-disabled": underWay && "true", onclick },
    t(underWay ? "models.installing" : "models.install"),
  );
}
