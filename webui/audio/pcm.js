// 16-bit mono samples, from what the server and the browser give, and into a WAV file.

export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Int16Array(bytes.buffer);
}

/** Any audio file that this browser can play, mixed down, at `rate`. */
export async function fromFile(blob, rate) {
  const audio = await new OfflineAudioContext(1, 1, rate).decodeAudioData(await blob.arrayBuffer());
  const channels = Array.from({ length: audio.numberOfChannels }, (_, i) => audio.getChannelData(i));
  return new Int16Array(audio.length).map((_, i) => {
    const mean = channels.reduce((sum, channel) => sum + channel[i], 0) / channels.length;
    return Math.round(Math.max(-1, Math.min(1, mean)) * 32767);
  });
}

export function wavFile(samples, rate) {
  const words = (...values) => new Uint32Array(values);
  const halves = (...values) => new Uint16Array(values);
  const format = ["fmt ", words(16), halves(1, 1), words(rate, 2 * rate), halves(2, 16)]; // PCM, mono
  const data = ["data", words(samples.byteLength), samples];
  const parts = ["RIFF", words(36 + samples.byteLength), "WAVE", ...format, ...data];
  return new File(parts, "clip.wav", { type: "audio/wav" });
}
