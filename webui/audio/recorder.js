// A clip from the microphone, as a WAV file, which the server reads with no extra installed.

import { Problem } from "../api.js";
import { fromFile, wavFile } from "./pcm.js";
import { pauseAll } from "./player.js";

const RATE = 24000;
export const LONGEST_SECONDS = 29; // the server takes up to 30

/** Why this page cannot record, as the code of a problem; null if it can. */
export function recordingObstacle() {
  if (!window.isSecureContext) return "insecure";
  return navigator.mediaDevices?.getUserMedia && window.MediaRecorder ? null : "no_microphone";
}

async function asWav(blob) {
  return wavFile(await fromFile(blob, RATE), RATE);
}

/** Record until `signal` aborts or the time is up. `progress` is told the seconds so far. */
export async function record(signal, progress) {
  const stream = await openMicrophone();
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;
  const recorder = new MediaRecorder(stream);
  const stop = () => recorder.state === "recording" && recorder.stop();
  const timer = setInterval(() => (seconds() < LONGEST_SECONDS ? progress(seconds()) : stop()), 200);
  try {
    signal.throwIfAborted(); // while the browser was asking for permission
    signal.addEventListener("abort", stop);
    recorder.start();
    const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
    return await asWav(data).catch(() => Promise.reject(new Problem("no_clip")));
  } finally {
    clearInterval(timer);
    for (const track of stream.getTracks()) track.stop();
  }
}

async function openMicrophone() {
  pauseAll();
  if (navigator.audioSession) navigator.audioSession.type = "auto";
  try {
    // The processing meant for calls changes a voice's timbre.
    return await navigator.mediaDevices.getUserMedia({
      audio: { echoCancellation: false, noiseSuppression: false },
    });
  } catch (error) {
    throw new Problem(error.name === "NotAllowedError" ? "microphone_refused" : "no_microphone");
  }
}
