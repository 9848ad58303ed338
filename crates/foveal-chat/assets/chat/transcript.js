// The conversation as it is read: a section for each turn, and the reply that is being written.

import { byId, fill, isScrolledToTheEnd, make, oncePerDoubleClick, setText } from "../dom.js";
import { post } from "../requests.js";
import { sleep } from "../sleep.js";
import { explained } from "../words.js";
import { gallery, releasePictures, showMarkup } from "./markup.js";
import { ToolCall } from "./tool-calls.js";

/** @import { Draft, End, Entry, Prompt, Reply } from "./api.js" */

const REDRAW_MS = 60;
const BLANK_DRAFT = { isNew: true, text: "", thinking: "", note: "" };
const CONSENT_LABELS = { click: "on your click", automatic: "automatic", allowed: "allowed by you" };
const WITHOUT_PICTURES = "The model takes no pictures, so it did not see this one. Choose a model that does.";
const ENDINGS = { stopped: "Stopped.", cut_off: "The reply was cut off at the model's length limit." };

const [scroller, list] = [byId("scroller"), byId("turns")];
/** @type {Map<number, {section: HTMLElement, calls: ToolCall[], prompt?: Prompt, words: string}>} */
const turns = new Map();
const draft = { text: "", number: 0, isDrawing: false };
const [draftWords, draftThinking, activity] = [make("div", "prose"), make("p", "said muted"), make("p", "activity")];
const draftFold = make("details", "", make("summary", "", "Thinking"), draftThinking);
const draftBox = make("div", "reply", draftFold, draftWords, activity);
let [isAtTheEnd, lastTop] = [true, 0];

// Only the reader scrolls up, so growth and a shrinking window never count as leaving the end.
scroller.addEventListener("scroll", () => {
  isAtTheEnd = isScrolledToTheEnd(scroller) || (isAtTheEnd && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
});
const growth = new ResizeObserver(() => isAtTheEnd && turns.size > 0 && goToTheEnd());
growth.observe(list);
growth.observe(scroller);
// What the reader opens must stay where it is.
list.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("summary")) isAtTheEnd = false;
});

export function goToTheEnd() {
  isAtTheEnd = true;
  scroller.scrollTop = scroller.scrollHeight;
}

export function clear() {
  turns.clear();
  fill(list);
  releasePictures();
  showDraft(BLANK_DRAFT);
  isAtTheEnd = true;
}

export const isEmpty = () => turns.size === 0;

export function title() {
  const first = turns.values().next().value?.prompt;
  return first ? first.text.slice(0, 200).trim() || "An image" : "Chat";
}

/** @param {Prompt} prompt */
function promptBox({ text, pictures, applet }) {
  const from = applet
    ? make("p", "sender", `Applet ${applet.slug} · ${CONSENT_LABELS[applet.warrant]}`)
    : make("span", "unseen", "You:");
  const words = text && make("p", "said", text);
  return make("div", applet ? "prompt from-applet" : "prompt", from, gallery(pictures, "The image sent"), words);
}

/** @param {Reply} reply */
function replyBox({ thinking, markup }) {
  const words = make("div", "prose");
  showMarkup(words, markup);
  const fold = thinking && make("details", "", make("summary", "", "Thinking"), make("p", "said muted", thinking));
  return (fold || markup.length > 0) && make("div", "reply", make("span", "unseen", "Agent:"), fold, words);
}

/**
 * @param {End} end
 * @param {string} words
 * @param {(() => void) | undefined} again
 */
function endBox({ how, error }, words, again) {
  if (how === "done") return !words && make("p", "muted", "The model ended its turn without a word.");
  if (how !== "failed") return make("p", "muted", ENDINGS[how]);
  const retry =
    again && Object.assign(make("button", "button small", "Try again"), { onclick: oncePerDoubleClick(again) });
  return make("div", "callout bad failure", make("p", "said", error && explained(error)), retry);
}

/**
 * Adds an entry, and returns the text for a screen reader to announce.
 * @param {Entry} entry
 * @param {(prompt: Prompt) => void} sendAgain
 */
export function add(entry, sendAgain) {
  const turn = turns.get(entry.turn) ?? { section: list.appendChild(make("section", "turn")), calls: [], words: "" };
  turns.set(entry.turn, turn);
  const put = (/** @type {HTMLElement | false | ""} */ box) => box && turn.section.append(box);
  if (entry.type === "prompt") {
    turn.prompt = entry;
    put(promptBox(entry));
  } else if (entry.type === "reply") {
    showDraft(BLANK_DRAFT);
    turn.words = entry.text || turn.words;
    turn.calls = entry.calls.map((call) => new ToolCall(call));
    put(entry.without_pictures === true && make("p", "callout warn", WITHOUT_PICTURES));
    put(replyBox(entry));
    turn.calls.forEach((call) => put(call.element));
  } else if (entry.type === "result") {
    turn.calls.find((call) => call.id === entry.id)?.finish(entry);
    turn.calls = turn.calls.filter((call) => call.id !== entry.id);
  } else {
    const { prompt } = turn;
    if (draftBox.parentElement === turn.section) draftBox.remove();
    put(endBox(entry, turn.words, prompt && !prompt.applet ? () => sendAgain(prompt) : undefined));
    return entry.error ? explained(entry.error) : turn.words;
  }
  if (draftBox.parentElement === turn.section) turn.section.append(draftBox);
  draftBox.hidden = [...turns.values()].some((it) => it.calls.length > 0 && it.section.contains(draftBox));
  return "";
}

/** @param {number[]} open The first is being answered, and the others wait. */
export function showTurns([current, ...queued]) {
  for (const [number, { section }] of turns) section.classList.toggle("queued", queued.includes(number));
  const turn = turns.get(current);
  draftBox.hidden = !turn || turn.calls.length > 0;
  if (!turn) draftBox.remove();
  else if (turn.section.lastChild !== draftBox) turn.section.append(draftBox);
}

/** @param {Draft} change */
export function showDraft({ isNew, text, thinking, note }) {
  if (isNew) {
    Object.assign(draft, { text: "", number: draft.number + 1 });
    fill(draftWords);
  }
  draft.text += text;
  setText(draftThinking, (isNew ? "" : draftThinking.textContent) + thinking);
  draftFold.hidden = !draftThinking.textContent;
  const isCalling = /^<tool_call>/m.test(draft.text);
  activity.textContent = isCalling ? "Writing a tool call" : note && !draft.text ? `Asking again: ${note}` : "Working";
  if (text) void draw();
}

/** One request at a time, however fast the pieces come. */
async function draw() {
  if (draft.isDrawing) return;
  draft.isDrawing = true;
  for (let drawn = ""; drawn !== `${draft.number} ${draft.text.length}`;) {
    const [number, text] = [draft.number, draft.text.split(/^<tool_call>/m)[0]];
    drawn = `${number} ${draft.text.length}`;
    const pieces = await post("/api/markdown", { text }).catch(() => [{ tag: "p", class: "said" }, text, null]);
    if (number === draft.number) showMarkup(draftWords, pieces);
    await sleep(REDRAW_MS);
  }
  draft.isDrawing = false;
}
