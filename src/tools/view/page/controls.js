// Lays out a control for each parameter of each shader, and keeps them at the values that are in force.

import { find, make } from "./elements.js";
import { inputsFor } from "./inputs.js";

/** @import {KeyedValue, Parameter, Shader, Slot, Value} from "./server.js" */
/** @typedef {(slot: Slot, name: string, value: Value | string | null) => void} OnChange With null, it is reset. */

const panel = find("controls", HTMLElement);

/** @type {(slot: Slot, name: string) => string} */
const idOf = (slot, name) => [...Object.entries(slot).flat(2), name].join("-");
/** @param {Shader} shader */
const adjustable = (shader) => shader.parameters.filter((parameter) => !parameter.output);

export class Controls {
  /** @type {Map<string, Control>} */
  #controls = new Map();
  /** @type {Map<string, boolean>} Whether each shader's controls are unfolded, which outlasts a new layout. */
  #unfolded = new Map();
  /** All that decides the layout. A new one would take a slider from under the pointer. */
  #layout = "";

  /** @param {OnChange} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /** @param {Shader[]} shaders */
  show(shaders) {
    const layout = JSON.stringify(shaders, (key, value) => (/^(value|is_\w+)$/.test(key) ? undefined : value));
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#layOut(shaders.filter((shader) => adjustable(shader).length > 0));
    }
    for (const shader of shaders) {
      adjustable(shader).forEach((parameter) => this.#controls.get(idOf(shader.slot, parameter.name))?.show(parameter));
    }
  }

  /** @param {KeyedValue[]} keyed */
  showKeyed(keyed) {
    for (const { slot, name, value } of keyed) {
      const control = this.#controls.get(idOf(slot, name));
      if (control?.parameter.is_keyed) {
        control.show({ ...control.parameter, value });
      }
    }
  }

  /** @param {Shader[]} shaders */
  #layOut(shaders) {
    const focused = document.activeElement?.id;
    this.#controls.clear();
    const groups = shaders.map((shader, index) => this.#group(shader, index < 2));
    panel.replaceChildren(...(groups.length > 0 ? groups : [make("p", { className: "empty" }, "No parameters")]));
    if (focused) {
      document.getElementById(focused)?.focus();
    }
  }

  /**
   * @param {Shader} shader
   * @param {boolean} startsOpen
   */
  #group(shader, startsOpen) {
    const rows = adjustable(shader).map((parameter) => {
      const id = idOf(shader.slot, parameter.name);
      const control = new Control(id, parameter, (value) => this.onChange(shader.slot, parameter.name, value));
      this.#controls.set(id, control);
      return control.row;
    });
    const key = JSON.stringify(shader.slot);
    const where = shader.object === null ? shader.kind : `${shader.kind} of ${shader.object}`;
    const summary = make("summary", {}, shader.name, make("small", {}, where));
    const group = make("details", { open: this.#unfolded.get(key) ?? startsOpen }, summary, ...rows);
    group.addEventListener("toggle", () => this.#unfolded.set(key, group.open));
    return group;
  }
}

class Control {
  row = make("div", { className: "control" });
  #refusal = make("p", { className: "refusal", role: "status" });
  #mark = make("span", { className: "keyed", title: "It moves over the frames. A new value replaces its keyframes" }, "◆");
  #inputs;

  /**
   * @param {string} id
   * @param {Parameter} parameter
   * @param {(value: Value | string | null) => void} onChange
   */
  constructor(id, parameter, onChange) {
    const { name, type, comment } = parameter;
    this.parameter = parameter;
    /** @param {Value | null} value */
    const change = (value) => {
      this.#refusal.textContent = "";
      if (value) {
        this.show({ ...this.parameter, value, is_changed: true, is_keyed: false });
      }
      onChange(value && /^(string|shader)$/.test(type) ? `${value[0]}` : value);
    };
    let before = parameter;
    this.row.addEventListener("focusin", () => (before = this.parameter));
    const undo = () => change(before.is_changed && !before.is_keyed ? before.value : null);
    this.#inputs = inputsFor(parameter, { change, undo, refuse: (reason) => (this.#refusal.textContent = reason) });
    const { beside, below } = this.#inputs;
    const first = Object.assign(beside ?? below[0], { id });
    const reset = make("button", { title: `Reset ${name}`, ariaLabel: `Reset ${name}` }, "↺");
    reset.addEventListener("click", () => {
      change(null);
      first.focus();
    });
    const label = make("label", { htmlFor: id, title: `${type} ${name}` }, name);
    this.row.append(make("span", {}, label, this.#mark), beside ?? make("span", {}), reset);
    this.row.append(make("div", { className: "wide" }, ...below));
    const remarks = [comment, isComputed(parameter) && `by default ${parameter.default}`];
    this.row.append(...remarks.flatMap((remark) => (remark ? make("p", {}, remark) : [])), this.#refusal);
    this.row.addEventListener("focusout", () => setTimeout(() => this.show(this.parameter)));
  }

  /** @param {Parameter} parameter */
  show(parameter) {
    this.parameter = parameter;
    this.row.classList.toggle("edited", parameter.is_changed);
    this.#mark.hidden = !parameter.is_keyed;
    this.#inputs.show(parameter.value);
  }
}

/** @param {Parameter} parameter Whether its default is more than numbers and strings. */
function isComputed(parameter) {
  const plain = /"[^"]*"|\b(color|point|vector|normal|matrix)\b|[-+]?\.?\d[\d.]*(e[-+]?\d+)?|[\s,(){}]/gi;
  return (parameter.default ?? "").replace(plain, "") !== "";
}
