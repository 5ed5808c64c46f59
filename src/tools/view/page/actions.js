// The buttons that take something out of the viewer.

import { find, make, notify } from "./elements.js";
import { ask, post, wording } from "./server.js";

/**
 * A button whose action says how it went.
 * @param {string} id
 * @param {() => Promise<string>} action
 */
export function onPress(id, action) {
  find(id, HTMLButtonElement).addEventListener("click", () => {
    action().then(notify, (failure) => notify(wording(failure), true));
  });
}

/**
 * If the browser keeps its clipboard to itself, the text is there to be selected.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return `Copied: ${text}`;
  } catch {
    return text;
  }
}

/** @param {() => Promise<unknown>} catchUp Ends when the program has all that the user has done. */
export function connectActions(catchUp) {
  // The notice's own text can be selected and copied.
  const notice = find("notice", HTMLElement);
  addEventListener("pointerdown", (event) => event.target !== notice && notify(""));
  addEventListener("keydown", (event) => !event.ctrlKey && !event.metaKey && notify(""));
  /** @param {string} route */
  const askNow = (route) => catchUp().then(() => ask(route, {}));
  onPress("copy-command", async () => copy((await askNow("command")).command));
  onPress("save", async () => `Saved ${(await askNow("save")).path}`);
  onPress("download", () => catchUp().then(download));
}

/** Says what the run warned of, such as a dicing too coarse to show anything. */
async function download() {
  const format = find("format", HTMLSelectElement).value;
  notify(`Making the ${format.toUpperCase()}…`);
  const bytes = new Uint8Array(await (await post("download", { format })).arrayBuffer());
  const start = bytes.indexOf("\n".charCodeAt(0)) + 1;
  /** @type {{name: string, said: string[]}} */
  const { name, said } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  const href = URL.createObjectURL(new Blob([bytes.subarray(start)]));
  make("a", { href, download: name }).click();
  // The download has its own hold on the bytes once it has begun.
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
  return [`Downloaded ${name}`, ...said].join("\n");
}
