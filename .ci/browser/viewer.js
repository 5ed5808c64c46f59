// Starts `rumple view` in a folder of its own, and opens its page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { CHROMIUM } from "./pages.js";

/** `RUMPLE` may name another program, and `PATIENCE` is how many seconds a step may take. */
export const RUMPLE = resolve(process.env.RUMPLE ?? join(import.meta.dirname, "../../target/debug/rumple"));

/**
 * @param {string[]} args Those of `rumple view`.
 * @param {Record<string, string | Buffer>} files
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function openViewer(args, files, options) {
  const folder = mkdtempSync(join(tmpdir(), "rumple-viewer-"));
  /**
   * In one step, so that the viewer never reads half a file.
   * @type {(name: string, text: string | Buffer) => void}
   */
  const save = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(`${folder}.saving`, text);
    renameSync(`${folder}.saving`, join(folder, name));
  };
  Object.entries(files).forEach(([name, text]) => save(name, text));

  const program = spawn(RUMPLE, ["view", ...args, "--no-open"], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const stop = () => program.kill();
  process.once("exit", stop);
  const { value: address } = await createInterface(program.stdout)[Symbol.asyncIterator]().next();
  if (!address) {
    throw new Error(`${RUMPLE} printed no address`);
  }
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  const context = await browser.newContext(options);
  context.setDefaultTimeout(Number(process.env.PATIENCE ?? 120) * 1000);
  /** @type {Error[]} */
  const scriptErrors = [];
  context.on("weberror", (failure) => scriptErrors.push(failure.error()));

  const openTab = async (query = "") => {
    const tab = tabOf(await context.newPage());
    await tab.page.goto(address + query);
    await tab.page.locator('#stage:is([data-state="sharp"], [data-state="error"])').waitFor();
    return tab;
  };
  /** @param {string} name */
  const read = (name) => readFileSync(join(folder, name), "utf8");
  /**
   * Runs a line in a shell that has the program as `rumple`, and gives the PNG that it writes, as the page would hold it.
   * @type {(line: string, picture: string) => string}
   */
  const run = (line, picture) => {
    execFileSync("sh", ["-c", `rumple() { "$0" "$@"; }; ${line}`, RUMPLE], { cwd: folder, stdio: "pipe" });
    return `data:image/png;base64,${readFileSync(join(folder, picture), "base64")}`;
  };
  const close = async () => {
    await browser.close();
    stop();
    process.off("exit", stop);
    rmSync(folder, { recursive: true });
  };
  return { ...(await openTab()), openTab, folder, save, read, run, scriptErrors, close };
}

/**
 * Opens a viewer for one test, which fails if the page's script does.
 * @param {import("node:test").TestContext} test
 * @param {string} line The arguments, with spaces between them.
 * @param {Record<string, string | Buffer>} files
 */
export async function viewerFor(test, line, files = {}) {
  const viewer = await openViewer(line.split(" "), files, { viewport: { width: 1280, height: 800 } });
  test.after(async () => {
    await viewer.close();
    assert.deepEqual(viewer.scriptErrors, []);
  });
  return viewer;
}

/** @param {string} name Of a file in `examples`. */
export function example(name) {
  return { [name]: readFileSync(join(import.meta.dirname, "../../examples", name)) };
}

/**
 * Pictures are too long to print.
 * @type {(a: string | null, b: string | null) => void}
 */
export function assertSamePicture(a, b) {
  assert.ok(a === b, "the pictures differ");
}

/** @param {import("playwright-core").Page} page */
function tabOf(page) {
  /** In one query, so that no draft comes between the waiting and the reading. */
  const sharpPicture = () => page.locator('#stage[data-state="sharp"] #picture').getAttribute("src");
  /**
   * Does something, waits for the sharp picture that follows, and gives it.
   * @param {() => unknown} action
   */
  const afterwards = async (action) => {
    await page.locator("#stage").evaluate((stage) => (stage.dataset.state = "waiting"));
    await action();
    return sharpPicture();
  };
  /**
   * Presses a button of the top bar, and gives what the page then says.
   * @param {string} name
   */
  const press = async (name) => {
    await page.getByRole("button", { name, exact: true }).click();
    return page.locator("#notice:not(:empty)", { hasNotText: /^Making/ }).innerText();
  };
  /** Saves, and waits until the page has seen the file. */
  const saveShot = async () => {
    let said = "";
    await afterwards(async () => (said = await press("Save shot")));
    return said;
  };
  return { page, sharpPicture, afterwards, press, saveShot };
}
