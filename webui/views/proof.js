// Proof-listening: a job's transcript plays a sentence at a time, and each sentence can be corrected.

import { call, request } from "../api.js";
import { $, el, fill, fillMenu, option, setIcon, setText } from "../dom.js";
import { t, translated } from "../i18n.js";
import { attempt, onSubmit, warningNotice } from "../notices.js";
import { isActive } from "../poller.js";
import { correctWord, lexiconChanged } from "./lexicon.js";
import { tappableWords } from "./reading.js";

const audio = new Audio();

let job = null;
let loadJobs;
let contents = { chapters: [], flagged: [] };
let page = { sentences: [], next: null };
let current; // the sentence that is marked
let goesOn = false; // to the next sentence, when this one ends
let turn = 0; // of the latest wish to hear something
let rereading = new Set(); // words whose reading has been opened since the job last ran

const path = ({ chapter, number }) => `api/jobs/${job.id}/sentences/${chapter}/${number}`;
const same = (one, other) => one?.chapter === other?.chapter && one?.number === other?.number;
const safely = (work) => attempt($("proof-problem"), work);

export function setUpProof(reload) {
  loadJobs = reload;
  $("proof-close").onclick = close;
  $("proof-chapter").onchange = ({ target }) => safely(() => go({ chapter: Number(target.value), number: 1 }));
  $("proof-play").onclick = () => (audio.paused ? safely(() => hear(current, { on: true })) : pause());
  $("proof-update").onclick = () =>
    safely(() => call(`api/jobs/${job.id}/update`, { method: "POST" }).then(loadJobs));
  $("proof-text").onfocus = () => (goesOn = false);
  $("proof-retake").onclick = () => safely(() => correct({ retake: true }));
  $("proof-restore").onclick = () => safely(() => correct({ restore: true }));
  onSubmit($("proof-form"), () => correct({ text: $("proof-text").value, omit: !$("proof-text").value.trim() }));
  $("proof-words").onclick = ({ target }) => {
    if (!target.matches(".word")) return;
    const word = getSelection().toString().trim() || target.textContent;
    pause();
    rereading.add(word);
    correctWord({ word });
  };
  $("proof-transcript").onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, Enter: 0, " ": 0 }[event.key];
    const sentence = page.sentences[page.sentences.indexOf(current) + step];
    if (!sentence) return;
    event.preventDefault();
    safely(() => hear(sentence));
  };
  audio.onended = () => goesOn && safely(advance);
  audio.onplay = audio.onpause = showPlaying;
  addEventListener("hashchange", pause);
  lexiconChanged.on(() => job && location.hash === "#long" && !$("long-form").offsetParent && safely(() => hear(current)));
  translated.on(() => job && show());
}

export async function openProof(chosen) {
  pause();
  [job, current, page, rereading] = [chosen, undefined, { sentences: [] }, new Set()];
  $("proof").hidden = false;
  show();
  $("proof-name").focus();
  await safely(load);
}

/** Told of every job at each look, so that chapters come in as they are finished. */
export function followJobs(jobs) {
  const [before, now] = [job, jobs.find(({ id }) => id === job?.id)];
  if (!before) return;
  if (!now) return close();
  job = now;
  showUpdate();
  if (now.done === before.done && now.state === before.state) return;
  if (now.state === "done") rereading = new Set();
  safely(load);
}

function close() {
  pause();
  job = null;
  $("proof").hidden = true;
  $("long-jobs-title").focus();
}

async function load() {
  const { id } = job;
  const found = await call(`api/jobs/${id}/chapters`);
  const text = await call(`api/jobs/${id}/sentences?chapter=${page.sentences[0]?.chapter ?? 1}`);
  if (job?.id !== id) return;
  const isFirst = !current;
  [contents, page] = [found, text];
  current = page.sentences.find((each) => same(each, current)) ?? page.sentences[0];
  show();
  if (isFirst) mark(current);
}

