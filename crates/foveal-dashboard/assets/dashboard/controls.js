// Pause, step and stop; approval, hints and the switches for actions.

import { DOUBLE_CLICK_MS, byId, fill, make, setText } from "../dom.js";
import { counted } from "../words.js";
import { submit } from "./api.js";
import { changed, isLive, store, watch } from "./store.js";
import { flushInput } from "./takeover.js";

const [pause, step, stop] = ["pause", "step", "stop"].map((id) => byId(id, HTMLButtonElement));
const [hint, approveEach, answer] = ["hint", "approve-each", "answer"].map((id) => byId(id, HTMLInputElement));
const tools = byId("tools");
const boxes = () => [...tools.querySelectorAll("input")];

/** A button does what it said when it was pressed, whatever has come since. */
let shown = { isPaused: false, pendingId: 0, questionId: 0, tools: "" };
/** The approval buttons are hidden between actions, so a keyboard user's focus must be restored. */
let decidesByKeys = false;
/** While settings are being sent, the checkboxes keep the user's values. */
let [unsettled, settings] = [0, Promise.resolve()];

/**
 * @param {string} path
 * @param {unknown} body
 */
function set(path, body) {
  unsettled += 1;
  settings = settings.then(async () => {
    await submit(path, body);
    unsettled -= 1;
    changed();
  });
}

const goOn = (/** @type {string} */ path) => flushInput().then(() => submit(path));
pause.addEventListener("click", () => (shown.isPaused ? goOn("/unpause") : submit("/pause")));
step.addEventListener("click", () => goOn("/step"));
stop.addEventListener("click", () => submit("/stop"));
for (const id of ["approve", "refuse"]) {
  const button = byId(id, HTMLButtonElement);
  button.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
  button.addEventListener("click", ({ detail }) => {
    if (detail > 1) return;
    decidesByKeys = detail === 0;
    // A second click must not decide the next action unseen.
    button.disabled = true;
    setTimeout(() => {
      button.disabled = false;
      changed();
    }, DOUBLE_CLICK_MS);
    submit("/approve", { id: shown.pendingId, approve: id === "approve" });
  });
}
approveEach.addEventListener("change", () => set("/approve", { each: approveEach.checked }));
tools.addEventListener("change", () => {
  set("/allowed_tools", { tools: boxes().flatMap((box) => (box.checked ? [box.value] : [])) });
});
byId("hint-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = hint.value;
  if (text.trim() && (await submit("/hint", { text })) && hint.value === text) hint.value = "";
});

byId("answer-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = { id: shown.questionId, text: answer.value };
  await flushInput();
  if (await submit("/answer", body)) answer.value = "";
});

/** @param {string} name */
function switchFor(name) {
  return make("label", "check", Object.assign(make("input"), { type: "checkbox", value: name }), name);
}

watch(() => {
  const { status } = store;
  byId("run-controls").hidden = store.kind === "view" || !status || status.closed || Boolean(status.question);
  byId("steer").hidden = store.kind !== "run" || Boolean(status?.closed);
  byId("steer").inert = !isLive();
  byId("answer-form").hidden = !(status?.question && isLive());
  if (!status) return;
  if (shown.tools !== status.tools.join()) fill(tools, ...status.tools.map(switchFor));
  if (status.pending && decidesByKeys && document.activeElement === document.body) byId("approve").focus();
  shown = {
    isPaused: status.paused,
    pendingId: status.pending?.id ?? 0,
    questionId: status.question?.id ?? 0,
    tools: status.tools.join(),
  };
  setText(pause, status.paused ? "Resume" : "Pause");
  pause.classList.toggle("primary", status.paused || !status.pending);
  for (const button of [pause, step, stop]) button.disabled = !isLive() || status.stopped;
  setText(byId("hints"), status.hints ? `${counted(status.hints, "hint")} waiting` : "");
  const [on, all] = [status.allowed_tools.length, status.tools.length];
  setText(byId("tools-title"), `Allowed actions: ${all && on === all ? "all" : on ? `${on} of ${all}` : "none"}`);
  if (unsettled) return;
  approveEach.checked = status.approve_each;
  for (const box of boxes()) box.checked = status.allowed_tools.includes(box.value);
});
