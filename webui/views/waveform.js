// The waveform, drawn as the dots of a speaker grille. It is also the slider that seeks.

const PITCH = 7; // CSS pixels from dot to dot
const RADIUS = 2.3;
const QUIETEST_FULL_SCALE = 0.1; // so that near-silence is not blown up to look like speech
const KEY_STEPS = {
  ArrowLeft: -2,
  ArrowDown: -2,
  ArrowRight: 2,
  ArrowUp: 2,
  PageDown: -15,
  PageUp: 15,
  Home: -1e9,
  End: 1e9,
};

export class Waveform {
  #element;
  #canvas;
  #view = { track: null, span: 0, position: 0 };
  #levels = { of: "", values: [] };

  constructor(element, { seek, toggle }) {
    this.#element = element;
    this.#canvas = element.querySelector("canvas");
    const seekToPointer = ({ clientX }) => {
      const box = element.getBoundingClientRect();
      seek(((clientX - box.left) / box.width) * this.#view.span);
    };
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      if (event.pointerType === "mouse") seekToPointer(event); // a finger may only mean to scroll
    };
    element.onpointermove = element.onpointerup = (event) => {
      const scrolling =
        event.type === "pointermove" && Math.abs(event.movementY) >= Math.abs(event.movementX);
      if (element.hasPointerCapture(event.pointerId) && !scrolling) seekToPointer(event);
    };
    element.onkeydown = (event) => {
      if (event.key === " ") toggle();
      else if (event.key in KEY_STEPS) seek(this.#view.position + KEY_STEPS[event.key]);
      else return;
      event.preventDefault();
    };
    new ResizeObserver(() => this.#draw()).observe(element);
  }

  /** `span` is the seconds that the whole width stands for. */
  show(track, span, position) {
    if (track !== this.#view.track) this.#levels.of = "";
    this.#view = { track, span, position };
    this.#draw();
  }

  #measure(columns) {
    const { track, span } = this.#view;
    const of = `${columns} ${span} ${track?.duration}`;
    if (of !== this.#levels.of) {
      const step = span / columns;
      const filled = track?.duration ? Math.min(columns, Math.ceil(track.duration / step)) : 0;
      const levels = Array.from({ length: filled }, (_, i) => track.level(i * step, (i + 1) * step));
      const loudest = Math.max(QUIETEST_FULL_SCALE, ...levels);
      this.#levels = { of, values: levels.map((level) => level / loudest) };
    }
    return this.#levels.values;
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#element;
    if (!width) return;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.#canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);

    const columns = Math.floor(width / PITCH);
    const reach = Math.floor((height / PITCH - 1) / 2); // rows on each side of the middle one
    const levels = this.#measure(columns);
    const heard = (this.#view.position / this.#view.span) * columns;
    const dots = { "--dot-off": new Path2D(), "--dot-ahead": new Path2D(), "--dot-heard": new Path2D() };
    for (let column = 0; column < columns; column++) {
      for (let row = -reach; row <= reach; row++) {
        const lit = Math.abs(row) <= Math.round(levels[column] * reach);
        const path = dots[!lit ? "--dot-off" : column < heard ? "--dot-heard" : "--dot-ahead"];
        const [x, y] = [((column + 0.5) * width) / columns, height / 2 + row * PITCH];
        path.moveTo(x, y);
        path.arc(x, y, lit ? RADIUS : RADIUS / 2, 0, 2 * Math.PI);
      }
    }
    const colours = getComputedStyle(this.#element);
    for (const [colour, path] of Object.entries(dots)) {
      pen.fillStyle = colours.getPropertyValue(colour);
      pen.fill(path);
    }
  }
}
