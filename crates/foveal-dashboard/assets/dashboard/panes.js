// The four panes of the turn that is shown: its prompt, its reply, its actions and its picture.

import { byId, fill, keepingScroll, make, setText } from "../dom.js";
import { duration, explained, grouped } from "../words.js";
import { isOver, recentNumbers, shownNumber, store, watch } from "./store.js";

/** @typedef {import("./store.js").Turn} Turn */
/** @type {Record<string, string>} */
const SIGNS = { good: "✓", bad: "✕", plain: "–", warn: "–" };

const canvas = byId("canvas", HTMLIFrameElement);
/** What each pane was last drawn from, so that a reader's place and selection survive other changes. */
const drawn = /** @type {Map<string, unknown[]>} */ (new Map());
/** @type {Set<string>} */
const unfolded = new Set();

/** @type {(pane: string, ...sources: unknown[]) => boolean} */
function hasChanged(pane, ...sources) {
  const before = drawn.get(pane);
  drawn.set(pane, sources);
  return !before || sources.some((source, at) => source !== before[at]);
}

/** @type {(label: string, text?: string) => HTMLElement | null} */
function fold(label, text) {
  if (!text?.trim()) return null;
  const details = make("details", "", make("summary", "", label), make("p", "said verbatim", text.trim()));
  details.open = unfolded.has(label);
  details.addEventListener("toggle", () => (details.open ? unfolded.add(label) : unfolded.delete(label)));
  return details;
}

/** @type {(label: string, text: string) => HTMLElement | null} */
const part = (label, text) =>
  text.trim() ? make("div", "", make("h3", "label", label), make("p", "said verbatim", text.trim())) : null;

/** @type {(turn: Turn | undefined, emptyText: string) => void} */
function drawPrompt(turn, emptyText) {
  const [goal, instructions] = [store.run?.goal, turn?.instructions ?? store.run?.instructions];
  if (!hasChanged("prompt", turn?.story, turn?.prompt, emptyText, goal, instructions)) return;
  const parts = turn ? [part("Story so far", turn.story), part("This turn", turn.prompt)] : [];
  const nothing = turn ? "The model got no text this turn." : emptyText || "What the model is told will be here.";
  fill(
    byId("prompt"),
    turn && fold("Goal and instructions", [goal, instructions].filter(Boolean).join("\n\n")),
    ...parts,
    !parts.some(Boolean) && make("p", "empty", nothing),
  );
}

/** @type {(turn: Turn | undefined, emptyText: string) => void} */
function drawReply(turn, emptyText) {
  const isComing = turn?.brief.phase === "asking";
  const draw = () => {
    byId("thinking-fold").hidden = !turn?.thinking;
    setText(byId("thinking"), turn?.thinking ?? "");
    byId("reply").hidden = !turn?.reply;
    setText(byId("reply"), turn?.reply ?? "");
  };
  if (isComing) keepingScroll(byId("reply-box"), draw);
  else draw();
  byId("reply").classList.toggle("streaming", isComing);
  const silence = isComing
    ? "Waiting for the model…"
    : turn?.replayed
      ? "Replayed, with no model."
      : "The model said nothing.";
  byId("no-reply").hidden = Boolean(turn?.reply || turn?.thinking);
  setText(byId("no-reply"), turn ? silence : emptyText || "Its reply will stream in here.");
  setText(byId("reply-note"), turn?.retry ?? "");
}

/** @param {import("./store.js").ActionRow} told */
function actionRow({ name, given, tone, verdict, lines }) {
  const heading = make("p", "said", make("code", "", name), ` ${given}`);
  return make(
    "li",
    tone,
    Object.assign(make("span", "sign", verdict === "waiting" ? "?" : SIGNS[tone]), { title: verdict }),
    heading,
    ...lines.map((it) => make("p", "said muted", it)),
  );
}

