// Runs applets' tests one after another, and shows how each went. The results are saved, since the agent opens
// another applet in its place when it mends one.

/** @type {import("../../globals.js").Globals} */
const foveal = /** @type {any} */ (window);
const $ = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));

/** @typedef {{ applet: any, item: any, verdict?: "passed" | "failed", problems: string[] }} Row */

/** A button stays off for this long after it has sent, so that a double click sends once. */
const REST_MS = 1000;
const THUMBNAIL_WIDTH = 240;
const CAPTIONS = ["At the end of the test", "Difference from the baseline"];

/** @type {Map<string, Row>} */
const rows = new Map();
let isRunning = false;
let isStopping = false;

/** @param {string} text */
function say(text, tone = "") {
  Object.assign($("status"), { textContent: text, className: `status ${tone}` });
}

/** @type {(count: number, thing: string) => string} */
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
/** @type {(tag: string, properties: object) => HTMLElement} */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function sumUp() {
  const [passed, failed] = ["passed", "failed"].map(
    (verdict) => [...rows.values()].filter((it) => it.verdict === verdict).length,
  );
  const left = rows.size - passed - failed;
  if (left === rows.size) return say(`${counted(rows.size, "applet")} to test.`);
  say(`${passed} passed, ${failed} failed${left ? `, ${left} not run` : ""}.`, failed ? "bad" : "good");
}

/** @type {(row: Row, text: string, tone?: string) => void} */
function badge({ item }, text, tone = "plain") {
  Object.assign(item.querySelector(".badge"), { textContent: text, className: `badge ${tone}` });
}

/** @param {any} applet */
function addRow(applet) {
  const item = $("row").content.firstElementChild.cloneNode(true);
  /** @type {Row} */
  const row = { applet, item, problems: [] };
  item.querySelector(".run").onclick = () => run([row]);
  item.querySelector(".keep").onclick = () => run([row], true);
  let isSending = false;
  item.querySelector(".fix").onclick = () => {
    if (isSending) return;
    isSending = true;
    foveal
      .submitToChat(
        `The test of the applet ${applet.slug} fails. Fix it, and test it again.\n\n${row.problems.join("\n")}`,
      )
      .then(
        () => say("Sent to the chat.", "good"),
        (error) => say(error.message, "bad"),
      )
      .then(() => setTimeout(() => (isSending = false), REST_MS));
  };
  $("rows").append(item);
  rows.set(applet.slug, row);
  return row;
}

async function list() {
  if (!foveal.listApplets) throw new Error("Only the built-in harness can run tests. Delete this copy to get it back.");
  const applets = await foveal.listApplets();
  for (const [slug, { item }] of rows) {
    if (applets.some((it) => it.slug === slug)) continue;
    item.remove();
    rows.delete(slug);
  }
  // The user's own come first.
  for (const applet of applets.sort((a, b) => a.built_in - b.built_in)) {
    const row = rows.get(applet.slug) ?? addRow(applet);
    row.applet = applet;
    row.item.querySelector("h2").textContent = applet.name;
    row.item.querySelector(".run").ariaLabel = `Run ${applet.name}`;
    const kind = applet.error ? "Its files are broken" : applet.has_test ? "Has a test" : "No test: it is only loaded";
    if (!row.verdict)
      row.item.querySelector(".muted").textContent = `${applet.built_in ? "Built in" : applet.slug} · ${kind}`;
  }
}

/** @param {any} baseline */
function baselineProblem(baseline) {
  if (baseline?.same !== false) return [];
  const how = baseline.sizes ? "in size" : `by ${counted(baseline.changed_pixels, "pixel")}`;
  return [`The picture differs from the baseline ${how}.`];
}

/**
 * @param {Row} row
 * @param {any} result
 */
