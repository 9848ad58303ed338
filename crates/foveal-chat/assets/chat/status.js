// Shows the status of the model, the connection, and an applet's waiting prompt.

import { byId } from "../dom.js";
import { post } from "../requests.js";
import { toast } from "../toast.js";
import { counted, explained } from "../words.js";

/** @import { Model, Status } from "./api.js" */

const SET_ONE_UP = "The chat needs one, but the applets work without. Start foveal in one of these ways.";

byId("retry-model").onclick = () => post("/api/model").catch(toast);

/**
 * @param {Model} model
 * @param {boolean} isEmpty
 */
export function showModel({ state, name, note, error, config }, isEmpty) {
  const lines = {
    ready: name,
    starting: note ? `Starting the model: ${note}` : "Starting the model…",
    missing: "No model",
    failed: "The model is not available",
  };
  byId("model").textContent = lines[state] ?? "";
  byId("welcome").hidden = !isEmpty || Boolean(error);
  byId("setup").hidden = !error;
  byId("setup-ways").hidden = state !== "missing";
  byId("config").textContent = config ?? "";
  byId("setup-title").textContent = state === "missing" ? "No model is set up" : "The model did not start";
  byId("setup-why").textContent = state === "failed" && error ? explained(error) : SET_ONE_UP;
}

/** @param {string} why Empty while it is connected. */
export function showConnection(why) {
  if (byId("offline-why").textContent !== why) byId("offline-why").textContent = why;
  byId("offline").hidden = !why;
  document.body.classList.toggle("offline", Boolean(why));
}

/**
 * It never takes the focus: an applet could time its question to meet a key press.
 * @param {Pick<Status, "question" | "isAppletWaiting" | "automaticLeft">} status
 * @param {string} conversation
 */
export function showAttention({ question, isAppletWaiting, automaticLeft }, conversation) {
  if (!question && byId("question").contains(document.activeElement)) byId("prompt").focus();
  byId("attention").hidden = !isAppletWaiting;
  byId("question").hidden = !question;
  byId("attention-note").textContent = question
    ? `The automatic prompts are spent. Let ${question.slug} send this${question.hasImage ? ", with an image" : ""}?`
    : `${counted(automaticLeft, "automatic prompt")} left in this conversation`;
  byId("question-prompt").textContent = question?.prompt ?? "";
  for (const allow of [true, false]) {
    byId(allow ? "allow" : "refuse").onclick = () =>
      post(`/api/conversations/${conversation}/verdict`, { question: question?.id, allow }).catch(toast);
  }
}
