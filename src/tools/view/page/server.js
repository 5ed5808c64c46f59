// Speaks to the program, and names the shapes of what passes between them.

/**
 * @typedef {Record<string, number | number[]>} Slot Where a shader is in the scene.
 * @typedef {number[] | string[]} Value
 * @typedef {{eye: number[], target: number[], up: number[], fov: number, orthographic: {height: number, zoom: number} | null}} Pose
 * @typedef {{slot: Slot, name: string, value: Value}} KeyedValue
 * @typedef {{frame: number} | {time: number | null}} Moment
 * @typedef {{value: object} | {camera: Pose | null} | {hold: Pose} | {mesh: string | null} | {show: string | null} | Moment} Action
 *
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} type
 * @property {boolean} output
 * @property {string | null} default As it is written.
 * @property {string | null} comment
 * @property {Value | null} value
 * @property {boolean} is_changed
 * @property {boolean} is_keyed
 *
 * @typedef {{slot: Slot, object: string | null, name: string, kind: string, parameters: Parameter[]}} Shader
 *
 * @typedef {object} Shot
 * @property {number[]} frames The first and the last.
 * @property {number} frame
 * @property {number} fps
 * @property {number} time
 * @property {number} start
 * @property {string[]} primitives
 * @property {string | null} primitive
 * @property {string} show
 * @property {boolean | null} is_saved
 * @property {Shader[]} shaders
 *
 * @typedef {{name: string, label: string, text: string, paintable: [number, string][]}} SourceFile
 * @typedef {{title: string, files: SourceFile[], shot?: Shot}} Described
 * @typedef {{file: string, line: number, text: string, seconds: number}} LineCost
 *
 * @typedef {object} Shown
 * @property {string} png
 * @property {number[]} size
 * @property {Pose} camera
 * @property {boolean} is_placed
 * @property {number} frame
 * @property {number} time
 * @property {KeyedValue[]} keyed
 * @property {number} vertices
 * @property {number} folded
 * @property {number} milliseconds
 * @property {{rendered: string}[]} warnings
 * @property {string[]} printed
 *
 * @typedef {{name: string, value: unknown}} Named
 * @typedef {Named & {kind: string, file: string, line: number, arguments?: Named[]}} ProbeEvent
 * @typedef {{object: string | null, st: number[], P: number[], events: ProbeEvent[]}} Probed
 */

/**
 * A refusal is thrown, with the program's own words.
 * @param {string} route
 * @param {object} body
 */
export async function post(route, body) {
  const response = await fetch(route, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) {
    throw new Error((await response.json()).error);
  }
  return response;
}

/**
 * @param {string} route
 * @param {object} body
 */
export async function ask(route, body) {
  return (await post(route, body)).json();
}

/**
 * For slow work, which a draft in any tab stops. Gives nothing once the answer is not wanted.
 * @param {string} route
 * @param {object} body
 * @param {() => boolean} isWanted
 */
export async function askUntilAnswered(route, body, isWanted) {
  let answer = null;
  while (answer === null && isWanted()) {
    answer = await ask(route, body);
  }
  return isWanted() ? answer : null;
}

/** @param {unknown} failure */
export function wording(failure) {
  // `fetch` throws this kind when nothing answers.
  if (failure instanceof TypeError) {
    return "rumple has stopped. Start `rumple view` again, and open its new address.";
  }
  return failure instanceof Error ? failure.message : String(failure);
}
