// The sliders and boxes for each type of parameter.

import { make, rounded } from "./elements.js";

/** @import {Parameter, Value} from "./server.js" */
/**
 * @typedef {{beside?: HTMLElement, below: HTMLElement[], show: (value: Value | null) => void}} Inputs
 * @typedef {object} Owner
 * @property {(value: Value | null) => void} change With null, the parameter is reset.
 * @property {() => void} undo It goes back to what it was before the typing began.
 * @property {(reason: string) => void} refuse What was typed is no value, and nothing changes.
 */

/** @type {Record<string, number>} How many numbers each type has. */
const WIDTHS = { float: 1, color: 3, point: 3, vector: 3, normal: 3, matrix: 16 };

/** @type {(parameter: Parameter, owner: Owner) => Inputs} */
export function inputsFor(parameter, owner) {
  if (parameter.type === "float") {
    return slider(parameter, owner);
  }
  return WIDTHS[parameter.type] === 3 ? triple(parameter, owner) : line(parameter, owner);
}

/**
 * Up and Down move it by `step()`, or by ten times that with Shift.
 * @type {(label: string, step: () => number) => HTMLInputElement}
 */
function numberBox(label, step) {
  const box = make("input", { type: "number", step: "any", ariaLabel: label });
  box.addEventListener("keydown", (event) => {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      event.preventDefault();
      const move = step() * (event.key === "ArrowUp" ? 1 : -1) * (event.shiftKey ? 10 : 1);
      box.value = `${rounded(Number(box.value || box.placeholder) + move, 12)}`;
      box.dispatchEvent(new Event("input"));
    }
  });
  return box;
}

/**
 * What is being typed is left alone, unless it is another number.
 * @type {(box: HTMLInputElement, number: number | undefined) => void}
 */
function put(box, number) {
  const isAsTyped = box.value === "" || Math.fround(box.valueAsNumber) === Math.fround(number ?? NaN);
  box.placeholder = `${number ?? ""}`;
  if (box !== document.activeElement || !isAsTyped) {
    box.value = box.placeholder;
  }
}

/** @param {HTMLInputElement} box Whether it holds a number that a shader can. */
function holdsNumber(box) {
  return Number.isFinite(Math.fround(box.valueAsNumber));
}

/** @param {number} size About a hundredth of it, and round. */
function stepFor(size) {
  return Number(`1e${Math.floor(Math.log10(size / 100))}`);
}

/**
 * The comment's own `A..B`, a full turn for an angle, or else from 0 to a round number some way past the value.
 * @param {Parameter} parameter
 * @param {number} value
 */
function range(parameter, value) {
  const written = parameter.comment?.match(/(-?\d*\.?\d+)\s*\.\.\s*(-?\d*\.?\d+)/);
  if (written && Number(written[1]) < Number(written[2])) {
    return [Number(written[1]), Number(written[2])];
  }
  if (/in degrees/.test(parameter.comment ?? "") && Math.abs(value) <= 360) {
    return [value < 0 ? -360 : 0, 360];
  }
  const reach = value === 0 ? (isWhole(parameter, value) ? 20 : 1) : rounded(3 * Math.abs(value), 1);
  return [value < 0 ? -reach : 0, reach];
}

/** @type {(parameter: Parameter, value: number) => boolean} */
function isWhole({ name, comment }, value) {
  return Number.isInteger(value) && (/whole number|how many/.test(comment ?? "") || /seed|octaves/i.test(name));
}

/** @type {(parameter: Parameter, owner: Owner) => Inputs} */
function slider(parameter, { change, undo }) {
  const bar = make("input", { type: "range", ariaLabel: parameter.name });
  const box = numberBox(`${parameter.name}, typed`, () => Number(bar.step));
  /** @param {number} value */
  const fit = (value) => {
    const [min, max] = range(parameter, value);
    Object.assign(bar, { min, max, step: isWhole(parameter, value) ? 1 : stepFor(max - min) });
  };
  fit(Number(parameter.value?.[0] ?? 0));
  bar.addEventListener("input", () => change([bar.valueAsNumber]));
  box.addEventListener("input", () => (holdsNumber(box) ? change([box.valueAsNumber]) : undo()));
  /** @param {Value | null} value */
  const show = (value) => {
    const number = value ? Number(value[0]) : undefined;
    if (number !== undefined && (number < Number(bar.min) || number > Number(bar.max))) {
      fit(number);
    }
    bar.value = `${number ?? 0}`;
    put(box, number);
  };
  return { beside: box, below: [bar], show };
}

