// Each command's job, as foveal's steps and as the calls of its peers. A peer's action is followed by its snapshot.
import { join } from "node:path";
import { FIELDS } from "./pages.js";
import { home, shot } from "./tools.js";

/**
 * @typedef {object} Job
 * @property {object[]} steps foveal's.
 * @property {string[]} [agent] agent-browser's commands.
 * @property {[string, object?][]} [playwright] Playwright MCP's calls.
 * @property {string} [shows] What every answer must have.
 * @property {string} [before] A script that runs before the clock starts.
 * @property {Job[]} [follows] Jobs that run before it starts.
 * @property {Job} [undo] A job that runs once it has stopped.
 */

/** What a job needs to know of its page. @typedef {{ url: string, button: string, field: string, word: string }} Place */

export const UPLOAD = join(home, "notes.txt");

/** @type {(step: object, agent: string, playwright: [string, object], shows?: string) => Job} */
const action = (step, agent, playwright, shows) => ({
  steps: [step],
  agent: [agent, "snapshot"],
  playwright: [playwright, ["browser_snapshot"]],
  shows,
});

/** @type {(step: object, agent?: string, playwright?: [string, object?], shows?: string) => Job} */
const question = (step, agent, playwright, shows) => ({
  steps: [step],
  agent: agent && [agent],
  playwright: playwright && [playwright],
  shows,
});

/** @type {(target: string, text: string) => Job} */
const typing = (target, text) =>
  action({ type: { selector: target, text } }, `fill '${target}' '${text}'`, ["browser_type", { target, text }], text);

/** The jobs for any page. `round` differs in each call. @type {Record<string, (place: Place, round: number) => Job>} */
export const GENERAL_JOBS = {
  open({ url: same, word }, round) {
    const url = `${same}${same.includes("?") ? "&" : "?"}round=${round}`;
    return action({ open: { url } }, `open ${url}`, ["browser_navigate", { url }], word);
  },
  read: ({ word }) => question({ read: { all: true } }, "snapshot", ["browser_snapshot"], word),
  find: ({ word }) => question({ find: { text: word } }, "snapshot", ["browser_snapshot"], word),
  markdown: ({ word }) => question({ markdown: { all: true } }, "read", undefined, word),
  click: ({ button }) =>
    action({ click: { selector: button } }, `click '${button}'`, ["browser_click", { target: button }]),
  type: ({ field }, round) => typing(field, `Lunch on Friday ${round}`),
  wait: ({ word }) => question({ wait: { text: word } }, `wait --text '${word}'`, ["browser_wait_for", { text: word }]),
  eval: () => question({ eval: { js: "6 * 7" } }, "eval 6*7", ["browser_evaluate", { function: "() => 6 * 7" }], "42"),
  inspect: ({ button }) => question({ inspect: { selector: button } }, `get styles '${button}'`, undefined, "color"),
  screenshot: () =>
    question({ screenshot: { out: shot } }, `screenshot ${shot}`, ["browser_take_screenshot", { scale: "css" }]),
  look: () => question({ look: { out: shot } }, `screenshot --annotate ${shot}`),
};

