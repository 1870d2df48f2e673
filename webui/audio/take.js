// One request, and the audio that it has given so far.

import { Problem, events, keptFile } from "../api.js";
import { Signal } from "../dom.js";
import { voiceById } from "../library.js";
import { Pace } from "./pace.js";
import { fromBase64, fromFile } from "./pcm.js";
import { Track } from "./track.js";

const now = () => performance.now() / 1000;

let lastAutomatic = ""; // the voice that the server last chose

/** Note when a word starts, and where it stands in its sentence. */
function place({ text, start }, sentence) {
  const from = sentence.text.trim().indexOf(text, sentence.words.at(-1)?.[2] ?? 0);
  if (from >= 0) sentence.words.push([start, from, from + text.length]);
}

export class Take {
  changed = new Signal();
  working = true;
  failed = false;
  saved = false; // as a download
  track = new Track(1);
  voice = "";
  firstAudio = null; // seconds
  result = null; // once whole: all that the list of recent results keeps
  #abort = new AbortController();
  #pace = null;
  #sentence = null;

  constructor(request) {
    this.request = request;
  }

  /** The server is at work on it, so stopping would lose something. */
  get making() {
    return this.working && this.#pace !== null;
  }

  /** It has audio that nothing but this page holds. */
  get unsaved() {
    return this.track.duration > 0 && !this.result && !this.saved;
  }

  get expectedDuration() {
    return this.working && this.#pace ? this.#pace.expectedDuration : this.track.duration;
  }

  /** Seconds to hold playback at `position`. */
  wait(position) {
    return this.working && this.#pace ? this.#pace.wait(position, now()) : 0;
  }

  /** Closing the connection is what makes the server cancel the work. */
  stop() {
    this.#abort.abort();
  }

  make() {
    return this.#run(async () => {
      const began = now();
      this.#expect(this.request.voice ?? lastAutomatic); // the server names the voice only with its first audio
      for await (const event of events("api/tts/stream", this.request, this.#abort.signal)) {
        if (event.type === "start") this.#start(event);
        if (event.type === "audio") this.#add(event, now() - began);
        if (event.type === "done") this.#finish(event, now() - began);
        if (event.type === "error") throw new Problem(event.code, event.message, event);
        this.changed.emit();
      }
      if (!this.result) throw new Problem("network");
    });
  }

  /** Fetch an earlier result again. */
  load(result) {
    return this.#run(async () => {
      const samples = await fromFile(await keptFile(result.audioUrl, this.#abort.signal), result.rate);
      this.#abort.signal.throwIfAborted();
      this.track = Object.assign(new Track(result.rate), { sentences: result.sentences });
      this.track.append(samples);
      Object.assign(this, { result, voice: result.voice, firstAudio: result.firstAudio });
    });
  }

  async #run(work) {
    try {
      await work();
    } catch (error) {
      this.failed = error.name !== "AbortError";
      throw error;
    } finally {
      this.stop();
      this.working = false;
      this.track.complete = true;
      this.changed.emit();
    }
  }

  #start({ voice, sample_rate }) {
    this.voice = voice;
    this.track = new Track(sample_rate);
    if (!this.request.voice) lastAutomatic = voice;
    this.#expect(voice);
  }

  #expect(voice) {
    this.#pace = new Pace(voiceById(voice) ?? { model: voice, live: true }, this.request, now());
  }

  #add({ sentence, text, words, pcm }, elapsed) {
    const { track } = this;
    const start = track.duration;
    track.append(fromBase64(pcm));
    this.firstAudio ??= elapsed;
    this.#pace.arrived(track.duration - start, now());
    if (!text) return; // a pause
    if (sentence !== this.#sentence) {
      if (track.sentences.length) this.#pace.sentenceEnded(track.sentences.at(-1));
      track.sentences.push({ start, text, words: [] });
      this.#sentence = sentence;
    }
    track.sentences.at(-1).end = track.duration;
    for (const word of words) place(word, track.sentences.at(-1));
  }

  #finish(reply, seconds) {
    const { request, voice, firstAudio, track } = this;
    const { rate, duration, sentences } = track;
    const { cached, notes, audio_url: audioUrl, srt_url: srt, vtt_url: vtt } = reply;
    if (!cached && duration) this.#pace.learn(seconds);
    const timing = { at: Date.now(), firstAudio, seconds, cached };
    this.result = { request, voice, rate, duration, sentences, notes, audioUrl, srt, vtt, ...timing };
  }
}
