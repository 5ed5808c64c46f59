// The viewer, as a shader writer uses it. With `SCREENSHOTS` set to a folder, each step leaves a picture there.
// The files that this imports have the tests of one part each.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import "./viewer-controls.js";
import "./viewer-painting.js";
import "./viewer-saving.js";
import { openViewer } from "./viewer.js";

const HEADER = `float arch(float x)
{
    float angle = PI * x;
    return sin(angle);
}
`;
const SHADER = `#include "arch.h"
displacement dome(
    float Km = 0.2;  // <b>height</b>, 0..2
    color tint = (1, 0.5, 0.25))
{
    float rise = sin(PI * s) * arch(t);
    P += Km * rise * N;
    N = calculatenormal(P);
}
`;

const files = { "dome.sl": SHADER, "arch.h": HEADER };
const viewer = await openViewer(["dome.sl", "--size", "480x360"], files, { viewport: { width: 1280, height: 600 } });
const { page, save, sharpPicture, afterwards } = viewer;
const slider = page.getByRole("slider", { name: "Km" });
after(viewer.close);

/** @param {string} name */
async function screenshot(name) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}

test("a comment sets the slider's range, and stays text", async () => {
  assert.equal(await slider.getAttribute("max"), "2");
  assert.equal(await page.locator(".control p").first().textContent(), "<b>height</b>, 0..2");
});

test("a slider changes the picture, and its reset brings the first one back", async () => {
  const first = await sharpPicture();
  assert.notEqual(await afterwards(() => slider.fill("1")), first);
  assert.equal(await afterwards(() => page.getByLabel("Reset Km").click()), first);
  await afterwards(() => slider.fill("0.5"));
  await screenshot("slider");
});

test("a saved file redraws, and keeps the slider and the camera", async () => {
  const turned = await afterwards(() => page.locator("#stage").press("ArrowLeft"));
  assert.notEqual(await afterwards(() => save("dome.sl", SHADER.replace("PI * s", "3 * PI * s"))), turned);
  await screenshot("saved");
  assert.equal(await afterwards(() => save("dome.sl", SHADER)), turned);
  assert.equal(await slider.inputValue(), "0.5");
});

test("an error lies over the last good picture until it is mended", async () => {
  const good = await sharpPicture();
  save("dome.sl", SHADER.replace("* rise", "* rize"));
  await page.getByRole("alert").waitFor();
  assert.match(await page.getByRole("alert").innerText(), /dome\.sl:7[^]*Km \* rize/);
  assert.equal(await page.locator("#picture").getAttribute("src"), good);
  await page.locator("#lines", { hasText: "Km * rize" }).waitFor();
  await screenshot("broken");
  assert.equal(await afterwards(() => save("dome.sl", SHADER)), good);
  assert.ok(await page.getByRole("alert").isHidden());
});

test("a click on the surface shows each line's value there", async () => {
  await page.locator("#stage").click();
  const seen = await page.locator(".seen", { hasText: "rise = " }).innerText();
  const [, s, t] = /s, t = \((.*?), (.*?)\)/.exec(await page.locator("#place").innerText())?.map(Number) ?? [];
  const expected = Math.sin(Math.PI * s) * Math.sin(Math.PI * t);
  assert.ok(Math.abs(Number(seen.replace("rise = ", "")) - expected) < 1e-3, `${seen}, not ${expected}`);
  await screenshot("probed");
});

test("a click on a variable paints it", async () => {
  const shaded = await sharpPicture();
  assert.notEqual(await afterwards(() => page.locator('[data-variable="rise:dome.sl:6"]').click()), shaded);
  await screenshot("painted");

  const painted = await sharpPicture();
  await page.getByRole("button", { name: "arch.h" }).click();
  const inHeader = await afterwards(() => page.locator('[data-variable="angle:arch.h:3"]').click());
  assert.ok(inHeader !== painted && inHeader !== shaded);
  assert.equal(await afterwards(() => page.keyboard.press("Escape")), shaded);
  assert.equal(await page.locator(".seen").count(), 0);
});

test("the values are saved to a shot, and the mesh can be downloaded", async () => {
  assert.equal(await viewer.saveShot(), "Saved dome.toml");
  assert.match(viewer.read("dome.toml"), /Km = 0\.5/);

  await page.locator("#format").selectOption("glb");
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator("#download").click()]);
  assert.equal(readFileSync(await download.path(), "latin1").slice(0, 4), "glTF");
  assert.deepEqual(viewer.scriptErrors, []);
});
