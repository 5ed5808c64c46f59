// Sends what the user does, and keeps the picture up to date: a coarse draft at once, and then the sharp picture.

import { find, notify } from "./elements.js";
import { ask, askUntilAnswered, wording } from "./server.js";

/** @import {Action, Described, Shown} from "./server.js" */
/**
 * @typedef {object} Followers
 * @property {(shown: Shown, isSharp: boolean) => void} onShown
 * @property {(described: Described) => void} onDescribed
 */

/** Drafts grow or shrink so that one takes about this long. */
const DRAFT_MILLISECONDS = 30;
const FEWEST_DRAFT_PIXELS = 12_000;

const stage = find("stage", HTMLElement);
const picture = find("picture", HTMLImageElement);
const error = find("error", HTMLElement);

export class Drawing {
  /** While frames play, there are only drafts. */
  isPlaying = false;
  /** @type {Map<string, Action>} Those that have not been sent, by what they change. */
  #actions = new Map();
  /** The latest sending, which the next must follow. */
  #sending = Promise.resolve();
  /** Of the shot: the version that the draft shows, and the latest that is known of. */
  #version = 0;
  #announced = 0;
  /** Counts the actions and the redrawings, so that an answer can be told to be out of date. */
  #change = 0;
  #isDrafting = false;
  #draftPixels = 40_000;

  /** @param {Followers} followers */
  constructor(followers) {
    this.followers = followers;
  }

  /**
   * @param {string} what A later action on the same thing takes this one's place.
   * @param {Action} action
   */
  act(what, action) {
    this.#actions.delete(what);
    this.#actions.set(what, action);
    this.redraw();
  }

  /** @param {number} version A file, another tab or this one has brought the shot to it. */
  announce(version) {
    this.#announced = version;
    if (version > this.#version && !this.#isDrafting) {
      this.redraw();
    }
  }

  /** When it ends, the program has all that the user has done. */
  send() {
    const sent = this.#sending.then(async () => {
      const actions = [...this.#actions.values()];
      this.#actions.clear();
      return (await ask("act", { actions })).version;
    });
    this.#sending = sent.catch(() => {});
    return sent;
  }

  /** Gives a function that says whether nothing has changed since now. */
  freshness() {
    const change = this.#change;
    return () => change === this.#change;
  }

  /** A draft that is under way is left to finish, or a drag would never show anything. */
  async redraw() {
    this.#change += 1;
    stage.dataset.state = "drawing";
    if (this.#isDrafting) {
      return;
    }
    this.#isDrafting = true;
    let isFresh;
    let isSound;
    do {
      isFresh = this.freshness();
      isSound = await this.#attempt(() => this.#draft(), () => true);
    } while (!isFresh() || this.#announced > this.#version);
    this.#isDrafting = false;
    if (!this.isPlaying || !isSound) {
      await this.#attempt(() => this.#refine(isSound, isFresh), isFresh);
    }
  }

  /**
   * Says whether it went without an error.
   * @param {() => Promise<void>} step
   * @param {() => boolean} isFresh
   */
  async #attempt(step, isFresh) {
    try {
      await step();
      return true;
    } catch (failure) {
      if (isFresh()) {
        showError(wording(failure));
      }
      return false;
    }
  }

  async #draft() {
    const isFromElsewhere = this.#announced > this.#version;
    this.#version = Math.max(this.#version, this.#announced);
    this.#version = await this.send();
    this.#show(await ask("picture", { draft: Math.round(this.#draftPixels) }), true);
    // Playing never comes to the sharp picture, and a saved file must still show.
    if (isFromElsewhere && this.isPlaying) {
      this.followers.onDescribed(await ask("describe", {}));
    }
  }

  /**
   * @param {boolean} isSound Whether the draft could be drawn.
   * @param {() => boolean} isFresh
   */
  async #refine(isSound, isFresh) {
    const described = await ask("describe", {});
    if (isFresh()) {
      this.followers.onDescribed(described);
    }
    const shown = isSound && (await askUntilAnswered("picture", {}, isFresh));
    if (shown) {
      this.#show(shown, false);
    }
  }

  /**
   * @param {Shown | {unpainted: string}} shown
   * @param {boolean} draft
   */
  #show(shown, draft) {
    if ("unpainted" in shown) {
      notify(`That cannot be painted: ${shown.unpainted.replace(/^error: /, "")}`, true);
      this.redraw();
      return;
    }
    const [width, height] = shown.size;
    picture.src = `data:image/png;base64,${shown.png}`;
    stage.style.setProperty("--aspect", `${width / height}`);
    error.hidden = true;
    stage.dataset.state = draft ? "draft" : "sharp";
    if (draft) {
      const growth = Math.min(1.5, Math.max(0.5, DRAFT_MILLISECONDS / shown.milliseconds));
      this.#draftPixels = Math.max(FEWEST_DRAFT_PIXELS, Math.min(this.#draftPixels * growth, width * height));
    }
    this.followers.onShown(shown, !draft);
  }
}

/**
 * It lies over the last good picture.
 * @param {string} message
 */
export function showError(message) {
  error.textContent = message;
  error.hidden = false;
  stage.dataset.state = "error";
}
