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
 * @property {number} [startsAt] When the clock starts, in milliseconds since 1970, if that is not with the job.
 * @property {boolean} [needsNewPage] The page must have nothing that it would ask about before it is left.
 * @property {boolean} [endsSession]
 * @property {Job} [undo] A job that runs once it has stopped.
 */

/** Peers find a control by its selector. So does foveal, if it has no name. @typedef {{ selector: string, name?: string }} Control */

/**
 * What jobs need to know of a page. A job is left out if the page lacks its control.
 * @typedef {object} Place
 * @property {string} url
 * @property {string} word A text on it.
 * @property {boolean} [tells] Whether it shows each event that it gets, as the benchmark's own pages do.
 * @property {boolean} [isDrawnByScripts] Each tool would answer at another moment of its loading.
 * @property {boolean} [forbidsSelecting]
 * @property {Control} [button]
 * @property {Control} [tip] What answers the pointer.
 * @property {Control} [field]
 * @property {Control} [keyedField] A field whose keys the page listens to.
 * @property {Control} [box] A tick box.
 * @property {Control & { option: string }} [list] A native list, and an option other than its first.
 * @property {Control} [file]
 * @property {Control} [link] A link that downloads.
 * @property {[Control, Control]} [drag]
 * @property {{ path: string, selectors: string[] }} [menu]
 * @property {string} [scroller] The selector of what scrolls.
 * @property {string} [cell] A text in its table.
 */

/** foveal would take a shorter timer for the work of the script that sets it. */
const CHANGE_AFTER_MS = 1200;
export const UPLOAD = join(home, "avatar.png");

const named = (/** @type {Control} */ { name, selector }, key = "text") => (name ? { [key]: name } : { selector });
const element = (/** @type {Control} */ { selector }) => `document.querySelector(${JSON.stringify(selector)})`;
const told = (/** @type {Place} */ place, /** @type {string} */ what) => (place.tells ? `saw ${what}` : undefined);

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

