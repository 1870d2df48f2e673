// Audio that is still growing, and where each sentence lies in it.

const TAPS = 12; // samples on each side that a resampled one depends on
const PHASES = 512;
const LEVEL_SECONDS = 0.01;

/** A Lanczos kernel at each fraction of a sample. */
const KERNELS = Array.from({ length: PHASES + 1 }, (_, phase) => {
  const sinc = (x) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
  return Float32Array.from({ length: 2 * TAPS }, (_, tap) => {
    const distance = tap - TAPS + 1 - phase / PHASES;
    return sinc(distance) * sinc(distance / TAPS);
  });
});

export class Track {
  sentences = []; // {start, end, text, words: [[start, first character, end character]]}
  complete = false;
  #samples = new Int16Array(0);
  #length = 0;
  #levels = [];

  constructor(rate) {
    this.rate = rate;
  }

  get duration() {
    return this.#length / this.rate;
  }

  get samples() {
    return this.#samples.subarray(0, this.#length);
  }

  /** The seconds that later audio can no longer change when resampled. */
  get settled() {
    return this.complete ? this.duration : Math.max(0, this.#length - TAPS) / this.rate;
  }

  append(samples) {
    const start = this.#length;
    this.#length += samples.length;
    if (this.#length > this.#samples.length) {
      const larger = new Int16Array(Math.ceil(this.#length * 1.5));
      larger.set(this.#samples);
      this.#samples = larger;
    }
    this.#samples.set(samples, start);
    samples.forEach((sample, i) => {
      const bin = Math.floor((start + i) / (this.rate * LEVEL_SECONDS));
      this.#levels[bin] = Math.max(this.#levels[bin] ?? 0, Math.abs(sample) / 32768);
    });
  }

  /** The mean of the peaks between two times, from 0 to 1. */
  level(from, to) {
    const levels = this.#levels.slice(Math.floor(from / LEVEL_SECONDS), Math.ceil(to / LEVEL_SECONDS));
    return levels.reduce((sum, level) => sum + level, 0) / (levels.length || 1);
  }

  /**
   * Fill `output` with the track at `rate`, which is at least its own, from frame `first` of that rate.
   * A browser resamples each buffer alone, which clicks at the joins; here a block sees its neighbours.
   */
  render(output, first, rate) {
    const samples = this.#samples;
    for (let i = 0; i < output.length; i++) {
      const position = ((first + i) * this.rate) / rate;
      const whole = Math.floor(position);
      const kernel = KERNELS[Math.round((position - whole) * PHASES)];
      const start = whole - TAPS + 1;
      const taps = Math.min(2 * TAPS, this.#length - start);
      let sum = 0;
      for (let tap = Math.max(0, -start); tap < taps; tap++) sum += samples[start + tap] * kernel[tap];
      output[i] = sum / 32768;
    }
  }
}
