// Shows the source of the shaders, with the probe's values and the costs on their lines.

import { find, make, rounded } from "./elements.js";

/** @import {LineCost, ProbeEvent, SourceFile} from "./server.js" */

const KEYWORDS = new Set(
  `displacement surface light volume imager float color point vector normal matrix string void uniform varying output
  extern if else for while break continue return illuminance illuminate solar`.split(/\s+/),
);
/** A comment or a directive, a string or a number, and a name with the bracket that would make it a call. */
const TOKEN = /(\/\*[^]*?(?:\*\/|$)|\/\/.*|#\s*\w+)|("(?:\\.|[^"\\\n])*"|\.?\d[\w.]*)|([A-Za-z_]\w*)(?=(\s*\()?)|[^]/g;
/** Of a longer list of values, the first and the last are shown. */
const UNFOLDED_LETTERS = 40;
/** In pixels, for one key. */
const DIVIDER_STEP = 40;

const tabs = find("files", HTMLElement);
const lines = find("lines", HTMLElement);

export class Source {
  /** @type {Map<string, SourceFile>} By name. */
  #files = new Map();
  /** @type {ProbeEvent[]} */
  #events = [];
  /** @type {LineCost[]} */
  #costs = [];
  /** What is painted, as `NAME:FILE:LINE`. */
  #painted = "";
  /** What was last described. Making the lines anew would drop a selection. */
  #described = "";
  #current = "";

  /** @param {(variable: string) => void} onPaint Takes `NAME:FILE:LINE`, or nothing to go back to the shading. */
  constructor(onPaint) {
    lines.addEventListener("click", ({ target }) => {
      const variable = target instanceof HTMLElement ? target.dataset.variable : undefined;
      if (variable) {
        onPaint(variable === this.#painted ? "" : variable);
      }
    });
    connectDivider();
  }

  /**
   * @param {SourceFile[]} files
   * @param {string} painted
   */
  showFiles(files, painted) {
    const described = JSON.stringify([files, painted]);
    if (described === this.#described) {
      return;
    }
    // Values and costs belong to the text that gave them.
    if (files.some(({ name, text }) => this.#files.get(name)?.text !== text)) {
      this.#events = [];
      this.#costs = [];
    }
    this.#described = described;
    this.#files = new Map(files.map((file) => [file.name, file]));
    this.#painted = painted;
    this.#show();
  }

  /** @param {SourceFile[]} files Those that were read before something failed to compile. The others keep their text. */
  showBroken(files) {
    const all = new Map([...this.#files].map(([name, file]) => [name, { ...file, paintable: [] }]));
    files.forEach((file) => all.set(file.name, { ...file, label: all.get(file.name)?.label ?? file.label, paintable: [] }));
    this.showFiles([...all.values()], "");
  }

  /**
   * @param {ProbeEvent[]} events
   * @param {Record<string, string>} texts Of the files that they name.
   * @param {boolean} isNew If so, the first file that it went through is shown, unless it went through this one.
   */
  showProbe(events, texts, isNew) {
    for (const [name, text] of Object.entries(texts).filter(([name]) => !this.#files.has(name))) {
      this.#files.set(name, { name, label: name, text, paintable: [] });
    }
    this.#events = events;
    const staysHere = !isNew || events.some((event) => event.file === this.#current);
    this.#show(staysHere ? this.#current : events[0]?.file);
  }

  /** @param {LineCost[]} costs */
  showCosts(costs) {
    if (costs.length + this.#costs.length > 0) {
      this.#costs = costs;
      this.#show();
    }
  }

  /** @param {string} [file] By default the one that is showing. */
  #show(file = this.#current) {
    const names = [...this.#files.keys()];
    if (file !== this.#current) {
      lines.scrollTop = 0;
    }
    this.#current = this.#files.has(file) ? file : (names[0] ?? "");
    const hadFocus = tabs.contains(document.activeElement);
    tabs.replaceChildren(...[...this.#files.values()].map((each) => this.#tab(each)));
    if (hadFocus) {
      tabs.querySelectorAll("button")[names.indexOf(this.#current)]?.focus();
    }
    const shown = this.#files.get(this.#current);
    const rows = shown ? this.#rows(shown) : [];
    this.#addValues(rows);
    this.#addCosts(rows);
    lines.replaceChildren(...rows);
  }

  /** @param {SourceFile} file It goes by its last name, unless another has that too. */
  #tab({ name, label }) {
    /** @param {string} path */
    const last = (path) => path.replace(/.*[/\\]/, "");
    const isAlone = [...this.#files.keys()].every((other) => other === name || last(other) !== last(name));
    const tab = make("button", { title: name, ariaCurrent: `${name === this.#current}` }, isAlone ? last(name) : label);
    tab.addEventListener("click", () => this.#show(name));
    return tab;
  }

  /** @param {SourceFile} file */
  #rows({ text, label, paintable }) {
    const variables = new Set(paintable.map(([line, name]) => `${name}:${label}:${line}`));
    const texts = [make("span", { className: "text" })];
    for (const [token, comment, literal, name, bracket] of text.replace(/\r\n?/g, "\n").trimEnd().matchAll(TOKEN)) {
      const variable = `${name}:${label}:${texts.length}`;
      const isVariable = name && !bracket && variables.has(variable);
      const className = (comment && "comment") || (literal && "literal") || (KEYWORDS.has(name) && "keyword") || "";
      token.split("\n").forEach((piece, index) => {
        if (index > 0) {
          texts.push(make("span", { className: "text" }));
        }
        const styled = className ? make("span", { className }, piece) : piece;
        texts[texts.length - 1].append(isVariable ? this.#variable(name, variable) : styled);
      });
    }
    return texts.map((line, index) => {
      const indent = line.textContent?.match(/^\s*/)?.[0].replaceAll("\t", "    ").length;
      line.style.setProperty("--indent", `${indent}`);
      return make("div", { className: "row" }, make("span", { className: "gutter" }, `${index + 1}`), line);
    });
  }

  /**
   * @param {string} name
   * @param {string} variable
   */
  #variable(name, variable) {
    const span = make("span", { className: variable === this.#painted ? "name painted" : "name" }, name);
    span.dataset.variable = variable;
    return span;
  }

  /** @param {HTMLElement[]} rows */
  #addValues(rows) {
    /** @type {Map<number, Map<string, string[]>>} For each line, the values under each label. */
    const seen = new Map();
    for (const event of this.#events.filter((each) => each.file === this.#current)) {
      const [label, value] = told(event) ?? [];
      if (label !== undefined && value !== undefined) {
        const labels = seen.get(event.line) ?? new Map();
        const values = labels.get(label) ?? [];
        values.push(value);
        seen.set(event.line, labels.set(label, values));
      }
    }
    for (const [line, labels] of seen) {
      const groups = [...labels];
      // A result that goes straight into a variable is shown once.
      const chips = groups
        .filter(([label, values], index) => !label.endsWith("→ ") || `${values}` !== `${groups[index + 1]?.[1]}`)
        .map(([label, values]) => make("span", { className: "seen", title: values.slice(0, 100).join("\n") }, label + folded(values)));
      rows[line - 1]?.lastElementChild?.append(" ", make("span", { className: "values" }, ...chips));
    }
  }

  /** @param {HTMLElement[]} rows */
  #addCosts(rows) {
    const total = this.#costs.reduce((sum, cost) => sum + cost.seconds, 0);
    for (const cost of this.#costs.filter((each) => each.file === this.#current)) {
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

/** The edge of the source is moved by a drag or by the arrows. */
function connectDivider() {
  const divider = find("divider", HTMLElement);
  const panel = find("code", HTMLElement);
  /** @param {number} width */
  const resize = (width) => document.body.style.setProperty("--code-width", `${width}px`);
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", (event) => {
    if (divider.hasPointerCapture(event.pointerId)) {
      resize(innerWidth - event.clientX);
    }
  });
  divider.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") {
      resize(panel.offsetWidth + (key === "ArrowLeft" ? DIVIDER_STEP : -DIVIDER_STEP));
    }
  });
  new ResizeObserver(() => (divider.ariaValueNow = `${Math.round((100 * panel.offsetWidth) / innerWidth)}`)).observe(panel);
}

/** @param {string[]} values Those of one thing on one line, in order. */
function folded(values) {
  const all = values.join(", ");
  if (values.length > 1 && values.every((value) => value === values[0])) {
    return `${values[0]} ×${values.length}`;
  }
  return values.length <= 2 || all.length <= UNFOLDED_LETTERS ? all : `${values[0]}, …, ${values.at(-1)} (${values.length} times)`;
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
  if (typeof value === "string" && !/^(NaN|-?inf(inity)?)$/i.test(value)) {
    return JSON.stringify(value);
  }
  return typeof value === "number" ? `${rounded(value, 4)}` : `${value ?? ""}`;
}
