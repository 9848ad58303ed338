// The applet pane: the list, the applet that is open, and its errors.

import { AppletHost } from "../applets/host.js";
import { byId, fill, make } from "../dom.js";
import { HttpError, get, messageOf, post } from "../requests.js";
import { sleep } from "../sleep.js";
import { toast } from "../toast.js";
import { counted } from "../words.js";
import { AppletPrompts, PAUSE_AFTER_FAILURE_MS } from "./applet-prompts.js";
import { confirm } from "./dialogs.js";

/**
 * @import { PaneEvent } from "./api.js"
 * @typedef {{slug: string, name?: string, description?: string, built_in?: boolean, error?: string}} Listed
 */

const KEPT_SLUG = "foveal-chat-applet";
const KEPT_HOME = "foveal-chat-applet-home";
const REFUSED = 403;
const MOST_ERRORS_SHOWN = 50;
/** An applet that asks again after each refusal would otherwise hold the page in its dialog. */
const MOST_CAMERA_REFUSALS = 3;

const [stage, list, lines] = [byId("stage"), byId("applet-list"), byId("console-lines")];

export class AppletPane {
  #host = new AppletHost(stage, {
    onPrompt: (sent) => this.#send(sent),
    onConflict: (hasOne) => (byId("conflict").hidden = !hasOne),
    isWatched: true,
    confirmCamera: (name) => this.#confirmCamera(name),
    onConsole: ({ level, text, where }) => level === "error" && this.#addError(where ? `${text} (${where})` : text),
  });
  #prompts = new AppletPrompts("");
  /** @type {string | null} */
  #slug = null;
  /** The one conversation in which the applet may prompt with no click: that in which the user opened or used it. */
  #home = "";
  #hasPromptedByItself = false;
  /** The user has refused or stopped its prompts. */
  #isSilenced = false;
  #page = "";
  #listed = "";
  #loads = 0;
  #errors = 0;
  #cameraRefusals = 0;
  /** The server must hear of changes in their order. @type {Promise<unknown>} */
  #reporting = Promise.resolve();

  /** @param {(text: string) => void} suggest Puts a message in the composer. */
  constructor(suggest) {
    byId("reload-applet").onclick = () => this.#open(this.#slug);
    byId("close-applet").onclick = () => {
      const slug = this.#slug;
      this.#open(null);
      [...list.querySelectorAll("button")].find((button) => button.value === slug)?.focus();
    };
    byId("load-state").onclick = () => this.#restart(this.#slug);
    byId("keep-state").onclick = () => this.#host.overwriteState().catch(toast);
    byId("fix").onclick = () => suggest(`The applet ${this.#slug} has errors. Find the cause, fix it, and test it.`);
    // Applets can be written from a shell or another page too.
    addEventListener("focus", () => this.refresh());
  }

  /** @param {string} conversationId Where the applet's prompts go from now on. */
  moveTo(conversationId) {
    this.#prompts.end();
    this.#prompts = new AppletPrompts(conversationId);
  }

  /** @param {string} page The server's name for this connection. */
  connect(page) {
    if (page === this.#page) return;
    const isFirst = !this.#page;
    this.#page = page;
    if (isFirst) this.#home = sessionStorage.getItem(KEPT_HOME) ?? "";
    if (isFirst) this.#restart(sessionStorage.getItem(KEPT_SLUG));
    else this.#report();
    void this.refresh();
  }

  /** @param {PaneEvent} event */
  onEvent({ kind, slug = "", id }) {
    if (kind === "capture") return void this.#capture(id, slug);
    // Starting it again would lose what the user has entered, and its errors.
    const isRunning = slug === this.#slug && slug === this.#host.slug;
    if (kind === "show") this.#setHome(this.#prompts.conversationId);
    if (kind === "show" ? !isRunning : slug === this.#slug) this.#restart(kind === "gone" ? null : slug);
    void this.refresh();
  }

  async refresh() {
    const notice = byId("no-applets");
    try {
      const { applets } = await get("/api/applets");
      // Making the buttons again would take the focus from one.
      if (JSON.stringify(applets) !== this.#listed) {
        this.#listed = JSON.stringify(applets);
        const ownFirst = [...applets].sort((a, b) => Number(a.built_in ?? false) - Number(b.built_in ?? false));
        fill(list, ...ownFirst.map((applet) => this.#card(applet)));
      }
      notice.textContent = "No applets yet. Ask the agent for one.";
    } catch (error) {
      notice.textContent = messageOf(error);
    }
    notice.hidden = list.childElementCount > 0;
  }

  /** @param {Listed} applet */
  #card({ slug, name, description, built_in, error }) {
    const badge = error ? make("span", "badge bad", "Broken") : built_in && make("span", "badge plain", "Built in");
    const title = make("span", "row", make("strong", "", name ?? slug), badge);
    const button = make("button", "card", title, make("span", "muted", error || description || slug));
    button.ariaLabel = `Open ${name ?? slug}`;
    button.value = slug;
    button.onclick = () => {
      this.#open(slug);
      byId("close-applet").focus();
    };
    return make("li", "", button);
  }

  /** Ends the applet's own prompts, if it has sent any, until the user turns to it again. */
  silence() {
    if (!this.#hasPromptedByItself) return;
    this.#isSilenced = true;
    this.moveTo(this.#prompts.conversationId);
  }

  /** @param {string} conversationId */
  #setHome(conversationId) {
    [this.#home, this.#isSilenced] = [conversationId, false];
    sessionStorage.setItem(KEPT_HOME, conversationId);
    byId("silenced").hidden = true;
  }

  /** @param {import("../applets/host.js").Prompt} sent */
  async #send(sent) {
    const prompts = this.#prompts;
    if (sent.isClicked) this.#setHome(prompts.conversationId);
    else this.#hasPromptedByItself = true;
    if (this.#isSilenced || this.#home !== prompts.conversationId) {
      byId("silenced").hidden = false;
      await sleep(PAUSE_AFTER_FAILURE_MS);
      throw new Error("The applet may not prompt by itself here until the user clicks in it.");
    }
    return prompts.send(sent).catch((error) => {
      if (error instanceof HttpError && error.status === REFUSED && prompts === this.#prompts) this.#isSilenced = true;
      throw error;
    });
  }

  /** @param {string | null} slug */
  #open(slug) {
    this.#setHome(this.#prompts.conversationId);
    this.#restart(slug);
  }

  /** @param {string | null} slug */
  #restart(slug) {
    this.#hasPromptedByItself = false;
    byId("conflict").hidden = byId("silenced").hidden = true;
    const load = ++this.#loads;
    if (slug !== this.#slug) byId("applet-title").textContent = slug ?? "Applets";
    [this.#slug, this.#errors, this.#cameraRefusals] = [slug, 0, 0];
    this.moveTo(this.#prompts.conversationId);
    this.#host.unload();
    fill(stage);
    fill(lines);
    byId("console").hidden = true;
    byId("gallery").hidden = Boolean(slug);
    stage.hidden = byId("applet-controls").hidden = !slug;
    this.#report();
    if (!slug) {
      byId("show-applets").textContent = "Applets";
      return sessionStorage.removeItem(KEPT_SLUG);
    }
    sessionStorage.setItem(KEPT_SLUG, slug);
    this.#host.load(slug).then(
      ({ name }) => {
        if (load !== this.#loads) return;
        byId("applet-title").textContent = name;
        byId("show-applets").textContent = `Applet: ${name}`;
      },
      (error) => load === this.#loads && fill(stage, make("p", "callout bad", messageOf(error))),
    );
  }

  #report() {
    const send = () => post(`/api/pages/${this.#page}`, { shown: this.#slug });
    this.#reporting = this.#reporting.then(send).catch(() => {});
  }

  /**
   * @param {string | undefined} capture
   * @param {string} slug
   */
  async #capture(capture, slug) {
    const path = `/api/pages/${this.#page}`;
    try {
      const picture = await this.#host.capture();
      if (slug !== this.#host.slug) throw new Error("The user opened another applet.");
      await post(path, { capture, picture });
    } catch (error) {
      await post(path, { capture, error: messageOf(error) }).catch(() => {});
    }
  }

  /** @param {string} text */
  #addError(text) {
    if (++this.#errors <= MOST_ERRORS_SHOWN) lines.append(make("li", "said", text));
    byId("console-title").textContent = counted(this.#errors, "error");
    byId("console").hidden = false;
  }

  /** @param {string} name */
  async #confirmCamera(name) {
    if (this.#cameraRefusals >= MOST_CAMERA_REFUSALS) return false;
    const text = `The applet “${name}” asks for one picture, which it may send to the model. The camera is turned off again at once.`;
    const isAllowed = await confirm({ title: "Take a picture with your camera?", text, yes: "Allow", no: "Refuse" });
    this.#cameraRefusals = isAllowed ? 0 : this.#cameraRefusals + 1;
    return isAllowed;
  }
}
