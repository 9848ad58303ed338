// The chat page: which conversation is open, and the wiring of its parts.

import { byId } from "../dom.js";
import { get, messageOf, post, request } from "../requests.js";
import "../sign-in.js";
import { toast } from "../toast.js";
import { AppletPane } from "./applet-pane.js";
import * as composer from "./composer.js";
import { follow } from "./feed.js";
import * as saved from "./history.js";
import { showAttention, showConnection, showModel } from "./status.js";
import * as transcript from "./transcript.js";

/** @import { Prompt, Status } from "./api.js" */

const NOTHING_WANTED = { question: null, isAppletWaiting: false, automaticLeft: 0 };

let conversationId = "";
let unfollow = () => {};
/** @type {Status | null} Null until what was said before has arrived. */
let status = null;

/** @param {"chat" | "applets"} view Which of the two a narrow window shows. */
function showView(view) {
  byId("main").dataset.view = view;
  for (const name of ["chat", "applets"]) byId(`show-${name}`).ariaPressed = String(name === view);
}

const pane = new AppletPane((text) => {
  showView("chat");
  composer.write(text);
});

const newId = () => crypto.randomUUID().replaceAll("-", "").slice(0, 12);

/**
 * @param {string} prompt
 * @param {string} [imageData]
 */
async function send(prompt, imageData) {
  await post("/api/message", { prompt, imageData, conversationId });
  transcript.goToTheEnd();
}

/** @param {Prompt} prompt */
async function sendAgain({ text, pictures: [picture] }) {
  try {
    composer.focus();
    await send(text, picture && (await composer.dataUrlOf(await (await request(picture.url)).blob())));
  } catch (error) {
    composer.showError(messageOf(error));
  }
}

/** @param {Status} now */
function showStatus(now) {
  if (now.isDeleted) return location.replace(`#${newId()}`);
  status = now;
  byId("title").textContent = transcript.title();
  showConnection("");
  showModel(now.model, transcript.isEmpty());
  showAttention(now, conversationId);
  transcript.showTurns(now.turns);
  composer.setBusy(now.turns.length > 0);
  pane.connect(now.page);
}

function open() {
  const id = location.hash.slice(1);
  if (!/^[\w-]{1,64}$/.test(id)) return location.replace(`#${newId()}`);
  unfollow();
  [conversationId, status] = [id, null];
  transcript.clear();
  composer.showError("");
  byId("title").textContent = transcript.title();
  pane.moveTo(id);
  unfollow = follow(id, {
    entry(entry) {
      const announcement = transcript.add(entry, sendAgain);
      if (!status) return;
      if (announcement) byId("announcer").textContent = announcement.slice(0, 2000);
      if (entry.type === "prompt") showStatus(status);
      if (entry.type === "end" && entry.how === "stopped") pane.silence();
      if (entry.type === "end") void pane.refresh();
    },
    draft: transcript.showDraft,
    status: showStatus,
    pane: (event) => pane.onEvent(event),
    lost(why) {
      status = null;
      showConnection(why);
      showAttention(NOTHING_WANTED, id);
      composer.setBusy(false);
    },
  });
}

composer.start({
  send,
  stop() {
    pane.silence();
    post("/api/stop", { conversationId }).catch(toast);
  },
  reveal: () => showView("chat"),
});
saved.start();
byId("show-chat").onclick = () => showView("chat");
byId("show-applets").onclick = () => showView("applets");
byId("new").onclick = () => (location.hash = newId());
for (const idea of byId("ideas").querySelectorAll("button")) idea.onclick = () => composer.write(idea.textContent);

if (!location.hash) {
  const { current } = await get("/api/conversations").catch(() => ({ current: newId() }));
  history.replaceState(null, "", `#${current}`);
}
addEventListener("hashchange", () => {
  open();
  showView("chat");
  composer.focus();
});
open();
