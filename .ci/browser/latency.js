// Measures how long the viewer takes from a moved slider or camera to the first picture that shows it.
// RUMPLE=target/release/rumple node .ci/browser/latency.js

import { openViewer } from "./viewer.js";

const ROUNDS = 15;
const SCENES = [
  ["waves"],
  ["rock", "sphere"],
  ["ocean", "plane:9000", "--surface", "water", "--background", "sky", "--eye", "0,6,0", "--target", "40,0,-40"],
];

/**
 * Runs in the page, and gives milliseconds.
 * @param {{what: string, round: number}} move
 */
async function timeOne({ what, round }) {
  const picture = /** @type {HTMLImageElement} */ (document.querySelector("#picture"));
  const slider = /** @type {HTMLInputElement} */ (document.querySelector(".control input[type=range]"));
  const loaded = new Promise((resolve) => picture.addEventListener("load", resolve, { once: true }));
  const started = performance.now();
  if (what === "slider") {
    slider.stepUp(round % 2 ? -5 : 5);
    slider.dispatchEvent(new Event("input"));
  } else {
    const key = round % 2 ? "ArrowLeft" : "ArrowRight";
    document.querySelector("#stage")?.dispatchEvent(new KeyboardEvent("keydown", { key }));
  }
  await loaded;
  return performance.now() - started;
}

for (const args of SCENES) {
  const { page, afterwards, close } = await openViewer(args, {}, { viewport: { width: 1440, height: 900 } });
  for (const what of ["slider", "camera"]) {
    /** @type {number[]} */
    const times = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      await afterwards(async () => times.push(await page.evaluate(timeOne, { what, round })));
    }
    times.sort((a, b) => a - b);
    console.log(`${args[0]}, ${what}: ${times[ROUNDS >> 1].toFixed(0)} ms, the median of ${ROUNDS}`);
  }
  await close();
}
