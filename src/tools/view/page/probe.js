// Follows the shaders at the marked place of the picture.

import { copy, onPress } from "./actions.js";
import { find, make, rounded } from "./elements.js";
import { askUntilAnswered, wording } from "./server.js";
import { written } from "./source.js";

/** @import {Probed} from "./server.js" */
/** @import {Source} from "./source.js" */

const marker = find("marker", HTMLElement);
const place = find("place", HTMLElement);
const notes = find("notes", HTMLElement);
const pickButton = find("copy-pick", HTMLElement);
const invitation = place.textContent ?? "";

export class Probe {
  /** @type {number[] | undefined} In parts of the picture's width and height. */
  #place;
  /** @type {number[]} */
  #position = [];
  /** Counts the probes, so that an answer can be told to be out of date. */
  #count = 0;

  /**
   * @param {Source} source
   * @param {() => () => boolean} freshness Gives a function that says whether the shot is still the same.
   */
  constructor(source, freshness) {
    this.source = source;
    this.freshness = freshness;
    onPress("copy-pick", () => copy(`--pick ${this.#position.map((value) => rounded(value, 6)).join(",")}`));
  }

  /** @param {number[]} at */
  start(at) {
    this.#place = at;
    marker.style.left = `${100 * at[0]}%`;
    marker.style.top = `${100 * at[1]}%`;
    marker.hidden = false;
    place.textContent = "Probing…";
    this.follow(true);
  }

  /** Asks again, if there is a place. A new place may bring another file to the front. */
  async follow(isNew = false) {
    if (!this.#place) {
      return;
    }
    const own = (this.#count += 1);
    const isFresh = this.freshness();
    const isWanted = () => own === this.#count && isFresh();
    try {
      const answer = await askUntilAnswered("probe", { place: this.#place }, isWanted);
      if (answer) {
        this.#show(answer, isNew);
      }
    } catch (failure) {
      if (isWanted()) {
        this.stop(wording(failure).split("\n")[0].replace(/^error: /, ""));
      }
    }
  }

  /**
   * @param {{probed: Probed, files: Record<string, string>, notes: string[]}} answer
   * @param {boolean} isNew
   */
  #show({ probed, files, notes: said }, isNew) {
    this.#position = probed.P;
    const facts = [probed.object ?? [], `s, t = ${written(probed.st)}`, `P = ${written(probed.P)}`];
    place.textContent = facts.flat().join(" · ");
    notes.replaceChildren(...said.map((note) => make("p", {}, note)));
    pickButton.hidden = false;
    this.source.showProbe(probed.events, files, isNew);
  }

  stop(reason = invitation) {
    this.#count += 1;
    this.#place = undefined;
    place.textContent = reason;
    notes.replaceChildren();
    marker.hidden = true;
    pickButton.hidden = true;
    this.source.showProbe([], {}, false);
  }
}