function showResult(row, { ok, failures, console_errors: errors = [], steps = [], pictures = [], baseline, at }) {
  const part = (/** @type {string} */ selector) => row.item.querySelector(selector);
  const faults = [...failures.map((/** @type {Error} */ it) => it.message), ...errors];
  row.verdict = ok ? "passed" : "failed";
  row.problems = [...faults, ...baselineProblem(baseline)];
  badge(row, ok ? "Passed" : "Failed", ok ? "good" : "bad");
  const facts = [
    row.applet.has_test ? counted(steps.length, "step") : "No test",
    errors.length ? counted(errors.length, "console error") : "no console errors",
    baseline?.saved && "baseline saved",
    baseline?.same && "matches its baseline",
    at && `run on ${new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`,
  ];
  part(".muted").textContent = facts.filter(Boolean).join(" · ");
  part(".problems").replaceChildren(
    ...row.problems.map((text) => make("li", { className: "callout bad said", textContent: text })),
  );
  const figures = pictures.map((/** @type {string} */ src, /** @type {number} */ at) => {
    const figure = make("figure", {});
    figure.append(make("img", { src, alt: `${row.applet.name}: ${CAPTIONS[at]}` }));
    figure.append(make("figcaption", { className: "muted", textContent: CAPTIONS[at] }));
    return figure;
  });
  part(".pictures").replaceChildren(...figures);
  Object.assign(part(".thumb img"), pictures.length ? { src: pictures[0], hidden: false } : { hidden: true });
  part(".fix").hidden = ok;
  part(".keep").hidden = faults.length > 0;
  Object.assign(part("details"), { hidden: false, open: !ok });
}

/** @param {string} picture */
async function thumbnail(picture) {
  const image = await createImageBitmap(await (await fetch(picture)).blob(), {
    resizeWidth: THUMBNAIL_WIDTH,
    resizeQuality: "high",
  });
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  return canvas.toDataURL("image/jpeg", 0.7);
}

/**
 * @param {string} slug
 * @param {any} result
 */
async function save(slug, { ok, failures, console_errors, steps = [], pictures = [], baseline }) {
  const small = await Promise.all(pictures.map(thumbnail));
  const result = { ok, failures, console_errors, steps: steps.map(() => 0), pictures: small, baseline, at: Date.now() };
  const others = Object.entries((await foveal.loadState()) ?? {}).filter(([name]) => rows.has(name));
  await foveal.saveState({ ...Object.fromEntries(others), [slug]: result });
}

async function restore() {
  for (const [slug, result] of Object.entries((await foveal.loadState()) ?? {})) {
    const row = rows.get(slug);
    if (row && !row.verdict && !isRunning) showResult(row, result);
  }
}

/** @param {boolean} running */
function setRunning(running) {
  [isRunning, isStopping] = [running, false];
  $("all").textContent = running ? "Stop" : "Run all";
  for (const button of document.querySelectorAll(".run, .keep")) button.ariaDisabled = String(running);
}

/** @param {Row[]} queue */
async function run(queue, updateBaseline = false) {
  if (isRunning) return;
  setRunning(true);
  for (const row of queue) {
    row.verdict = undefined;
    badge(row, "Waiting");
  }
  for (const [at, row] of queue.entries()) {
    badge(row, isStopping ? "Not run" : "Running", isStopping ? "plain" : "warn");
    if (isStopping) continue;
    say(`Testing ${row.applet.name}${queue.length > 1 ? `, ${at + 1} of ${queue.length}` : ""}…`, "busy");
    const testing = foveal.testApplet(row.applet.slug, { updateBaseline });
    const result = await testing.catch(({ message }) => ({ ok: false, failures: [{ message }] }));
    showResult(row, result);
    await save(row.applet.slug, result).catch(complain);
  }
  setRunning(false);
  sumUp();
}

/** @param {Error} error */
const complain = (error) => say(error.message, "bad");
$("all").onclick = () => {
  if (!isRunning) return list().then(() => run([...rows.values()]), complain);
  isStopping = true;
  say("Stopping after this test…", "busy");
};
list().then(restore).then(sumUp, complain);
