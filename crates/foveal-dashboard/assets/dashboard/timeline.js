// The list of turns. A row is drawn again only when its turn has changed, and the list is one stop for Tab.

import { byId, fill, make, setText } from "../dom.js";
import { counted, duration } from "../words.js";
import { choose, isOver, shownNumber, store, watch } from "./store.js";

/** @type {Record<string, number>} */
const MOVES = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

const [box, list] = [byId("timeline"), byId("turns")];
/** @type {Map<number, {button: HTMLButtonElement, brief?: import("./store.js").Brief}>} */
const rows = new Map();
let drawn = store.briefs;
let marked = /** @type {HTMLElement | undefined} */ (undefined);

const numbers = () => [...rows.keys()].sort((a, b) => a - b);

/**
 * @param {HTMLButtonElement} button
 * @param {import("./store.js").Brief} brief
 */
function drawRow(button, { turn, phase, title, tone, tag, conversation, ms }) {
  const isRecorded = phase === "recorded";
  button.className = isRecorded ? tone : "busy";
  fill(
    button,
    make("span", "number", `Turn ${turn}`),
    conversation && make("span", "tag one-line", conversation),
    make(
      "span",
      "what one-line",
      title || { asking: "Asking the model…", acting: "Acting…", recorded: "No action" }[phase],
    ),
    tag && make("span", "tag", tag),
    make("span", "time", isRecorded ? duration(ms) : ""),
  );
}

function drawRows() {
  if (drawn !== store.briefs) {
    rows.clear();
    fill(list);
    drawn = store.briefs;
  }
  const count = rows.size;
  for (const [turn, brief] of store.briefs) {
    const row = rows.get(turn) ?? { button: Object.assign(make("button"), { tabIndex: -1, value: String(turn) }) };
    if (row.brief !== brief) drawRow(row.button, (row.brief = brief));
    rows.set(turn, row);
  }
  if (rows.size === count) return;
  // Earlier turns may come after later ones. Rows that are there stay put, and so keep the focus.
  let next = /** @type {Element | null} */ (null);
  for (const turn of numbers().reverse()) {
    const button = rows.get(turn)?.button;
    next = button?.parentElement ?? list.insertBefore(make("li", "", button), next);
  }
}

list.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button");
  if (button) choose(Number(button.value));
});

list.addEventListener("keydown", (event) => {
  if (!(event.key in MOVES && event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  const all = numbers();
  const turn = all[Math.min(all.length - 1, Math.max(0, all.indexOf(Number(event.target.value)) + MOVES[event.key]))];
  choose(turn);
  rows.get(turn)?.button.focus();
});

byId("follow").addEventListener("click", () => {
  choose(null);
  box.scrollTop = box.scrollHeight;
  rows.get(store.latest)?.button.focus({ preventScroll: true });
});

// While the page follows the latest turn, so does the list, unless the user is looking through it.
const follower = new ResizeObserver(() => {
  if (store.chosen === null && !box.matches(":hover")) box.scrollTop = box.scrollHeight;
});
follower.observe(box);
follower.observe(list);

watch(() => {
  drawRows();
  const current = rows.get(shownNumber())?.button;
  if (marked !== current) {
    if (marked) Object.assign(marked, { ariaCurrent: null, tabIndex: -1 });
    if (current) Object.assign(current, { ariaCurrent: "true", tabIndex: 0 });
    marked = current;
  }
  const tokens = [...store.briefs.values()].reduce((sum, brief) => sum + brief.tokens, 0);
  setText(
    byId("totals"),
    [rows.size && counted(rows.size, "turn"), tokens && counted(tokens, "token")].filter(Boolean).join(" · "),
  );
  byId("no-turns").hidden = rows.size > 0;
  setText(byId("no-turns"), isOver() ? "It took no turns." : "No turns yet.");
  byId("follow").hidden = store.chosen === null;
});