/** Those for the controls of the benchmark's own pages. @type {typeof GENERAL_JOBS} */
export const OWN_JOBS = {
  click: () =>
    action({ click: { text: "Count" } }, "click #count", ["browser_click", { target: "#count" }], "saw a click"),
  "type, with keys": (_, round) => typing("#keyed", `Lunch on Friday ${round}`),
  "set-value": (_, round) => ({
    ...typing("#note", `Tea ${round}`),
    steps: [{ "set-value": { text: "Note", value: `Tea ${round}` } }],
  }),
  select(_, round) {
    const option = `Size ${(round % 19) + 1}`;
    const call = ["browser_select_option", { target: "#size", values: [option] }];
    return action({ select: { target: "Size", option } }, `select #size '${option}'`, call, `saw ${option}`);
  },
  action: () => ({
    ...action(
      { action: { text: "Agree", action: "check" } },
      "check #agree",
      ["browser_click", { target: "#agree" }],
      "saw a tick",
    ),
    before: "agree.checked = false",
  }),
  hover: () =>
    action({ hover: { text: "Tip" } }, "hover #tip", ["browser_hover", { target: "#tip" }], "saw the pointer"),
  press: () => ({
    ...action({ press: { keys: "F2" } }, "press F2", ["browser_press_key", { key: "F2" }], "saw F2"),
    before: "keyed.focus()",
  }),
  drag: () =>
    action(
      { drag: { from_text: "Card", to_text: "Bin" } },
      "drag #card #bin",
      ["browser_drag", { startTarget: "#card", endTarget: "#bin" }],
      "saw a drop",
    ),
  scroll: () => ({
    ...action({ scroll: { direction: "down", amount: 300 } }, "scroll down 300", [
      "browser_mouse_wheel",
      { deltaX: 0, deltaY: 300 },
    ]),
    before: "document.body.style.paddingBottom = '900px', scrollTo(0, 0)",
  }),
  upload: () => ({
    steps: [{ upload: { files: [UPLOAD], target: "Attachment" } }],
    agent: [`upload #file ${UPLOAD}`, "snapshot"],
    shows: "saw notes.txt",
    before: "file.value = ''",
  }),
  download: (_, round) =>
    question(
      { download: { text: "Report", out: `${UPLOAD}.${round}.txt` } },
      `download #report ${UPLOAD}.${round}.txt`,
    ),
  reload: () => ({ steps: [{ reload: {} }], agent: ["reload", "snapshot"] }),
  back: () => ({
    ...action({ back: {} }, "back", ["browser_navigate_back", {}]),
    before: "location.hash = Math.random()",
  }),
  assert: () => question({ assert: { text: "Count", enabled: true } }, "is enabled #count"),
  table: () => question({ table: {} }, "snapshot", ["browser_snapshot"], "part 19"),
  list: () => question({ list: {} }, "tab list", ["browser_tabs", { action: "list" }], "127.0.0.1"),
  console: () => question({ console: {} }, "console", ["browser_console_messages", { level: "info" }]),
  network: () => question({ network: {} }, "network requests", ["browser_network_requests", { static: true }]),
  cookies: () => question({ cookies: {} }, "cookies", ["browser_cookie_list"], "key1"),
  storage: () => question({ storage: {} }, "storage local", ["browser_localstorage_list"], "key1"),
  "save-state": () =>
    question({ "save-state": { file: `${UPLOAD}.json` } }, `state save ${UPLOAD}.2.json`, ["browser_storage_state"]),
  emulate(_, round) {
    const [width, height] = [1400 + round, 900];
    return action({ emulate: { viewport: `${width}x${height}` } }, `set viewport ${width} ${height}`, [
      "browser_resize",
      { width, height },
    ]);
  },
  forward: (...given) => ({
    ...action({ forward: {} }, "forward", ["browser_navigate_forward", {}]),
    playwright: undefined,
    before: "location.hash = Math.random()",
    follows: [OWN_JOBS.back(...given)],
  }),
  menu: () => ({
    steps: [{ menu: { path: "Format > Bold" } }],
    agent: ["click #format", "click #bold", "snapshot"],
    playwright: [
      ["browser_click", { target: "#format" }],
      ["browser_click", { target: "#bold" }],
      ["browser_snapshot"],
    ],
    shows: "saw Bold",
  }),
  "select-text": () => ({ steps: [{ "select-text": { text: "Bin" } }], shows: "Bin" }),
  clipboard: (_, round) => question({ clipboard: { set: `Tea ${round}` } }),
  route: () => ({
    ...question({ route: { url: "*/api/items", body: "[]" } }, "network route */api/items --body []", [
      "browser_route",
      { pattern: "*/api/items", body: "[]" },
    ]),
    undo: question({ route: { clear: true } }, "network unroute", ["browser_unroute", {}]),
  }),
  tab: () => action({ tab: { id: 1 } }, "tab t1", ["browser_tabs", { action: "select", index: 0 }]),
  "load-state": (...given) => ({
    ...question({ "load-state": { file: `${UPLOAD}.json` } }, `state load ${UPLOAD}.2.json`),
    follows: [OWN_JOBS["save-state"](...given)],
  }),
  pixel: () => question({ pixel: { point: "120,88" } }),
  crop: () => ({ ...question({ crop: { region: "0,0,800,450" } }), undo: question({ crop: { clear: true } }) }),
  "read-image": (...given) => ({
    ...question({ "read-image": { path: shot, size: "800x500" } }),
    follows: [GENERAL_JOBS.screenshot(...given)],
  }),
  // The peer compares the page with a file, so foveal takes a picture too.
  diff: (...given) => ({
    steps: [{ screenshot: { out: `${shot}.2.png` } }, { diff: { a: shot, b: `${shot}.2.png`, max_changed: 1 } }],
    agent: [`diff screenshot --baseline ${shot}`],
    follows: [GENERAL_JOBS.screenshot(...given)],
  }),
  pdf: () => question({ pdf: { out: `${UPLOAD}.pdf` } }, `pdf ${UPLOAD}.2.pdf`, ["browser_pdf_save"]),
};

/** @type {typeof GENERAL_JOBS.read} */
export function fillForm(_, round) {
  const end = String(100 + round);
  const text = `A line of thirty-three signs, ${end}`;
  const fields = FIELDS.map((name) => ({ name, type: "textbox", target: `#${name}`, value: text }));
  return {
    steps: [...FIELDS.map((target) => ({ type: { target, text } })), { click: { text: "Send" } }],
    agent: [...FIELDS.map((it) => `fill #${it} '${text}'`), "click #send", "snapshot"],
    playwright: [["browser_fill_form", { fields }], ["browser_click", { target: "#send" }], ["browser_snapshot"]],
    shows: `Sent ${FIELDS.map(() => end)}`,
  };
}
