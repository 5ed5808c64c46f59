// The viewer's Save, Copy command and Download.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertSamePicture, example, viewerFor } from "./viewer.js";

const SMALL = "--size 160x120";

test("what is saved and then reset leaves the shot at the next save", async (t) => {
  const { page, afterwards, sharpPicture, saveShot, read, run } = await viewerFor(t, `rock sphere ${SMALL}`);
  const first = await sharpPicture();
  await afterwards(() => page.getByLabel("Mesh").selectOption("torus"));
  await afterwards(() => page.getByLabel("height, typed").fill("0.5"));
  const changed = await afterwards(() => page.locator("#stage").press("ArrowLeft"));
  assert.equal(await saveShot(), "Saved rock.toml");
  assertSamePicture(run("rumple run rock.toml", "rock.png"), changed);

  await afterwards(() => page.getByLabel("Reset height").click());
  await afterwards(() => page.locator("#stage").press("Home"));
  await saveShot();
  assert.doesNotMatch(read("rock.toml"), /height|eye|target/);
  await afterwards(() => page.getByLabel("Mesh").selectOption(""));
  await saveShot();
  assertSamePicture(run("rumple run rock.toml", "rock.png"), first);
});

test("what is written in the shot by hand shows, and outlasts a save", async (t) => {
  const { page, afterwards, sharpPicture, saveShot, save, read, run } = await viewerFor(t, `rock sphere ${SMALL}`);
  const height = page.getByLabel("height, typed");
  await afterwards(() => height.fill("0.5"));
  await saveShot();
  await afterwards(() => height.fill("0.4"));
  await afterwards(() => page.getByLabel("seed, typed").fill("3"));
  const light = "\n[[lights]]\nshader = 'ambientlight'\n";
  const edited = `output = 'mine.png'\n${read("rock.toml").replace("0.5", "0.1 # mine")}`;
  save("rock.toml", edited + light);
  await page.locator("summary", { hasText: "ambientlight" }).waitFor();
  assert.equal(await height.inputValue(), "0.1");
  await saveShot();
  assert.equal(read("rock.toml"), `${edited}seed = 3\n${light}`);
  assertSamePicture(run("rumple run rock.toml", "mine.png"), await sharpPicture());
});

test("an array stays an array, with its rows and its comment", async (t) => {
  const { page, afterwards, saveShot, read } = await viewerFor(t, "gerstner.toml", example("gerstner.toml"));
  const before = read("gerstner.toml");
  const waves = page.getByLabel("waves", { exact: true });
  await waves.fill((await waves.inputValue()).replace("0.22", "0.25"));
  await afterwards(() => waves.press("Enter"));
  await saveShot();
  assert.equal(read("gerstner.toml"), before.replace("0.22", "0.25"));
});

test("the flags, the time and what is shown are saved", async (t) => {
  const files = { "a.toml": "shader = 'waves'\nsize = '160x120'\n" };
  const { page, afterwards, saveShot, read, run } = await viewerFor(t, "a.toml sphere --surface metal -s Kr=0.2", files);
  const later = await afterwards(() => page.getByLabel("Frame").fill("49"));
  await saveShot();
  assert.match(read("a.toml"), /time = 2\n/);
  assertSamePicture(run("rumple run a.toml", "waves.png"), later);
  await page.locator("#show").fill("normals");
  const painted = await afterwards(() => page.locator("#show").press("Enter"));
  await saveShot();
  assertSamePicture(run("rumple run a.toml", "waves.png"), painted);
});

test("a new mesh is framed, and its shot runs", async (t) => {
  const { page, afterwards, saveShot, press, run } = await viewerFor(t, `emboss.toml --edge 1 ${SMALL}`, example("emboss.toml"));
  const shown = await afterwards(() => page.getByLabel("Mesh").selectOption("plane"));
  const line = (await press("Copy command")).replace("Copied: ", "");
  assertSamePicture(run(line, "emboss-view.png"), shown);
  await saveShot();
  assertSamePicture(run("rumple run emboss.toml", "out/emboss.png"), shown);
  const framed = `emboss plane:40 -p size=12 -p height=0.8 --edge 1 --color 0.2,0.45,0.6 --up 0,0,1 ${SMALL}`;
  assertSamePicture(run(`rumple run ${framed}`, "emboss.png"), shown);
});

