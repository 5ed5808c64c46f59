// The viewer's controls, its tabs, and the shape of its picture.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSamePicture, example, viewerFor } from "./viewer.js";

const SHADER = `displacement lump(
    float turn = 2 * PI;
    float tiny = 0.002;
    vector lean = normalize(vector(0, 3, 4));
    float sizes[2] = {0.1, 0.2})
{
    P += (sizes[0] + tiny) * sin(turn * s) * lean;
    N = calculatenormal(P);
}
`;
/** @param {import("node:test").TestContext} t */
const lump = (t) => viewerFor(t, "lump.sl --size 160x120", { "lump.sl": SHADER });

test("the first slider of waves moves, and a keyframed one follows the frames", async (t) => {
  const { page, afterwards } = await viewerFor(t, "waves.toml --size 160x90", example("waves.toml"));
  await afterwards(() => page.getByRole("slider", { name: "Km", exact: true }).press("ArrowRight"));
  assert.equal(await page.getByLabel("Km, typed", { exact: true }).inputValue(), "0.061");

  const frequency = page.getByLabel("sfreq, typed");
  const mark = page.locator(".control", { has: frequency }).locator(".keyed");
  await afterwards(() => page.getByLabel("Frame").fill("60"));
  assert.deepEqual([await frequency.inputValue(), await mark.isVisible()], ["5", true]);
  await afterwards(() => frequency.fill("3"));
  assert.ok(await mark.isHidden());
  await afterwards(() => page.getByLabel("Reset sfreq").click());
  assert.deepEqual([await frequency.inputValue(), await mark.isVisible()], ["5", true]);
});

test("a computed default shows, sets the range, and keeps the parts that are not typed", async (t) => {
  const { page, afterwards, press } = await lump(t);
  assert.equal(Math.fround(Number(await page.getByLabel("turn, typed").inputValue())), Math.fround(2 * Math.PI));
  assert.equal(await page.getByRole("slider", { name: "turn" }).getAttribute("max"), "20");
  await afterwards(() => page.getByLabel("lean.x").fill("1"));
  assert.match(await press("Copy command"), /lean=1,0\.6\d*,0\.8\d* /);
});

test("an emptied box, or text in an array, leaves no wrong value in force", async (t) => {
  const { page, afterwards, sharpPicture } = await lump(t);
  const first = await sharpPicture();
  for (const box of [page.getByLabel("tiny, typed"), page.getByLabel("lean.y")]) {
    await afterwards(() => box.fill("1"));
    assertSamePicture(await afterwards(() => box.fill("")), first);
  }
  const sizes = page.getByLabel("sizes", { exact: true });
  await sizes.fill("0.3, 0");
  const changed = await afterwards(() => sizes.press("Enter"));
  for (const [text, reason] of [["0.5, banana", "“banana” is not a number"], ["1, 2, 3", "it takes 2 values"]]) {
    await sizes.fill(text);
    await sizes.press("Enter");
    await page.getByText(reason).waitFor();
  }
  assertSamePicture(await afterwards(() => page.locator("#stage").press("Home")), changed);
  assert.equal(await sizes.inputValue(), "0.3, 0");
});

test("Up moves a number by a step of its own scale, and a reload keeps it", async (t) => {
  const { page, afterwards, sharpPicture } = await lump(t);
  const changed = await afterwards(() => page.getByLabel("tiny, typed").press("Shift+ArrowUp"));
  await page.reload();
  assertSamePicture(await sharpPicture(), changed);
  assert.equal(await page.getByLabel("tiny, typed").inputValue(), "0.0021");
});

test("a value is dropped when its parameter is", async (t) => {
  const { page, afterwards, save, saveShot, read } = await lump(t);
  await afterwards(() => page.getByLabel("tiny, typed").fill("0.1"));
  save("lump.sl", SHADER.replaceAll("tiny", "small"));
  await page.getByLabel("small, typed").waitFor();
  await saveShot();
  assert.doesNotMatch(read("lump.toml"), /tiny/);
});

test("two tabs show one shot, and both come to the sharp picture", async (t) => {
  const one = await viewerFor(t, "lump.sl --size 640x480", { "lump.sl": SHADER });
  const two = await one.openTab("?from=mail");
  /** @param {() => unknown} action */
  const inBoth = async (action) => {
    let shown = /** @type {string | null} */ (null);
    assertSamePicture(await two.afterwards(async () => (shown = await one.afterwards(action))), shown);
  };
  await inBoth(() => one.page.getByLabel("tiny, typed").fill("0.1"));
  assert.equal(await two.page.getByLabel("tiny, typed").inputValue(), "0.1");
  for (const frequency of [2, 3, 4]) {
    await inBoth(() => one.save("lump.sl", SHADER.replace("turn * s", `${frequency} * turn * s`)));
  }
  await two.saveShot();
  assertSamePicture(one.run("rumple run lump.toml", "lump.png"), await one.sharpPicture());
});

test("the picture keeps the shot's shape in a pane of any shape", async (t) => {
  const { page } = await viewerFor(t, "waves --size 300x100");
  for (const size of [{ width: 1280, height: 800 }, { width: 2400, height: 400 }]) {
    await page.setViewportSize(size);
    const [picture, stage] = [await page.locator("#picture").boundingBox(), await page.locator("#stage").boundingBox()];
    assert.ok(picture && stage && Math.abs(picture.width / picture.height - 3) < 0.01);
    assert.ok(Math.abs(Math.max(picture.width / stage.width, picture.height / stage.height) - 1) < 0.01);
  }
});

test("an orthographic camera stays one, and the wheel magnifies", async (t) => {
  const scene = 'Format 100 100 1 Translate 0 0 3 WorldBegin Surface "constant" Sphere 0.5 -1 1 360 WorldEnd';
  const { page, afterwards } = await viewerFor(t, "a.rib", { "a.rib": scene });
  const litWidth = () =>
    page.locator("#picture").evaluate(async (/** @type {HTMLImageElement} */ picture) => {
      await picture.decode();
      const canvas = new OffscreenCanvas(100, 100).getContext("2d");
      canvas?.drawImage(picture, 0, 0);
      return canvas?.getImageData(0, 50, 100, 1).data.filter((value, at) => at % 4 === 0 && value > 127).length;
    });
  await afterwards(() => page.locator("#stage").press("ArrowLeft"));
  assert.equal(await litWidth(), 50);
  await afterwards(() => page.locator("#stage").press("+"));
  assert.ok(Math.abs(Number(await litWidth()) - 50 * 1.15) < 2);
});
