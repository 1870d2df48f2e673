// How long to hold playback so that a voice slower than real time does not stutter.

import { recall, remember } from "../stored.js";

// `factor` is seconds of work per second of audio. These guesses last until a voice has been heard once.
const LIVE = { factor: 0.3, secondsPerByte: 0.075 };
const SLOW = { factor: 2, secondsPerByte: 0.075 };
const SAFE_FACTOR = 0.6; // at or under this, playback starts with the first audio
const MARGIN = 1.1;
const FIRST_CHUNK_SECONDS = 1;
// How much of this request it takes to count for as much as all the earlier ones.
const PRIOR_SECONDS = 2;
const PRIOR_BYTES = 60;

// Bytes follow speaking time across scripts far better than characters do.
const bytesOf = (text) => new TextEncoder().encode(text).length;

/** Times are in seconds, on any one clock. */
export class Pace {
  #key;
  #speed;
  #prior;
  #bytes;
  #saidBytes = 0;
  #saidSeconds = 0;
  #made = 0;
  #largest = 0;
  #nextChunk = FIRST_CHUNK_SECONDS;
  #first = null;
  #last;

  constructor(voice, { text, quality = "", speed = 1 }, now) {
    this.#key = `${voice.model} ${quality}`;
    this.#speed = speed;
    const usual = recall("paces", {})[this.#key] ?? (voice.live ? LIVE : SLOW);
    this.#prior = { factor: usual.factor, secondsPerByte: usual.secondsPerByte / speed };
    this.#bytes = bytesOf(text);
    this.#last = { at: now, seconds: 0 };
  }

  arrived(seconds, now) {
    this.#made += seconds;
    this.#nextChunk = seconds > this.#largest ? 2 * seconds : this.#largest; // chunks grow, up to a point
    this.#largest = Math.max(this.#largest, seconds);
    this.#last = { at: now, seconds };
    this.#first ??= this.#last;
  }

  sentenceEnded({ start, end, text }) {
    this.#saidBytes += bytesOf(text);
    this.#saidSeconds += end - start;
  }

  /** Measured from the first audio on, which leaves out queueing and loading the model. */
  get factor() {
    if (!this.#first) return this.#prior.factor;
    const work = this.#last.at - this.#first.at;
    return (work + this.#prior.factor * PRIOR_SECONDS) / (this.#made - this.#first.seconds + PRIOR_SECONDS);
  }

  get expectedDuration() {
    const perByte = this.#perByte(this.#saidSeconds, this.#saidBytes);
    return Math.max(this.#bytes * perByte, this.#made + FIRST_CHUNK_SECONDS);
  }

  /** Seconds until playing from `position` should reach the end with no gap. */
  wait(position, now) {
    if (this.factor <= SAFE_FACTOR) return 0;
    const factor = this.factor * MARGIN;
    const left = this.expectedDuration - this.#made;
    const chunk = Math.min(left, this.#nextChunk);
    const inHand = this.#made - position;
    // Each chunk must be whole before its turn, and the tightest is the next or the last.
    const shortfall = Math.max(chunk * factor, left * factor - (left - chunk)) - inHand;
    return Math.max(0, shortfall - Math.min(now - this.#last.at, chunk * factor));
  }

  /** Keep what a finished request showed, for the next. */
  learn(totalSeconds) {
    // A lone chunk can only be timed whole, and for a quick voice that is mostly the loading of its model.
    const timedWhole = this.#first === this.#last && this.#prior.factor > SAFE_FACTOR;
    const factor = timedWhole ? totalSeconds / this.#made : this.factor;
    const secondsPerByte = this.#perByte(this.#made, this.#bytes) * this.#speed;
    remember("paces", { ...recall("paces", {}), [this.#key]: { factor, secondsPerByte } });
  }

  #perByte(seconds, bytes) {
    return (seconds + this.#prior.secondsPerByte * PRIOR_BYTES) / (bytes + PRIOR_BYTES);
  }
}
