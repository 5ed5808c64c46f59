// Plays and scrubs the frames of an animation, or the `time` of a still.

import { find, rounded } from "./elements.js";

/** @import {Moment, Shot, Shown} from "./server.js" */

/** A still gets this many seconds. */
const STILL_SECONDS = 10;

const bar = find("frame", HTMLInputElement);
const button = find("play", HTMLButtonElement);

export class Timeline {
  isPlaying = false;
  #fps = 24;
  /** @type {number | undefined} The `time` at the bar's start, in a still. */
  #start;
  #ticking = 0;

  /** @param {(moment: Moment) => void} onMoment Called also when playing stops. */
  constructor(onMoment) {
    this.onMoment = onMoment;
    bar.value = "0";
    bar.addEventListener("input", () => this.#stop());
    button.addEventListener("click", () => this.toggle());
  }

  /** @param {Shot} shot */
  follow({ frames: [first, last], frame, fps, time, start }) {
    const isStill = first === last;
    this.#fps = fps;
    this.#start = isStill ? start : undefined;
    bar.min = `${first}`;
    bar.max = `${isStill ? first + Math.ceil(STILL_SECONDS * fps) : last}`;
    if (!this.isPlaying) {
      bar.valueAsNumber = isStill ? first + Math.round((time - start) * fps) : frame;
    }
  }

  /** @param {Shown} shown */
  label({ frame, time }) {
    const seconds = `${time.toFixed(2)} s`;
    find("moment", HTMLElement).textContent = this.#start === undefined ? `frame ${frame} · ${seconds}` : seconds;
  }

  toggle() {
    if (this.isPlaying) {
      this.#stop();
      return;
    }
    this.isPlaying = true;
    button.textContent = "Pause";
    const started = performance.now();
    const first = Number(bar.min);
    const offset = bar.valueAsNumber - first;
    // The clock chooses the frame, so slow pictures skip frames and the motion keeps its speed.
    const tick = () => {
      const passed = Math.floor(((performance.now() - started) * this.#fps) / 1000);
      const frame = first + ((offset + passed) % (Number(bar.max) - first + 1));
      if (frame !== bar.valueAsNumber) {
        bar.valueAsNumber = frame;
        this.#tell();
      }
      this.#ticking = requestAnimationFrame(tick);
    };
    tick();
  }

  pause() {
    if (this.isPlaying) {
      this.#stop();
    }
  }

  #stop() {
    cancelAnimationFrame(this.#ticking);
    this.isPlaying = false;
    button.textContent = "Play";
    this.#tell();
  }

  #tell() {
    const passed = (bar.valueAsNumber - Number(bar.min)) / this.#fps;
    if (this.#start === undefined) {
      this.onMoment({ frame: bar.valueAsNumber });
    } else {
      this.onMoment({ time: passed === 0 ? null : this.#start + rounded(passed, 4) });
    }
  }
}
