// `/canvas`: the record's own picture file. In the dashboard's frame it shows the turn that it is told to, and
// by itself it follows the latest.

import { byId, fill, make } from "../dom.js";
import { listenTo } from "../events.js";
import { pictureUrl } from "../requests.js";
import "../sign-in.js";
import { marksOn } from "./marks.js";

/**
 * @typedef {object} Showing
 * @property {number} [serial] which of a persona's runs
 * @property {number} [turn]
 * @property {string} [emptyText] what to say in place of a picture
 * @property {number[]} [clip]
 * @property {number[] | null} [target] the box of an action that waits for approval
 * @property {number[][]} [points]
 * @property {number[]} [recent] turns whose pictures to load ahead
 */

/** Cached pictures can still be shown after the server has ended. */
const MOST_KEPT = 60;
const RETRY_MS = 3000;

const sheet = byId("sheet");
/** @type {Map<number, Promise<HTMLImageElement | null>>} */
const kept = new Map();
let [shownSerial, latest] = [0, /** @type {Showing} */ ({})];

/**
 * Resolves to null if the picture cannot be fetched.
 * @param {number} turn
 */
async function load(turn) {
  const src = await pictureUrl(`/turn/${turn}/screenshot`).catch(() => null);
  if (!src) return null;
  const picture = Object.assign(make("img"), { alt: `The picture of turn ${turn}` });
  picture.dataset.turn = String(turn);
  await new Promise((done) => Object.assign(picture, { onload: done, onerror: done, src }));
  return picture;
}

/** @param {number} turn */
function forget(turn) {
  kept.get(turn)?.then((picture) => picture && URL.revokeObjectURL(picture.src));
  kept.delete(turn);
}

/** @param {number} turn */
function pictureOf(turn) {
  const picture = kept.get(turn) ?? load(turn);
  kept.delete(turn);
  kept.set(turn, picture);
  [...kept.keys()].slice(0, -MOST_KEPT).forEach(forget);
  return picture;
}

/** @param {Showing} showing */
async function show(showing) {
  const { serial = 0, turn, emptyText, clip, target, points = [], recent = [] } = (latest = showing);
  if (serial !== shownSerial) [...kept.keys()].forEach(forget);
  shownSerial = serial;
  const loading = turn && pictureOf(turn);
  recent.forEach(pictureOf);
  if (!loading) return fill(sheet, make("p", "empty", emptyText));
  // The one before stays until this one is there, so that nothing flickers.
  const picture = await loading;
  if (showing !== latest) return;
  if (!picture?.naturalWidth) {
    forget(turn);
    return fill(sheet, make("p", "empty", `The picture of turn ${turn} could not be loaded.`));
  }
  fill(sheet, picture, ...marksOn(clip ?? [], target, points));
}

function follow() {
  let [serial, newest] = [0, 0];
  /** @type {Record<string, (data: any) => void>} */
  const handlers = {
    state(state) {
      if (serial && serial !== state.serial) newest = 0;
      serial = state.serial;
      if (state.pictured > newest) show({ serial, turn: (newest = state.pictured) });
      else if (!newest) show({ serial, emptyText: "The model has had no picture yet." });
    },
    turn: ({ turn, picture }) => picture && turn > newest && show({ serial, turn: (newest = turn) }),
    status: ({ closed }) => closed && close(),
  };
  const close = listenTo("/events", handlers, () => setTimeout(follow, RETRY_MS));
}

const askedTurn = new URLSearchParams(location.search).get("turn");
if (parent !== window) {
  addEventListener("message", ({ origin, data }) => origin === location.origin && show(data));
  parent.postMessage("canvas-ready", location.origin);
} else if (askedTurn === null) {
  follow();
} else {
  show({ turn: Number(askedTurn), emptyText: `Turn ${askedTurn} has no picture.` });
}
