// Painting and probing in the viewer, and the files that it follows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSamePicture, viewerFor } from "./viewer.js";

const SHADER = `#define TWICE 2
displacement swell(string label = "a")
{
    float rise = s * (1 + time);
    rise = t;
    P += 0.1 * noise(TWICE * P) * rise * N;
    N = calculatenormal(P);
}
`;
/** @type {(t: import("node:test").TestContext, flags?: string) => ReturnType<typeof viewerFor>} */
const swell = (t, flags = "") => viewerFor(t, `swell.sl --size 240x160${flags}`, { "swell.sl": SHADER });

test("a painted variable follows its line, and goes when the line does", async (t) => {
  const { page, afterwards, sharpPicture, save } = await swell(t);
  const shaded = await sharpPicture();
  const painted = await afterwards(() => page.locator('[data-variable="rise:swell.sl:5"]').click());
  save("swell.sl", `// A swell.\n${SHADER}`);
  await page.locator('.painted[data-variable="rise:swell.sl:6"]').waitFor();
  assertSamePicture(await sharpPicture(), painted);

  save("swell.sl", SHADER.replace("    rise = t;\n", "").replace("* rise", "* t"));
  await page.locator(".painted").waitFor({ state: "detached" });
  assertSamePicture(await sharpPicture(), shaded);
});

test("of two files with one name, the one that is clicked is painted", async (t) => {
  const files = { "old/swell.sl": SHADER, "swell.sl": SHADER.replace("rise = t", "rise = s") };
  const { page, afterwards } = await viewerFor(t, "old/swell.sl --then swell.sl --size 240x160", files);
  const ofOld = await afterwards(() => page.locator('[data-variable="rise:old/swell.sl:5"]').click());
  await page.getByRole("button", { name: "swell.sl", exact: true }).click();
  const ofNew = await afterwards(() => page.locator('[data-variable="rise:swell.sl:5"]').click());
  assert.ok(ofNew !== ofOld);
  assertSamePicture(await afterwards(() => page.locator('[data-variable="s:swell.sl:5"]').click()), ofNew);
});

test("the legend of a still is that of the time that shows", async (t) => {
  const { page, afterwards, run } = await swell(t, " --eye 2,2,2 --target 0,0,0");
  await afterwards(() => page.locator('[data-variable="rise:swell.sl:4"]').click());
  const later = await afterwards(() => page.getByLabel("Frame").fill("73"));
  const line = "rumple run swell.sl --size 240x160 --eye 2,2,2 --target 0,0,0 --show rise:4 --time 3";
  assertSamePicture(run(line, "swell.png"), later);
});

test("a still holds its camera as it plays, and lets it go at the start", async (t) => {
  const { page, afterwards, sharpPicture, press } = await swell(t);
  const first = await sharpPicture();
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator("#moment", { hasText: /^[1-9]/ }).waitFor();
  assert.match(await press("Copy command"), /--eye.*--time/);
  assertSamePicture(await afterwards(() => page.getByLabel("Frame").fill("1")), first);
  assert.doesNotMatch(await press("Copy command"), /--eye|--time/);
});

test("only what can be painted is offered, and another name leaves the picture", async (t) => {
  const { page, sharpPicture } = await swell(t, " --light distantlight");
  const shaded = await sharpPicture();
  assert.deepEqual(new Set(await page.locator(".name").allTextContents()), new Set(["rise", "s", "t", "time", "P", "N"]));
  await page.getByRole("button", { name: "<distantlight>" }).click();
  assert.equal(await page.locator(".name").count(), 0);
  await page.locator("#show").fill("label");
  await page.locator("#show").press("Enter");
  await page.getByText("That cannot be painted").waitFor();
  assertSamePicture(await sharpPicture(), shaded);
  assert.equal(await page.locator("#show").inputValue(), "");
});

test("the probe says that a place is held, and that it is cut short", async (t) => {
  const long = "displacement long() { float i, x = 0; for (i = 0; i < 100000 + s; i += 1) x += 1; P += x * 1e-6 * N; }";
  const { page } = await viewerFor(t, "long.sl cube --dice 2 --where N[1]<-0.5 --size 32x32", { "long.sl": long });
  await page.locator("#stage").click();
  await page.locator("#notes", { hasText: /is held[^]*cut short/ }).waitFor();
});

test("a crop window keeps its shape, and the probe its place", async (t) => {
  const patch = 'Surface "constant" Patch "bilinear" "P" [-1 1 0  1 1 0  -1 -1 0  1 -1 0]';
  const scene = `Format 200 200 1 CropWindow 0.5 1 0 0.25 Translate 0 0 3 WorldBegin Displacement "flat" ${patch} WorldEnd`;
  const { page } = await viewerFor(t, "a.rib", { "a.rib": scene, "flat.sl": "displacement flat() { P += 1e-4 * s * s * N; }" });
  const box = await page.locator("#picture").boundingBox();
  assert.ok(box && Math.abs(box.width / box.height - 2) < 0.01);
  await page.mouse.click(box.x + 0.5 * box.width, box.y + 0.8 * box.height);
  const place = await page.locator("#place", { hasText: "s, t" }).innerText();
  const [, s, t0] = /s, t = \((.*?), (.*?)\)/.exec(place)?.map(Number) ?? [];
  assert.ok(Math.abs(s - 0.75) < 0.02 && Math.abs(t0 - 0.2) < 0.02, place);
});

test("line costs move with their lines", async (t) => {
  const { page, save } = await swell(t);
  await page.getByLabel("Line costs").check();
  await page.locator(".row.costly", { hasText: "noise" }).waitFor();
  save("swell.sl", `${"// A remark.\n".repeat(8)}${SHADER}broken`);
  await page.locator("#lines", { hasText: "broken" }).waitFor();
  assert.equal(await page.locator(".costly").count(), 0);
  save("swell.sl", `${"// A remark.\n".repeat(8)}${SHADER}`);
  await page.locator(".row.costly", { hasText: "noise" }).waitFor();
  assert.equal(await page.locator(".row.costly", { hasText: "remark" }).count(), 0);
});

test("a header that appears in a folder of -I is noticed", async (t) => {
  const files = { "swell.sl": `#include "sea/more.h"\n${SHADER}`, "lib/sea/other.h": "" };
  const { page, save } = await viewerFor(t, "swell.sl -I lib --size 64x64", files);
  await page.locator("#lines", { hasText: "sea/more.h" }).waitFor();
  assert.match(await page.getByRole("alert").innerText(), /more\.h/);
  save("lib/sea/more.h", "");
  await page.getByRole("alert").waitFor({ state: "hidden" });
});
