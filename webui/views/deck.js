// The player: what is being said, how far it has got, and how quickly it was made.

import { Player } from "../audio/player.js";
import { Take } from "../audio/take.js";
import { $, Signal, el, fill, setIcon, setText } from "../dom.js";
import { clock, t, translated } from "../i18n.js";
import { currentId, refresh, voiceLabel } from "../library.js";
import { confirmed, showProblem, warningNotice } from "../notices.js";
import { setUpKeeping, showKeeping } from "./keeping.js";
import { Transcript } from "./transcript.js";
import { Waveform } from "./waveform.js";

export const resultMade = new Signal();

const NOTHING = new Player(Object.assign(new Take(null), { working: false }));
let player = NOTHING;
let waveform;
let transcript;
let shown = {}; // what is on the page already, since `show` runs ten times a second

export function setUpDeck() {
  waveform = new Waveform($("waveform"), { seek: (seconds) => player.seek(seconds), toggle });
  transcript = new Transcript($("transcript"), (seconds) => player.seek(seconds));
  $("play").onclick = toggle;
  setUpKeeping();
  translated.on(redraw);
  addEventListener("beforeunload", (event) => player.take.unsaved && event.preventDefault());
}

/** Call this straight from the user's gesture, which is what lets the page make sound. */
export async function speak(request) {
  if (player.take.unsaved && !(await mayDrop())) return;
  const take = begin(new Take(request.voice ? { ...request, voice: currentId(request.voice) } : request));
  try {
    await take.make();
    resultMade.emit(take.result);
  } catch (error) {
    if (error.name === "AbortError") return;
    const toModels = el("a", { href: "#models" }, t("models.open"));
    const needsModel = ["no_voice", "unavailable"].includes(error.code) && !error.values?.install;
    showProblem($("speak-problem"), error, needsModel && toModels);
    if (["not_found", "unavailable", "damaged"].includes(error.code)) refresh();
  }
}

/** Play an earlier result. `onExpired` is called if the server no longer has it. */
export async function replay(result, onExpired) {
  if ((player.take.unsaved || player.take.making) && !(await mayDrop())) return;
  try {
    await begin(new Take(result.request)).load(result);
  } catch (error) {
    if (error.name === "AbortError") return;
    const expired = error.code === "expired";
    if (expired) onExpired();
    const again = el("button", { class: "small", onclick: () => speak(result.request) }, t("recent.again"));
    showProblem($("deck-problem"), error, expired && again);
  }
}

function mayDrop() {
  const why = player.take.making ? "recent.interrupt" : "deck.unsaved";
  return confirmed(t(why), t(`${why}.about`), t(player.take.making ? "stop" : "deck.drop"));
}

export function stop() {
  player.take.stop();
  player.pause();
}

function begin(take) {
  stop();
  $("speak-problem").replaceChildren();
  $("deck-problem").replaceChildren();
  const own = (player = new Player(take));
  player.changed.on(() => player === own && show());
  redraw();
  player.play();
  $("transcript").scrollIntoView({ block: "nearest" });
  return take;
}

function toggle() {
  if (player.state === "playing") player.pause();
  else if (player !== NOTHING) player.play({ impatient: player.state === "waiting" });
}

function redraw() {
  shown = {};
  transcript.clear(player === NOTHING ? t("deck.empty") : "");
  show();
}

function show() {
  const { take, state, position } = player;
  const { track } = take;
  const active = take.working || state !== "paused";
  if (!active && document.activeElement === $("stop")) $("speak").focus({ preventScroll: true });
  $("stop").disabled = !active;
  $("deck").dataset.state = state;
  $("play").disabled = !track.duration;
  $("play").setAttribute("aria-label", t(`deck.button.${state}`));
  $("play").classList.toggle("waiting", state === "waiting");
  setIcon($("play"), state === "playing" ? "pause" : "play");
  showStatus();
  setText($("deck-voice"), voiceLabel(take.voice));
  $("cut-short").hidden = !(take.failed && track.duration);
  showPosition(track, position);
  transcript.show(track.sentences, state === "paused" && position >= track.duration - 0.001 ? Infinity : position);
  showFigures(take);
  if (shown.working !== take.working) {
    shown.working = take.working;
    const retake = () => speak({ ...take.request, seed: (take.request.seed ?? 0) + 1 });
    const notes = take.result?.notes ?? take.result?.warnings ?? []; // an earlier release kept only the latter
    fill($("warnings"), notes.map((note) => warningNotice(note, { retake })));
    showKeeping(take);
  }
}

function showStatus() {
  const { take, state, position } = player;
  const wait = Math.ceil(take.wait(position));
  let status = take.result ? "ready" : take.failed && !take.track.duration ? "empty" : "stopped";
  if (player === NOTHING) status = "idle";
  else if (state === "waiting") status = wait ? "buffering" : "working";
  else if (state === "playing") status = player.blocked ? "blocked" : "playing";
  else if (take.working) status = "paused";
  const text = t(`status.${status}`, { wait: wait < 90 ? t("seconds", { count: wait }) : clock(wait) });
  setText($("status"), text);
  // Announce a wait once, and never talk over the speech itself.
  if (status !== shown.status)
    setText($("announcer"), ["buffering", "blocked", "stopped"].includes(status) ? text : "");
  shown.status = status;
}

function showPosition(track, position) {
  const slider = $("waveform");
  const time = `${clock(position)} / ${clock(track.duration)}`;
  setText($("time"), track.duration ? time : "");
  slider.tabIndex = track.duration ? 0 : -1;
  slider.setAttribute("aria-disabled", !track.duration);
  slider.setAttribute("aria-valuemax", Math.floor(track.duration));
  slider.setAttribute("aria-valuenow", Math.floor(position));
  slider.setAttribute("aria-valuetext", time);
  waveform.show(track, player.take.expectedDuration, position);
}

function showFigures({ firstAudio, result, track }) {
  const seconds = (count, digits) => t("seconds", { count: count.toFixed(digits) });
  $("figures").hidden = firstAudio === null;
  if (firstAudio === null) return;
  const factor = result?.cached ? t("deck.cached") : result && (result.seconds / result.duration).toFixed(2);
  setText($("first-audio"), seconds(firstAudio, 2));
  setText($("factor"), factor ?? "–");
  setText($("length"), track.duration < 60 ? seconds(track.duration, 1) : clock(track.duration));
}
