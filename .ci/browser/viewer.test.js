// The viewer, as a shader writer uses it. With `SCREENSHOTS` set to a folder, each step leaves a picture there.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { openViewer } from "./viewer.js";

const SHADER = `displacement dome(
    float Km = 0.2;  // <b>height</b>, 0..2
    color tint = (1, 0.5, 0.25))
{
    float rise = sin(PI * s) * sin(PI * t);
    P += Km * rise * N;
    N = calculatenormal(P);
}
`;

const viewer = await openViewer(["dome.sl"], { "dome.sl": SHADER }, { viewport: { width: 1280, height: 600 } });
const { page, save, afterwards } = viewer;
const slider = page.getByRole("slider", { name: "Km" });
const picture = () => page.locator("#picture").getAttribute("src");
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
  const first = await picture();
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
  const good = await picture();
  save("dome.sl", SHADER.replace("* rise", "* rize"));
  await page.getByRole("alert").waitFor();
  assert.match(await page.getByRole("alert").innerText(), /dome\.sl:6[^]*Km \* rize/);
  assert.equal(await picture(), good);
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
  const shaded = await picture();
  assert.notEqual(await afterwards(() => page.locator('[data-variable="rise:5"]').click()), shaded);
  await screenshot("painted");
});

test("the values are saved to a shot, and the mesh can be downloaded", async () => {
  await page.getByRole("button", { name: "Save shot" }).click();
  await page.getByText("Saved dome.toml").waitFor();
  assert.match(readFileSync(join(viewer.folder, "dome.toml"), "utf8"), /Km = 0\.5/);

  await page.locator("#format").selectOption("glb");
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator("#download").click()]);
  assert.equal(readFileSync(await download.path(), "latin1").slice(0, 4), "glTF");
  assert.deepEqual(viewer.scriptErrors, []);
});
