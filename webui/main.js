// Starts the page, and switches its view, language and theme.

import { $, setIcon } from "./dom.js";
import { locale, switchLocale, t, translate, translated } from "./i18n.js";
import { keyGiven, setUpKey } from "./key.js";
import { library, refresh } from "./library.js";
import { loadWordings } from "./problems.js";
import { recall, remember } from "./stored.js";
import { setUpClone } from "./views/clone.js";
import { setUpCompose } from "./views/compose.js";
import { setUpDeck } from "./views/deck.js";
import { setUpDesign } from "./views/design.js";
import { setUpJobs } from "./views/jobs.js";
import { setUpLegado } from "./views/legado.js";
import { loadLexicon, setUpLexicon } from "./views/lexicon.js";
import { loadJobs } from "./views/long-jobs.js";
import { setUpLong } from "./views/long.js";
import { setUpMix } from "./views/mix.js";
import { setUpModels } from "./views/models.js";
import { setUpReading } from "./views/reading.js";
import { setUpRecent } from "./views/recent.js";
import { setUpVoices } from "./views/voices.js";

const STALE_MS = 10_000;

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemDark.matches ? "dark" : "light");
const currentView = () => ($(`view-${location.hash.slice(1)}`) ? location.hash.slice(1) : "speak");

function showTheme(theme = recall("theme", "") || systemTheme()) {
  document.documentElement.dataset.theme = theme;
  $("theme").setAttribute("aria-pressed", theme === "dark");
  setIcon($("theme"), theme === "dark" ? "sun" : "moon");
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  remember("theme", theme === systemTheme() ? "" : theme); // back in step with the system, it follows it again
  showTheme(theme);
}

function showView() {
  const name = currentView();
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== `view-${name}`;
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${name}` ? "page" : "false");
  }
  document.title = `${t(`nav.${name}`)} · CosyVoice Lite`;
  $("locale").lang = locale === "zh" ? "en" : "zh-Hans";
}

function loadView({ quietly = false } = {}) {
  refresh();
  if (currentView() === "lexicon") loadLexicon({ quietly });
  if (currentView() === "long" && quietly) loadJobs();
}

setUpKey();
setUpCompose();
setUpDeck();
setUpReading();
setUpRecent();
setUpLong();
setUpVoices();
setUpClone();
setUpDesign();
setUpMix();
setUpLegado();
setUpLexicon();
setUpModels();
setUpJobs();

for (const button of document.querySelectorAll("[data-close]"))
  button.onclick = () => button.closest("dialog").close();
$("locale").onclick = () => loadWordings(locale === "zh" ? "en" : "zh").then(switchLocale);
$("theme").onclick = switchTheme;
systemDark.onchange = () => showTheme();
translated.on(showView);
keyGiven.on(loadView);
// Another client may change what is listed.
const loadIfSeen = () => !document.hidden && !library.problem && loadView({ quietly: true });
addEventListener("focus", loadIfSeen);
setInterval(loadIfSeen, STALE_MS);
addEventListener("hashchange", () => {
  $("confirm-dialog").close();
  showView();
  scrollTo(0, 0);
  $("main").focus({ preventScroll: true });
  loadView();
});

showTheme();
translate();
loadView();
