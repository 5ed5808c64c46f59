// Shows the source of the shaders, with the probe's values and the costs on their lines.

import { find, make, rounded } from "./elements.js";

/** @import {LineCost, ProbeEvent} from "./server.js" */

const KEYWORDS = new Set(
  `displacement surface light volume imager float color point vector normal matrix string void uniform varying output
  extern if else for while break continue return illuminance illuminate solar`.split(/\s+/),
);
/** A comment or a directive, a string or a number, and a name with the bracket that would make it a call. */
const TOKEN = /(\/\*[^]*?(?:\*\/|$)|\/\/.*|#\s*\w+)|("(?:\\.|[^"\\\n])*"|\.?\d[\w.]*)|([A-Za-z_]\w*)(?=(\s*\()?)|[^]/g;
/** Of more values on one line, the first few and the last are shown. */
const UNFOLDED = 4;

const tabs = find("files", HTMLElement);
const lines = find("lines", HTMLElement);

export class Source {
  /** @type {Record<string, string>} */
  files = {};
  /** @type {ProbeEvent[]} */
  events = [];
  /** @type {LineCost[]} */
  costs = [];
  /** What is painted, as `NAME:LINE`. */
  painted = "";
  #current = "";

  /** @param {(variable: string) => void} onPaint Takes `NAME:LINE`, or nothing to go back to the shading. */
  constructor(onPaint) {
    lines.addEventListener("click", ({ target }) => {
      const variable = target instanceof HTMLElement ? target.dataset.variable : undefined;
      if (variable) {
        onPaint(variable === this.painted ? "" : variable);
      }
    });
  }

  /** @param {string} [file] By default the one that is showing. */
  show(file = this.#current) {
    const names = Object.keys(this.files);
    this.#current = file in this.files ? file : (names[0] ?? "");
    const hadFocus = tabs.contains(document.activeElement);
    tabs.replaceChildren(...names.map((name) => this.#tab(name)));
    if (hadFocus) {
      tabs.querySelectorAll("button")[names.indexOf(this.#current)]?.focus();
    }
    const rows = this.#rows(this.files[this.#current] ?? "");
    this.#addValues(rows);
    this.#addCosts(rows);
    lines.replaceChildren(...rows);
  }

  /** @param {string} name */
  #tab(name) {
    const tab = make("button", { title: name, ariaCurrent: `${name === this.#current}` }, name.replace(/.*[/\\]/, ""));
    tab.addEventListener("click", () => this.show(name));
    return tab;
  }

  /** @param {string} text */
  #rows(text) {
    const texts = [make("span", { className: "text" })];
    for (const [token, comment, literal, name, bracket] of text.replace(/\r\n?/g, "\n").trimEnd().matchAll(TOKEN)) {
      const isVariable = name && !bracket && !KEYWORDS.has(name);
      const className = (comment && "comment") || (literal && "literal") || (KEYWORDS.has(name) && "keyword") || "";
      token.split("\n").forEach((piece, index) => {
        if (index > 0) {
          texts.push(make("span", { className: "text" }));
        }
        const styled = className ? make("span", { className }, piece) : piece;
        texts[texts.length - 1].append(isVariable ? this.#variable(name, texts.length) : styled);
      });
    }
    return texts.map((line, index) => make("div", { className: "row" }, make("span", { className: "gutter" }, `${index + 1}`), line));
  }

  /**
   * @param {string} name
   * @param {number} line
   */
  #variable(name, line) {
    const variable = `${name}:${line}`;
    const span = make("span", { className: variable === this.painted ? "name painted" : "name" }, name);
    span.dataset.variable = variable;
    return span;
  }

  /** @param {HTMLElement[]} rows */
  #addValues(rows) {
    /** @type {Map<string, {line: number, values: string[]}>} */
    const groups = new Map();
    for (const event of this.events.filter((each) => each.file === this.#current)) {
      const [label, value] = told(event) ?? [];
      if (label !== undefined && value !== undefined) {
        const key = `${event.line} ${label}`;
        groups.set(key, groups.get(key) ?? { line: event.line, values: [] });
        groups.get(key)?.values.push(value);
      }
    }
    for (const [key, { line, values }] of groups) {
      const few = values.length > UNFOLDED ? [...values.slice(0, UNFOLDED - 2), "…", ...values.slice(-1)] : values;
      const label = key.slice(key.indexOf(" ") + 1);
      const seen = make("span", { className: "seen", title: values.slice(0, 100).join("\n") }, label + few.join(", "));
      rows[line - 1]?.lastElementChild?.append(seen);
    }
  }

  /** @param {HTMLElement[]} rows */
  #addCosts(rows) {
    const total = this.costs.reduce((sum, cost) => sum + cost.seconds, 0);
    for (const cost of this.costs.filter((each) => each.file === this.#current)) {
      const percent = (100 * cost.seconds) / total;
      const row = rows[cost.line - 1];
      if (row && percent >= 0.5) {
        row.classList.add("costly");
        row.style.setProperty("--share", `${percent}%`);
        row.lastElementChild?.prepend(make("span", { className: "share" }, `${percent.toFixed(0)}%`));
      }
    }
  }
}

/**
 * What to put before an event's values, and its value. Some events have no place on a line.
 * @param {ProbeEvent} event
 */
function told({ kind, name, value, arguments: given }) {
  switch (kind) {
    case "assignment":
    case "parameter":
      return [`${name} = `, written(value)];
    case "branch":
      return ["", value ? "taken" : "not taken"];
    case "loop":
      return ["rounds: ", written(value)];
    case "call":
      return [name, `(${(given ?? []).map((argument) => written(argument.value)).join(", ")})`];
    case "return":
    case "builtin":
      return [`${name} → `, written(value)];
    default:
      return undefined;
  }
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function written(value) {
  if (Array.isArray(value)) {
    return `(${value.map(written).join(", ")})`;
  }
  return typeof value === "number" ? `${rounded(value, 4)}` : `${value ?? ""}`;
}