/** @type {(parameter: Parameter, owner: Owner) => Inputs} */
function triple(parameter, { change, refuse }) {
  const isColor = parameter.type === "color";
  /** @type {(number | undefined)[]} Those in force, and what they were before the typing began. */
  let numbers = [];
  let before = numbers;
  const step = () => stepFor(Math.max(...before.map((number) => Math.abs(number ?? 0))) || 1);
  const boxes = [...(isColor ? "rgb" : "xyz")].map((axis) => numberBox(`${parameter.name}.${axis}`, step));
  for (const box of boxes) {
    box.addEventListener("focus", () => (before = numbers));
    box.addEventListener("input", () => {
      const typed = boxes.flatMap((each, axis) => (holdsNumber(each) ? each.valueAsNumber : (before[axis] ?? [])));
      return typed.length === 3 ? change(typed) : refuse("it needs all three numbers");
    });
  }
  const well = make("input", { type: "color" });
  well.addEventListener("input", () => change(linearFromHex(well.value)));
  /** @param {Value | null} value One number fills all three. */
  const show = (value) => {
    numbers = boxes.map((_, axis) => (value ? Number(value[axis] ?? value[0]) : undefined));
    if (value) {
      boxes.forEach((box, axis) => put(box, numbers[axis]));
      well.value = hexFromLinear(numbers.map(Number));
    }
  };
  return { beside: isColor ? well : undefined, below: boxes, show };
}

/**
 * For strings, arrays and matrices, which are written as `-p` takes them.
 * @type {(parameter: Parameter, owner: Owner) => Inputs}
 */
function line(parameter, { change, undo, refuse }) {
  const box = make("input", { type: "text", spellcheck: false });
  let isBeingTyped = false;
  box.addEventListener("input", () => (isBeingTyped = true));
  box.addEventListener("blur", () => (isBeingTyped = false));
  box.addEventListener("change", () => {
    try {
      const value = parsed(box.value, parameter.type);
      isBeingTyped = false;
      if (value) {
        change(value);
      } else {
        undo();
      }
    } catch (failure) {
      refuse(`Not set: ${failure instanceof Error ? failure.message : failure}`);
    }
  });
  /** @param {Value | null} value */
  const show = (value) => {
    box.placeholder = value ? "" : (parameter.default ?? "");
    if (!isBeingTyped) {
      box.value = value?.map((item) => (parameter.type.includes("[") ? quoted(item) : item)).join(", ") ?? "";
    }
  };
  return { below: [box], show };
}

/**
 * Throws if the text is no value of the type. An empty list is nothing.
 * @param {string} text
 * @param {string} type Such as `matrix`, `string[]` or `color[4]`.
 * @returns {Value | null}
 */
function parsed(text, type) {
  const [base, length] = type.split(/[[\]]/);
  const width = WIDTHS[base];
  if (!width && length === undefined) {
    return [text];
  } else if (text.trim() === "") {
    return null;
  }
  const words = width ? text.split(/[\s,()[\]{}]+/).filter(Boolean) : strings(text);
  const stray = width && words.find((word) => !Number.isFinite(Math.fround(Number(word))));
  // One number fills the diagonal of a matrix.
  const wanted = length === undefined ? (words.length === 1 ? 1 : width) : Number(length) * (width ?? 1);
  if (stray) {
    throw new Error(`“${stray}” is not a number`);
  } else if (wanted && words.length !== wanted) {
    throw new Error(`it takes ${wanted} values, and here are ${words.length}`);
  } else if (!wanted && words.length % (width ?? 1) !== 0) {
    throw new Error(`each ${base} takes ${width} numbers, and here are ${words.length}`);
  }
  return width ? words.map(Number) : words;
}

/** @param {number | string} item Of a list. */
function quoted(item) {
  return /^\s|[,"]|\s$/.test(`${item}`) ? JSON.stringify(item) : item;
}

/**
 * @param {string} text Strings between commas, each bare or in quotes.
 * @returns {string[]}
 */
function strings(text) {
  const items = [...`${text},`.matchAll(/\s*(?:("(?:[^"\\]|\\.)*")\s*|([^,]*)),/g)];
  return items.map(([, inQuotes, bare]) => (inQuotes ? JSON.parse(inQuotes) : bare.trim()));
}

/** @param {string} hex A colour well speaks sRGB, and a shader linear light. */
function linearFromHex(hex) {
  const encoded = [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16) / 255);
  return encoded.map((value) => rounded(value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4, 3));
}

/** @param {number[]} linear */
function hexFromLinear(linear) {
  const held = linear.map((value) => Math.max(0, Math.min(1, value)));
  const encoded = held.map((value) => (value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055));
  return `#${encoded.map((value) => Math.round(255 * value).toString(16).padStart(2, "0")).join("")}`;
}
