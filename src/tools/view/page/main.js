// Joins the parts of the page. The program holds the shot: the page sends actions, and shows what comes of them.

import { connectActions } from "./actions.js";
import { steer } from "./camera.js";
import { Controls } from "./controls.js";
import { Drawing, showError } from "./drawing.js";
import { find, make, notify } from "./elements.js";
import { Probe } from "./probe.js";
import { ask, askUntilAnswered, wording } from "./server.js";
import { Source } from "./source.js";
import { Timeline } from "./timeline.js";

/** @import {Described, Pose, Shot, Shown} from "./server.js" */

const VIEWS = ["shading", "normals", "displacement", "folds", "non-finite", "intersections", "dicing"];

const stage = find("stage", HTMLElement);
const meshChoice = find("mesh", HTMLSelectElement);
const showChoice = find("show", HTMLInputElement);
const costChoice = find("cost", HTMLInputElement);
const saveButton = find("save", HTMLButtonElement);

/** @type {Shown | undefined} */
let latest;
/** @type {Pose | undefined} Where the user has taken the camera, until the pictures catch up. */
let steered;

const drawing = new Drawing({ onShown, onDescribed });
const source = new Source(paint);
const probe = new Probe(source, () => drawing.freshness());
const controls = new Controls((slot, name, value) => {
  drawing.act(JSON.stringify([slot, name]), { value: { slot, name, value } });
});
const timeline = new Timeline((moment) => {
  drawing.isPlaying = timeline.isPlaying;
  if ("time" in moment && moment.time !== null) {
    holdCamera();
  }
  drawing.act("moment", moment);
});

/**
 * @param {Shown} shown
 * @param {boolean} isSharp
 */
function onShown(shown, isSharp) {
  latest = shown;
  controls.showKeyed(shown.keyed);
  timeline.label(shown);
  const folded = shown.folded > 0 ? ` · ${shown.folded.toLocaleString("en")} folded` : "";
  const counts = `${shown.size.join(" × ")} · ${shown.vertices.toLocaleString("en")} vertices${folded}`;
  find("status", HTMLElement).textContent = `${counts} · ${shown.milliseconds.toFixed(0)} ms${isSharp ? "" : " · draft"}`;
  if (!isSharp) {
    return;
  }
  const messages = find("messages", HTMLElement);
  messages.textContent = [...shown.warnings.map((warning) => `${warning.rendered}\n`), ...shown.printed].join("");
  messages.hidden = messages.textContent === "";
  probe.follow().then(timeLines);
}

/** @param {Described} described With no shot, something does not compile, and the controls stay as they were. */
function onDescribed({ title, files, shot }) {
  document.title = `${title} · rumple`;
  find("title", HTMLElement).textContent = title;
  if (!shot) {
    source.showBroken(files);
    return;
  }
  steered = undefined;
  source.showFiles(files, shot.show);
  timeline.follow(shot);
  controls.show(shot.shaders);
  offerChoices(shot);
  saveButton.hidden = shot.is_saved === null;
  saveButton.classList.toggle("unsaved", shot.is_saved === false);
}

/** @param {Shot} shot */
function offerChoices(shot) {
  if (meshChoice.length !== shot.primitives.length + 1) {
    const primitives = shot.primitives.map((name) => make("option", {}, name));
    meshChoice.replaceChildren(make("option", { value: "" }, "as given"), ...primitives);
  }
  meshChoice.value = shot.primitive ?? "";
  find("mesh-label", HTMLElement).hidden = shot.primitives.length === 0;
  const outputs = shot.shaders.flatMap((shader) => shader.parameters.filter((parameter) => parameter.output));
  const names = new Set([...VIEWS, ...outputs.map((output) => output.name)]);
  find("showable", HTMLElement).replaceChildren(...[...names].map((name) => make("option", {}, name)));
  if (showChoice.defaultValue !== shot.show) {
    showPainted(shot.show);
  }
}

/** @param {string} what */
function showPainted(what) {
  Object.assign(showChoice, { defaultValue: what, value: what, placeholder: "shading" });
}

/** @param {string} what A view, a variable, or nothing for the shading. */
function paint(what) {
  showPainted(what);
  drawing.act("show", { show: what });
}

async function timeLines() {
  const isFresh = drawing.freshness();
  try {
    const costs = await askUntilAnswered("costs", {}, () => costChoice.checked && isFresh());
    if (costs || !costChoice.checked) {
      source.showCosts(costs ?? []);
    }
  } catch (failure) {
    notify(wording(failure), true);
  }
}

/** @param {Pose | undefined} pose With none, back to the shot's own camera. */
function moveCamera(pose) {
  steered = pose;
  drawing.act("camera", { camera: pose ?? null });
}

/** A still is framed anew for each `time`, which would make the picture shake as it plays. */
function holdCamera() {
  if (!steered && latest?.is_placed === false) {
    drawing.act("camera", { hold: latest.camera });
  }
}

async function followChanges() {
  for (let since = 0; ; ) {
    since = (await ask("changes", { since })).version;
    drawing.announce(since);
  }
}

steer(stage, find("sheet", HTMLElement), {
  pose: () => steered ?? latest?.camera,
  move: moveCamera,
  click: (x, y) => probe.start([x, y]),
});
stage.addEventListener("keydown", (event) => event.key === " " && timeline.toggle());
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    probe.stop();
    if (showChoice.defaultValue) {
      drawing.act("show", { show: null });
    }
  }
});
meshChoice.addEventListener("change", () => {
  steered = undefined;
  drawing.act("mesh", { mesh: meshChoice.value || null });
});
showChoice.addEventListener("change", () => paint(showChoice.value.trim().replace(/^shading$/, "")));
// A browser offers only the choices that match the text, so the text makes way for them.
showChoice.addEventListener("pointerdown", () => {
  if (VIEWS.includes(showChoice.value)) {
    showChoice.placeholder = showChoice.value;
    showChoice.value = "";
  }
});
showChoice.addEventListener("blur", () => showPainted(showChoice.defaultValue));
costChoice.addEventListener("change", timeLines);
connectActions(() => {
  timeline.pause();
  return drawing.send();
});

drawing.redraw();
followChanges().catch((failure) => showError(wording(failure)));
