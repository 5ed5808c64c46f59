// Turns drags, the wheel and keys on the picture into moves of the camera.

import { rounded } from "./elements.js";

/** @import {Pose} from "./server.js" */
/** @typedef {number[]} Vector */

/** A pointer that moves less than this many pixels has clicked. */
const CLICK_PIXELS = 4;
/** A key moves the camera as a drag over this part of the picture's height does. */
const KEY_STEP = 0.04;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(a: Vector, b: Vector, times: number) => Vector} */
const added = (a, b, times) => a.map((value, axis) => value + times * b[axis]);
/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector) => Vector} */
const unit = (a) => a.map((value) => value / Math.hypot(...a));

/**
 * Rodrigues' formula, about a unit axis.
 * @type {(vector: Vector, axis: Vector, angle: number) => Vector}
 */
function turned(vector, axis, angle) {
  const scaled = vector.map((value) => value * Math.cos(angle));
  const aside = added(scaled, cross(axis, vector), Math.sin(angle));
  return added(aside, axis, dot(axis, vector) * (1 - Math.cos(angle)));
}

/**
 * The way from the target to the eye, and the picture's right.
 * @param {Pose} pose
 */
function axes(pose) {
  const back = added(pose.eye, pose.target, -1);
  const level = cross(pose.up, back);
  const right = Math.hypot(...level) > 1e-6 * Math.hypot(...back) ? unit(level) : [1, 0, 0];
  return { back, right };
}

/**
 * `across` and `down` are parts of the picture's height.
 * @type {(pose: Pose, across: number, down: number) => Pose}
 */
function orbited(pose, across, down) {
  const { back, right } = axes(pose);
  const up = unit(pose.up);
  // It stops short of the poles, where the picture would spin.
  const elevation = Math.asin(Math.max(-1, Math.min(1, dot(unit(back), up))));
  const wanted = Math.max(-1.55, Math.min(1.55, elevation + Math.PI * down));
  const raised = turned(back, right, elevation - wanted);
  return { ...pose, eye: added(pose.target, turned(raised, up, -Math.PI * across), 1) };
}

/** @type {(pose: Pose, across: number, down: number) => Pose} */
function panned(pose, across, down) {
  const { back, right } = axes(pose);
  const height = pose.orthographic?.height ?? 2 * Math.hypot(...back) * Math.tan((pose.fov * Math.PI) / 360);
  const shift = added(added([0, 0, 0], right, -across), cross(unit(back), right), down);
  return { ...pose, eye: added(pose.eye, shift, height), target: added(pose.target, shift, height) };
}

/** @type {(pose: Pose, factor: number) => Pose} */
function dollied(pose, factor) {
  // Distance means nothing to an orthographic camera, so it magnifies instead.
  if (pose.orthographic) {
    const { height, zoom } = pose.orthographic;
    const next = rounded(Math.max(1e-3, Math.min(1e3, zoom / factor)), 5);
    return { ...pose, orthographic: { height: (height * zoom) / next, zoom: next } };
  }
  return { ...pose, eye: added(pose.target, axes(pose).back, factor) };
}

/**
 * To a part in 100,000 of the eye's distance, which keeps a copied command short.
 * @type {(pose: Pose) => Pose}
 */
function tidied(pose) {
  const step = 10 ** Math.floor(Math.log10(Math.hypot(...axes(pose).back)) - 4);
  /** @param {Vector} point */
  const snapped = (point) => point.map((value) => rounded(Math.round(value / step) * step, 9));
  return { ...pose, eye: snapped(pose.eye), target: snapped(pose.target), fov: rounded(pose.fov, 6) };
}

/**
 * @typedef {object} Steering
 * @property {() => Pose | undefined} pose
 * @property {(pose: Pose | undefined) => void} move With nothing, back to the scene's own camera.
 * @property {(x: number, y: number) => void} click In parts of the width and the height.
 */

/**
 * @param {HTMLElement} stage
 * @param {HTMLElement} sheet The part of it that the picture covers.
 * @param {Steering} steering
 */
export function steer(stage, sheet, steering) {
  /** @param {(pose: Pose) => Pose} change */
  const move = (change) => {
    const pose = steering.pose();
    if (pose) {
      steering.move(tidied(change(pose)));
    }
  };
  let travel = 0;
  let last = [0, 0];

  stage.addEventListener("pointerdown", (event) => {
    // The text of an error can be selected.
    if (!(event.target instanceof HTMLPreElement)) {
      stage.setPointerCapture(event.pointerId);
      travel = 0;
      last = [event.clientX, event.clientY];
    }
  });
  stage.addEventListener("pointermove", (event) => {
    if (!stage.hasPointerCapture(event.pointerId)) {
      return;
    }
    const step = [event.clientX - last[0], event.clientY - last[1]];
    last = [event.clientX, event.clientY];
    travel += Math.hypot(...step);
    const [across, down] = step.map((pixels) => pixels / sheet.clientHeight);
    const change = event.shiftKey || event.buttons !== 1 ? panned : orbited;
    if (travel >= CLICK_PIXELS) {
      move((pose) => change(pose, across, down));
    }
  });
  stage.addEventListener("pointerup", (event) => {
    const box = sheet.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const isClick = stage.hasPointerCapture(event.pointerId) && travel < CLICK_PIXELS && event.button === 0;
    if (isClick && Math.min(x, y) >= 0 && Math.max(x, y) < 1) {
      steering.click(x, y);
    }
  });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener("wheel", (event) => {
    // The text of an error can be scrolled.
    if (event.target instanceof HTMLPreElement) {
      return;
    }
    event.preventDefault();
    move((pose) => dollied(pose, Math.exp(Math.max(-100, Math.min(100, event.deltaY)) / 700)));
  });
  stage.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    } else if (event.key in ARROWS) {
      const [across, down] = ARROWS[event.key].map((sign) => sign * KEY_STEP);
      move((pose) => (event.shiftKey ? panned : orbited)(pose, across, down));
    } else if ("+=-".includes(event.key)) {
      move((pose) => dollied(pose, event.key === "-" ? 1.15 : 1 / 1.15));
    } else if (event.key === "Home") {
      steering.move(undefined);
    } else if (event.key === "Enter") {
      steering.click(0.5, 0.5);
    } else {
      return;
    }
    event.preventDefault();
  });
}
