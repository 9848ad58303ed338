// The list of saved conversations: reopening one, and deleting one.

import { byId, fill, make } from "../dom.js";
import { get, messageOf, request } from "../requests.js";
import { explained } from "../words.js";
import { confirm } from "./dialogs.js";

/** @import { Listed } from "./api.js" */

const [dialog, list, notice] = [byId("history", HTMLDialogElement), byId("conversations"), byId("no-conversations")];
const NONE = notice.textContent;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} text */
function note(text) {
  notice.textContent = text;
  notice.hidden = !text;
}

/** @param {Listed} conversation */
async function remove({ id, title }) {
  const text = `“${title ?? id}” and its pictures are deleted for good. Its applets stay.`;
  if (!(await confirm({ title: "Delete this conversation?", text, yes: "Delete", no: "Keep" }))) return;
  await request(`/api/conversations/${id}`, { method: "DELETE" });
  await refresh();
  byId("close-history").focus();
}

/** @param {Listed} conversation */
function item(conversation) {
  const { id, title, problem, updatedAt } = conversation;
  const lines = [
    make("span", "one-line", title ?? "Cannot be opened"),
    make("span", "muted", problem ? explained(problem) : when.format(updatedAt)),
  ];
  const link = problem ? make("div", "", ...lines) : Object.assign(make("a", "", ...lines), { href: `#${id}` });
  if (location.hash === `#${id}`) link.ariaCurrent = "true";
  if (!problem) link.onclick = () => dialog.close();
  const button = make("button", "button small bad", "Delete");
  button.ariaLabel = `Delete ${title ?? id}`;
  button.onclick = () => remove(conversation).catch((error) => note(messageOf(error)));
  return make("li", "", link, button);
}

async function refresh() {
  try {
    const { conversations } = await get("/api/conversations");
    fill(list, ...conversations.map(item));
    note(conversations.length > 0 ? "" : NONE);
  } catch (error) {
    note(messageOf(error));
  }
}

export function start() {
  byId("open-history").onclick = async () => {
    await refresh();
    dialog.showModal();
  };
  byId("close-history").onclick = () => dialog.close();
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
}
