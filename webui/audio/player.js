// Plays a take through Web Audio while it is still being made.

import { Signal } from "../dom.js";

const RATE = 48000;
const BLOCK = RATE; // frames
const AHEAD = 3 * RATE; // outlasts the one-second timers of a tab in the background
const LEAD = RATE / 8; // time to hand a block over before it is due
const TICK_MS = 100;
const WAKING_MS = 3000;
const REST_MS = 10_000; // a running context keeps a phone's audio hardware awake

let context;
let unlockedAt;
let restTimer;
let audible; // the one player that may sound

/** Safari allows sound only from a context that was resumed during a click or key press. */
function unlock() {
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // heard with an iPhone's ringer off
  context ??= new AudioContext({ sampleRate: RATE });
  context.resume();
  unlockedAt = performance.now();
}

function restSoon() {
  clearTimeout(restTimer);
  restTimer = setTimeout(() => audible?.state === "paused" && context.suspend(), REST_MS);
}

const clockFrame = () => Math.round(context.currentTime * RATE);

export function pauseAll() {
  audible?.pause();
}

export class Player {
  changed = new Signal();
  state = "paused"; // or "waiting" for enough audio, or "playing"
  #next = 0; // the first frame of the take that is not scheduled yet
  #began = 0; // the frame that this stretch of playback began at
  #offset = 0; // the context's frame minus the take's
  #impatient = false;
  #sources = new Set();
  #timer;

  constructor(take) {
    this.take = take;
    take.changed.on(() => this.#tickSoon());
  }

  get position() {
    if (this.state !== "playing") return this.#next / RATE;
    return Math.min(this.#next, Math.max(this.#began, clockFrame() - this.#offset)) / RATE;
  }

  /** The browser is holding the sound back: it has no output device, or a call has taken it. */
  get blocked() {
    return (
      this.state === "playing" && context.state !== "running" && performance.now() - unlockedAt > WAKING_MS
    );
  }

  /** Call this straight from the user's gesture. `impatient` plays what there is without buffering. */
  play({ impatient = false } = {}) {
    unlock();
    if (audible !== this) pauseAll();
    audible = this;
    if (this.#atEnd()) this.#next = 0;
    this.#impatient = impatient;
    this.#halt("waiting");
    this.#tickSoon();
  }

  pause() {
    this.#halt("paused");
    restSoon();
  }

  seek(seconds) {
    this.#halt(this.state === "paused" ? "paused" : "waiting");
    this.#next = Math.max(0, Math.min(Math.round(seconds * RATE), this.#available()));
    this.changed.emit();
    this.#tickSoon();
  }

  #available() {
    return Math.floor(this.take.track.settled * RATE);
  }

  #atEnd() {
    return this.state !== "playing" && this.take.track.complete && this.#next >= this.#available();
  }

  #halt(state) {
    this.#next = Math.round(this.position * RATE);
    for (const source of this.#sources) source.stop();
    this.#sources.clear();
    this.state = state;
    clearInterval(this.#timer);
    if (state !== "paused") this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.changed.emit();
  }

  #tickSoon() {
    setTimeout(() => this.#tick());
  }

  #tick() {
    if (this.state === "waiting" && this.#mayStart()) return this.#start();
    if (this.state === "playing" && clockFrame() - this.#offset >= this.#next) this.#halt("waiting");
    if (this.state === "waiting" && this.#atEnd()) this.pause();
    if (this.state === "playing") this.#schedule(clockFrame() - this.#offset + AHEAD);
    this.changed.emit();
  }

  /** Firefox hands a block over only when the task ends, so this one does nothing else that could delay it. */
  #start() {
    this.state = "playing";
    this.#impatient = false;
    this.#began = this.#next;
    this.#offset = clockFrame() + LEAD - this.#next;
    this.#schedule(this.#next + 1);
  }

  #mayStart() {
    return this.#next < this.#available() && (this.#impatient || this.take.wait(this.position) === 0);
  }

  /** Blocks start on whole frames of the context's own rate, so that they join exactly. */
  #schedule(horizon) {
    while (this.#next < Math.min(horizon, this.#available())) {
      const buffer = context.createBuffer(1, Math.min(BLOCK, this.#available() - this.#next), RATE);
      this.take.track.render(buffer.getChannelData(0), this.#next, RATE);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.onended = () => this.#sources.delete(source) && this.#tick();
      source.start((this.#next + this.#offset) / RATE);
      this.#sources.add(source);
      this.#next += buffer.length;
    }
  }
}
