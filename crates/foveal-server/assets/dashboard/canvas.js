// `/canvas`: the record's own picture file. In the dashboard's frame it shows the turn that it is told to, and
// by itself it follows the latest.

import { byId, fill, make, place } from "../dom.js";

/**
 * @typedef {object} Showing
 * @property {number} [serial] which of a persona's runs
 * @property {number} [turn]
 * @property {string} [absence] what to say in place of a picture
 * @property {number[]} [clip]
 * @property {number[] | null} [target] the box of an action that waits for approval
 * @property {number[][]} [points]
 * @property {number[]} [recent] turns whose pictures to load ahead
 */

/** They stay in sight after the server has ended. */
const MOST_KEPT = 60;

const sheet = byId("sheet");
/** @type {Map<number, HTMLImageElement>} */
const kept = new Map();
let [shownSerial, latest] = [0, /** @type {Showing} */ ({})];

/** @param {number} turn */
function pictureOf(turn) {
  const picture = kept.get(turn) ?? make("img");
  if (!kept.delete(turn)) {
    // Each of a persona's runs has a turn 1, which the browser would take for one picture.
    picture.src = `/turn/${turn}/screenshot${shownSerial > 1 ? `?run=${shownSerial}` : ""}`;
    picture.alt = `The picture of turn ${turn}`;
    picture.dataset.turn = String(turn);
  }
  kept.set(turn, picture);
  for (const old of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(old);
  return picture;
}

/** @param {Showing} showing */
async function show(showing) {
  const { serial = 0, turn, absence, clip, target, points = [], recent = [] } = (latest = showing);
  if (serial !== shownSerial) kept.clear();
  shownSerial = serial;
  const picture = turn && pictureOf(turn);
  recent.forEach(pictureOf);
  if (!picture) return fill(sheet, make("p", "empty", absence));
  // The one before stays until this one is there, so that nothing flickers.
  if (!picture.complete) await new Promise((done) => ["load", "error"].map((it) => picture.addEventListener(it, done)));
  if (showing !== latest) return;
  if (!picture.naturalWidth) {
    kept.delete(turn);
    return fill(sheet, make("p", "empty", `The picture of turn ${turn} could not be loaded.`));
  }
  /** @type {(kind: string, rect: number[]) => HTMLElement} */
  const mark = (kind, rect) => {
    const box = make("div", kind);
    place(box, rect, clip ?? []);
    return box;
  };
  fill(sheet, picture, target && mark("target", target), ...points.map((point) => mark("point", [...point, 0, 0])));
}

function follow() {
  const events = new EventSource("/events");
  let [serial, newest] = [0, Number(sheet.querySelector("img")?.dataset.turn ?? 0)];
  /** @param {import("./store.js").Turn} turn */
  const hear = ({ turn, picture }) => picture && turn > newest && show({ serial, turn: (newest = turn) });
  events.addEventListener("state", ({ data }) => {
    const state = JSON.parse(data);
    if (serial && serial !== state.serial) newest = 0;
    serial = state.serial;
    if (state.pictured > newest) show({ serial, turn: (newest = state.pictured) });
  });
  events.addEventListener("turn", ({ data }) => hear(JSON.parse(data)));
  events.addEventListener("status", ({ data }) => JSON.parse(data).closed && events.close());
}

if (parent !== window) {
  addEventListener("message", ({ origin, data }) => origin === location.origin && show(data));
  parent.postMessage("canvas-ready", location.origin);
} else if (!new URLSearchParams(location.search).has("turn")) {
  follow();
}