async function go(place) {
  if (!page.sentences.some((each) => same(each, place))) {
    page = await call(`api/jobs/${job.id}/sentences?chapter=${place.chapter}`);
    show();
  }
  mark(page.sentences.find((each) => same(each, place)) ?? page.sentences[0]);
}

async function advance() {
  const next = page.sentences[page.sentences.indexOf(current) + 1];
  if (!next && !page.next) return;
  if (!next) await go({ chapter: page.next, number: 1 });
  await hear(next ?? current, { on: true });
}

async function hear(sentence, { on = false } = {}) {
  if (!sentence) return;
  pause();
  const mine = turn;
  goesOn = on;
  if (sentence !== current) mark(sentence);
  const anew = [...rereading].some((word) => sentence.text.includes(word));
  const sound = await (await request(`${path(sentence)}/audio?anew=${anew}`)).blob();
  if (mine !== turn) return;
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(sound);
  await audio.play().catch(() => {}); // it was paused at once, or the browser wants another tap
}

function pause() {
  turn++;
  audio.pause();
}

async function correct(json) {
  const sentence = current;
  Object.assign(sentence, await call(path(sentence), { json }));
  show();
  mark(sentence);
  loadJobs();
  await hear(sentence);
}

function show() {
  setText($("proof-name"), job.name);
  fillMenu($("proof-chapter"), contents.chapters.map(({ number, title }) => option(number, `${number}. ${title}`)));
  $("proof-flagged").parentElement.hidden = !contents.flagged.length;
  fill($("proof-flagged"), contents.flagged.map(flaggedRow));
  const paragraphs = [];
  page.sentences.forEach((sentence, at) => {
    if (sentence.number === 1 || page.sentences[at - 1].pause) {
      paragraphs.push(el("p", { dir: "auto" }, sentence.speaker && el("b", {}, `${sentence.speaker}: `)));
    }
    const kinds = [sentence.pending && "pending", sentence.warnings.length && "warned", !sentence.text && "omitted"];
    const about = { class: kinds.filter(Boolean).join(" "), "aria-current": sentence === current && "true" };
    const onclick = () => safely(() => hear(sentence));
    paragraphs.at(-1).append(el("span", { ...about, onclick }, sentence.text || sentence.source), " ");
  });
  fill($("proof-transcript"), paragraphs);
  $("proof-form").hidden = !current;
  showUpdate();
  showPlaying();
}

function flaggedRow(sentence) {
  const onclick = () => safely(() => go(sentence).then(() => hear(current)));
  return el(
    "li",
    { class: "stack" },
    el("button", { type: "button", class: "link", dir: "auto", onclick }, sentence.text || sentence.source),
    sentence.warnings.map((warning) => warningNotice(warning)),
  );
}

function mark(sentence) {
  current = sentence;
  $("proof-form").hidden = !sentence;
  if (!sentence) return;
  const box = $("proof-transcript");
  const span = box.querySelectorAll("span")[page.sentences.indexOf(sentence)];
  box.querySelector("[aria-current]")?.removeAttribute("aria-current");
  span.setAttribute("aria-current", "true");
  const top = span.offsetTop - box.scrollTop;
  if (top < 0 || top + span.offsetHeight > box.clientHeight) box.scrollTop = span.offsetTop - box.clientHeight / 3;
  $("proof-chapter").value = sentence.chapter;
  $("proof-text").value = sentence.text;
  fill($("proof-words"), tappableWords(sentence.text));
  $("proof-restore").disabled = sentence.text === sentence.source && !sentence.take;
}

function showUpdate() {
  $("proof-update").disabled = isActive(job);
  const waiting = job.changes ? t("proof.changes", job) : "";
  setText($("proof-status"), isActive(job) ? t(`long.state.${job.state}`) : waiting);
}

function showPlaying() {
  setIcon($("proof-play"), audio.paused ? "play" : "pause");
  $("proof-play").ariaLabel = t(audio.paused ? "deck.button.paused" : "deck.button.playing");
}