test("the command draws the frame that shows, and replaces no output", async (t) => {
  const files = { ...example("waves.toml"), "out/waves.gif": "finished" };
  const { page, afterwards, press, read, run } = await viewerFor(t, `waves.toml ${SMALL}`, files);
  await afterwards(() => page.getByLabel("Frame").fill("30"));
  const shown = await afterwards(() => page.getByLabel("Km, typed", { exact: true }).fill("0.1"));
  assertSamePicture(run((await press("Copy command")).replace("Copied: ", ""), "waves-view.0030.png"), shown);
  assert.equal(read("out/waves.gif"), "finished");
});

test("a value of a later displacement is both copied and saved, in a shot of meshes", async (t) => {
  const files = { "a.toml": "shader = 'waves'\noutput = 'a.obj'\n" };
  const { page, afterwards, press, saveShot, run } = await viewerFor(t, `a.toml --then rock ${SMALL}`, files);
  const shown = await afterwards(() => page.getByLabel("height, typed").fill("0.05"));
  assertSamePicture(run((await press("Copy command")).replace("Copied: ", ""), "a-view.png"), shown);
  await saveShot();
  assertSamePicture(run("rumple run a.toml -o a.png", "a.png"), shown);
});

test("a RIB has a command and no Save", async (t) => {
  const files = { ...example("rib/moon.rib"), ...example("rib/craters.sl") };
  const { page, afterwards, press, run } = await viewerFor(t, `rib/moon.rib ${SMALL}`, files);
  const shown = await afterwards(() => page.getByLabel("depth, typed").fill("0.15"));
  assertSamePicture(run((await press("Copy command")).replace("Copied: ", ""), "moon-view.png"), shown);
  assert.ok(await page.locator("#save").isHidden());
});

test("a shot that bakes gives its picture, and a flat mesh comes with the reason", async (t) => {
  const line = `ocean.toml --bake normal --bake-size 16 -o a.glb ${SMALL}`;
  const { page, press, sharpPicture } = await viewerFor(t, line, example("ocean.toml"));
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  assertSamePicture(`data:image/png;base64,${readFileSync(await download.path(), "base64")}`, await sharpPicture());
  await page.locator("#format").selectOption("ply");
  assert.match(await press("Download"), /^Downloaded ocean\.ply\n[^]*too coarse/);
});

test("an emptied box, Escape and a reload take nothing from a saved shot, and add nothing", async (t) => {
  const shader = 'displacement d(float Km = 0.1; string names[] = {"a,b", "c"}) { P += Km * s * N; N = calculatenormal(P); }';
  const files = { "d.sl": shader, "a.toml": "shader = 'd.sl'\nsize = '160x120'\nshow = 'normals'\n" };
  const { page, afterwards, sharpPicture, saveShot, read } = await viewerFor(t, "a.toml", files);
  const names = page.getByLabel("names", { exact: true });
  await names.fill((await names.inputValue()).replace("c", "d"));
  await afterwards(() => names.press("Enter"));
  await afterwards(() => page.getByLabel("Km, typed").fill("0.3"));
  await saveShot();
  const saved = read("a.toml");
  assert.match(saved, /names = \["a,b", "d"\]/);

  await afterwards(() => page.getByLabel("Km, typed").fill(""));
  await afterwards(() => page.keyboard.press("Escape"));
  await afterwards(() => page.getByLabel("Frame").fill("49"));
  await page.reload();
  await sharpPicture();
  await afterwards(() => page.getByLabel("Frame").fill("1"));
  await saveShot();
  assert.equal(read("a.toml"), saved);
});