/** `round` differs in each call. @type {Record<string, (place: Place, round: number) => Job | undefined>} */
export const JOBS = {
  open({ url: same, word, isDrawnByScripts }, round) {
    const url = `${same}${same.includes("?") ? "&" : "?"}round=${round}`;
    return isDrawnByScripts ? undefined : action({ open: { url } }, `open ${url}`, ["browser_navigate", { url }], word);
  },
  reload: ({ isDrawnByScripts }) =>
    isDrawnByScripts ? undefined : { steps: [{ reload: {} }], agent: ["reload", "snapshot"] },
  read: ({ word }) => question({ read: { all: true } }, "snapshot", ["browser_snapshot"], word),
  find: ({ word }) => question({ find: { text: word } }, "snapshot", ["browser_snapshot"], word),
  markdown: ({ word }) => question({ markdown: { all: true } }, "read", undefined, word),
  wait: ({ word }) => question({ wait: { text: word } }, `wait --text '${word}'`, ["browser_wait_for", { text: word }]),
  eval: () => question({ eval: { js: "6 * 7" } }, "eval 6*7", ["browser_evaluate", { function: "() => 6 * 7" }], "42"),
  inspect: ({ button: { selector } }) =>
    question({ inspect: { selector } }, `get styles '${selector}'`, undefined, "color"),
  assert: ({ button }) => question({ assert: { ...named(button), enabled: true } }, `is enabled '${button.selector}'`),
  table: ({ cell }) => cell && question({ table: {} }, "snapshot", ["browser_snapshot"], cell),
  screenshot: () =>
    question({ screenshot: { out: shot } }, `screenshot ${shot}`, ["browser_take_screenshot", { scale: "css" }]),
  look: () => question({ look: { out: shot } }, `screenshot --annotate ${shot}`),
  click(place) {
    const target = place.button.selector;
    const call = ["browser_click", { target }];
    return action({ click: named(place.button) }, `click '${target}'`, call, told(place, "a click"));
  },
  hover(place) {
    const target = place.tip.selector;
    const call = ["browser_hover", { target }];
    return {
      ...action({ hover: named(place.tip) }, `hover '${target}'`, call, told(place, "the pointer")),
      undo: question({ hover: { x: 700, y: 895 } }, "mouse move 700 895", [
        "browser_mouse_move_xy",
        { x: 700, y: 895 },
      ]),
    };
  },
  type: ({ field }, round) => field && typing(field.selector, `Lunch on Friday ${round}`),
  "type, with keys": ({ keyedField }, round) => keyedField && typing(keyedField.selector, `Lunch on Friday ${round}`),
  "set-value": ({ field }, round) =>
    field && {
      ...typing(field.selector, `Tea ${round}`),
      steps: [{ "set-value": { ...named(field), value: `Tea ${round}` } }],
    },
  select({ list }) {
    if (!list) return undefined;
    const { selector: target, option } = list;
    const call = ["browser_select_option", { target, values: [option] }];
    return {
      ...action({ select: { ...named(list, "target"), option } }, `select '${target}' '${option}'`, call, option),
      before: `${element(list)}.selectedIndex = 0`,
    };
  },
  action(place) {
    if (!place.box) return undefined;
    const [step, target] = [{ action: { ...named(place.box), action: "check" } }, place.box.selector];
    return {
      ...action(step, `check '${target}'`, ["browser_click", { target }], told(place, "a tick")),
      before: `${element(place.box)}.checked = false`,
    };
  },
  press: (place) => ({
    ...action({ press: { keys: "F4" } }, "press F4", ["browser_press_key", { key: "F4" }], told(place, "F4")),
    before: `${element(place.keyedField ?? place.button)}.focus()`,
  }),
  drag(place) {
    if (!place.drag) return undefined;
    const [from, to] = place.drag;
    return action(
      { drag: { from_text: from.name, to_text: to.name } },
      `drag '${from.selector}' '${to.selector}'`,
      ["browser_drag", { startTarget: from.selector, endTarget: to.selector }],
      told(place, "a drop"),
    );
  },
  scroll: ({ scroller: selector }) =>
    selector && {
      ...action({ scroll: { direction: "down", amount: 200 } }, `scroll down 200 --selector '${selector}'`, [
        "browser_mouse_wheel",
        { deltaX: 0, deltaY: 200 },
      ]),
      before: `${element({ selector })}.scrollTop = 0`,
    },
  upload: (place) =>
    place.file && {
      steps: [{ upload: { files: [UPLOAD], ...named(place.file, "target") } }],
      agent: [`upload '${place.file.selector}' ${UPLOAD}`, "snapshot"],
      shows: told(place, "avatar.png"),
      before: `${element(place.file)}.value = ''`,
    },
  download: ({ link }, round) =>
    link &&
    question(
      { download: { ...named(link), out: `${UPLOAD}.${round}.txt` } },
      `download '${link.selector}' ${UPLOAD}.${round}.txt`,
    ),
  menu: (place) =>
    place.menu && {
      steps: [{ menu: { path: place.menu.path } }],
      agent: [...place.menu.selectors.map((it) => `click '${it}'`), "snapshot"],
      playwright: [...place.menu.selectors.map((target) => ["browser_click", { target }]), ["browser_snapshot"]],
      shows: told(place, "Bold"),
    },
  back: () => ({
    ...action({ back: {} }, "back", ["browser_navigate_back", {}]),
    before: "location.hash = Math.random()",
  }),
  list: () => question({ list: {} }, "tab list", ["browser_tabs", { action: "list" }], "127.0.0.1"),
  console: () => question({ console: {} }, "console", ["browser_console_messages", { level: "info" }]),
  network: () => question({ network: {} }, "network requests", ["browser_network_requests", { static: true }]),
  cookies: ({ tells }) => question({ cookies: {} }, "cookies", ["browser_cookie_list"], tells && "key1"),
  storage: ({ tells }) => question({ storage: {} }, "storage local", ["browser_localstorage_list"], tells && "key1"),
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
    follows: [JOBS.back(...given)],
  }),
  "select-text": ({ word, forbidsSelecting }) =>
    forbidsSelecting ? undefined : { steps: [{ "select-text": { text: word } }], shows: word },
  clipboard: (_, round) => question({ clipboard: { set: `Tea ${round}` } }),
  route: () => ({
    ...question({ route: { url: "*/api/items", body: "[]" } }, "network route */api/items --body []", [
      "browser_route",
      { pattern: "*/api/items", body: "[]" },
    ]),
    undo: question({ route: { clear: true } }, "network unroute", ["browser_unroute", {}]),
  }),
  tab: () => action({ tab: { id: 1 } }, "tab t1", ["browser_tabs", { action: "select", index: 0 }]),
  pixel: () => question({ pixel: { point: "120,88" } }),
  crop: () => ({ ...question({ crop: { region: "0,0,800,450" } }), undo: question({ crop: { clear: true } }) }),
  "read-image": (...given) => ({
    ...question({ "read-image": { path: shot, size: "800x500" } }),
    follows: [JOBS.screenshot(...given)],
  }),
  // The peer compares the page with a file, so foveal takes a picture too.
  diff: (...given) => ({
    steps: [{ screenshot: { out: `${shot}.2.png` } }, { diff: { a: shot, b: `${shot}.2.png`, max_changed: 1 } }],
    agent: [`diff screenshot --baseline ${shot}`],
    follows: [JOBS.screenshot(...given)],
  }),
  pdf: () => question({ pdf: { out: `${UPLOAD}.pdf` } }, `pdf ${UPLOAD}.2.pdf`, ["browser_pdf_save"]),
  // Playwright's trace is the nearest thing to a record: it has the action, and pictures of the page.
  record(place, round) {
    const { steps, playwright } = JOBS.click(place, round);
    return {
      steps: [{ record: { action: "start" } }, ...steps, { record: { action: "stop" } }],
      playwright: [["browser_start_tracing"], ...playwright, ["browser_stop_tracing"]],
    };
  },
  // The time runs from the page's change. The peers can only wait for a text that they know beforehand.
  observe(_, round) {
    const [text, startsAt] = [`News ${round}x`, Date.now() + CHANGE_AFTER_MS];
    const news = `Object.assign(document.createElement("h2"), { textContent: "${text}" })`;
    return {
      ...action({ observe: { count: 1, timeout: 9 } }, `wait --text '${text}'`, ["browser_wait_for", { text }], text),
      before: `scrollTo(0, 0), setTimeout(() => document.body.prepend(${news}), ${startsAt} - Date.now())`,
      startsAt,
    };
  },
  // This takes agent-browser to the site's root, so only a job that opens the page again may follow it.
  "load-state": (...given) => ({
    ...question({ "load-state": { file: `${UPLOAD}.json` } }, `state load ${UPLOAD}.2.json`),
    follows: [JOBS["save-state"](...given)],
  }),
  // This comes last, since it ends the session and its logins.
  close: ({ url }) => ({
    ...question({ close: {} }, "close", ["browser_close"]),
    follows: [question({ open: { url } }, `open ${url}`, ["browser_navigate", { url }])],
    needsNewPage: true,
    endsSession: true,
  }),
};

/** @type {typeof JOBS.read} */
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