/** @type {(turn: Turn | undefined, emptyText: string, pending?: import("./store.js").Pending) => void} */
function drawActions(turn, emptyText, pending) {
  const held = turn?.brief.phase === "acting" ? store.status?.held_action : null;
  if (!hasChanged("actions", turn, emptyText, pending?.id, JSON.stringify(held))) return;
  byId("cost").hidden = !turn || turn.brief.phase === "asking";
  if (!turn)
    return fill(byId("actions"), make("p", "empty", emptyText || "Each action will be here, with what it changed."));
  const [next, why] = pending ? [pending.told, "Waits for your approval."] : [held, "Held by the pause."];
  const waiting = next ? [{ ...next, tone: "warn", verdict: "waiting", lines: [why] }] : [];
  const rows = [...turn.told, ...waiting].map(actionRow);
  const record = turn.actions.map((action, at) => ({ action, result: turn.results[at] }));
  fill(
    byId("actions"),
    turn.taken_over && make("p", "callout warn", "The user took over before this turn."),
    ...(turn.hints ?? []).map((hint) => make("p", "callout plain said", `The user's hint: ${hint}`)),
    rows.length > 0 && make("ol", "actions stack", ...rows),
    turn.error && make("p", `callout ${turn.error.code === "stopped" ? "warn" : "bad"} said`, explained(turn.error)),
    ...(turn.notices ?? []).map((notice) => make("p", "callout warn said", notice)),
    !rows.length &&
      !turn.error &&
      make("p", "empty", turn.brief.phase === "recorded" ? "No action." : "No action yet."),
    pending && fold("The whole step", JSON.stringify(pending.action, null, 2)),
    record.length > 0 && fold("As recorded", JSON.stringify(record, null, 2)),
  );
  const [{ usage, timings }, about] = [turn, turn.usage.estimated ? "≈" : ""];
  const times = { Observe: timings.observe_ms, Model: timings.model_ms, Act: timings.act_ms };
  const figures = [
    ["Tokens in", about + grouped(usage.input)],
    ["Out", about + grouped(usage.output)],
    ...Object.entries(times).map(([label, ms]) => [label, ms ? duration(ms) : "–"]),
  ];
  const cells = figures.map(([label, value]) => make("div", "", make("dt", "", label), make("dd", "", value)));
  fill(byId("cost"), make("dl", "figures", ...cells));
}

/** @type {(turn: Turn | undefined, emptyText: string, pending?: import("./store.js").Pending) => void} */
function drawPicture(turn, emptyText, pending) {
  const picture = turn?.picture;
  const isOfASession = Boolean(store.run?.session);
  setText(byId("picture-title"), isOfASession ? "Before the command" : "What the model saw");
  if (isOfASession) emptyText ||= "Only an action has a picture.";
  setText(
    byId("picture-note"),
    picture ? `${picture.width}×${picture.height}${picture.focused ? ", focused" : ""}` : "",
  );
  const link = byId("picture-link", HTMLAnchorElement);
  Object.assign(link, { hidden: !picture || store.status?.closed, href: `/canvas?turn=${turn?.turn}` });
  /** @type {import("./canvas.js").Showing} */
  const showing = picture
    ? { turn: turn.turn, clip: picture.clip, target: pending?.target?.b, points: pending?.points }
    : {
        emptyText:
          emptyText || (turn ? "The model got no picture this turn." : "The very picture that it gets will be here."),
      };
  const recent = recentNumbers().filter((number) => store.turns.get(number)?.picture);
  const message = { ...showing, recent, serial: store.serial };
  if (hasChanged("picture", JSON.stringify(message))) canvas.contentWindow?.postMessage(message, location.origin);
}

function draw() {
  const number = shownNumber();
  const turn = store.turns.get(number);
  // The turn before stays while this one is fetched.
  if (number && !turn && store.missing?.turn !== number) return;
  const emptyText = turn ? "" : number ? (store.missing?.why ?? "") : isOver() ? "Nothing to show." : "";
  const pending = store.status?.pending?.turn === number ? store.status.pending : undefined;
  if (hasChanged("turn", number)) for (const id of ["prompt", "reply-box", "actions"]) byId(id).scrollTop = 0;
  setText(byId("turn-title"), number ? `Turn ${number}` : isOver() ? "No turns" : "No turn yet");
  setText(byId("turn-at"), [turn?.brief.conversation, turn?.at].filter(Boolean).join(" · "));
  drawPrompt(turn, emptyText);
  drawReply(turn, emptyText);
  drawActions(turn, emptyText, pending);
  // After an action, the model's picture no longer shows where things are.
  drawPicture(turn, emptyText, turn?.actions.length ? undefined : pending);
}

addEventListener("message", ({ source, data }) => {
  if (source !== canvas.contentWindow || data !== "canvas-ready") return;
  drawn.delete("picture");
  draw();
});
watch(draw);
