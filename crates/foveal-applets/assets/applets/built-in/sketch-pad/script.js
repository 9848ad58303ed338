// Strokes on a canvas, kept between visits, and sent to the chat as a picture.

/** @type {import("../../globals.js").Globals} */
const foveal = /** @type {any} */ (window);
const $ = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));

/** @typedef {{ ink: string, width: number, points: number[][] }} Stroke */

const PAPER = "#ffffff";
const KEY_STEP = 10;
/** A button stays off for this long after it has sent, so that a double click sends once. */
const REST_MS = 1000;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {HTMLCanvasElement} */
const paper = $("paper");
const pen = /** @type {CanvasRenderingContext2D} */ (paper.getContext("2d"));
/** @type {Stroke[]} */
let strokes = [];
/** @type {Stroke[][]} */
const past = [];
/** @type {Stroke[][]} */
const future = [];
/** @type {Stroke | null} */
let stroke = null;
/** Under 1 when the pane has become too small for the drawing. */
let scale = 1;
let nib = [60, 60];
/** The strokes of the saved state, as this tab last saw it. @type {Stroke[]} */
let saved = [];
let syncing = Promise.resolve();
let isSending = false;

/** @param {string} text */
function say(text, tone = "") {
  Object.assign($("status"), { textContent: text, className: `status ${tone}` });
}

/** @param {Stroke} stroke */
function trace({ ink, width, points }) {
  Object.assign(pen, { strokeStyle: ink, lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  pen.moveTo(points[0][0] - 0.01, points[0][1]);
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

function draw() {
  const density = devicePixelRatio * scale;
  pen.resetTransform();
  pen.fillStyle = PAPER;
  pen.fillRect(0, 0, paper.width, paper.height);
  pen.scale(density, density);
  for (const each of stroke ? [...strokes, stroke] : strokes) trace(each);
  $("invitation").hidden = strokes.length > 0 || stroke !== null;
  $("send").disabled = $("clear").disabled = strokes.length === 0;
  $("undo").disabled = past.length === 0;
  $("redo").disabled = future.length === 0;
  Object.assign($("nib").style, { left: `${nib[0]}px`, top: `${nib[1]}px` });
  $("nib").classList.toggle("down", stroke !== null);
}

function fit() {
  const { clientWidth: width, clientHeight: height } = paper;
  [paper.width, paper.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const overhang = strokes
    .flatMap((it) => it.points)
    .reduce((most, [x, y]) => Math.max(most, x / width, y / height), 1);
  scale = width && height ? 1 / overhang : 1;
  draw();
}

/**
 * @param {Stroke[] | undefined} next
 * @param {Stroke[][]} history Gets the present.
 */
function turnTo(next, history) {
  if (!next) return;
  history.push(strokes);
  strokes = next;
  say("");
  fit();
  sync();
}

/** Takes in the strokes that another tab has added or removed, also into the history. */
async function merge() {
  /** @type {Stroke[]} */
  const theirs = (await foveal.loadState())?.strokes ?? [];
  if (JSON.stringify(theirs) === JSON.stringify(saved)) return;
  const keys = (/** @type {Stroke[]} */ all) => new Set(all.map((it) => JSON.stringify(it)));
  const [before, now] = [keys(saved), keys(theirs)];
  const added = theirs.filter((it) => !before.has(JSON.stringify(it)));
  const merged = (/** @type {Stroke[]} */ own) => [
    ...own.filter((it) => before.has(JSON.stringify(it)) && now.has(JSON.stringify(it))),
    ...added,
    ...own.filter((it) => !before.has(JSON.stringify(it)) && !now.has(JSON.stringify(it))),
  ];
  for (const history of [past, future]) history.splice(0, history.length, ...history.map(merged));
  [strokes, saved] = [merged(strokes), theirs];
  fit();
}

async function save() {
  await merge();
  const own = strokes;
  if (JSON.stringify(own) === JSON.stringify(saved)) return;
  await foveal.saveState({ strokes: own }).then(
    () => (saved = own),
    (error) => (error.name === "ConflictError" ? save() : Promise.reject(error)),
  );
}

function sync() {
  syncing = syncing
    .then(save)
    .catch(() => say("This sketch could not be saved for next time. You can still send it.", "warn"));
}

/** @param {Stroke[]} next */
function change(next) {
  future.length = 0;
  turnTo(next, past);
}

/** @param {number[]} to In the paper's CSS pixels. */
function moveTo([x, y]) {
  nib = [Math.min(Math.max(x, 0), paper.clientWidth), Math.min(Math.max(y, 0), paper.clientHeight)];
  stroke?.points.push(nib.map((it) => Math.floor((it / scale) * 10) / 10));
  draw();
}

/** @param {number[]} at */
function putDown(at) {
  const { ink, width } = $("tools").elements;
  stroke = { ink: ink.value, width: (width.value * (ink.value === PAPER ? 5 : 1)) / scale, points: [] };
  moveTo(at);
}

function lift() {
  const finished = stroke;
  stroke = null;
  if (finished) change([...strokes, finished]);
}

paper.onpointerdown = (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  lift();
  paper.setPointerCapture(event.pointerId);
  putDown([event.offsetX, event.offsetY]);
};
paper.onpointermove = (event) => paper.hasPointerCapture(event.pointerId) && moveTo([event.offsetX, event.offsetY]);
paper.onpointerup = paper.onpointercancel = paper.onblur = lift;
paper.onkeydown = (event) => {
  const arrow = ARROWS[event.key];
  if (arrow) moveTo(nib.map((it, axis) => it + arrow[axis] * KEY_STEP * (event.shiftKey ? 5 : 1)));
  else if (event.key !== " " && event.key !== "Enter") return;
  else if (stroke) lift();
  else putDown(nib);
  event.preventDefault();
};
$("undo").onclick = () => turnTo(past.pop(), future);
$("redo").onclick = () => turnTo(future.pop(), past);
$("clear").onclick = () => change([]);
addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.target === $("note")) return;
  event.preventDefault();
  $(event.shiftKey ? "redo" : "undo").click();
});
$("message").onsubmit = async () => {
  if (isSending) return;
  isSending = true;
  say("Sending…", "busy");
  try {
    await foveal.submitToChat($("note").value.trim() || "Here is my sketch. What do you see?", paper.toDataURL());
    $("note").value = "";
    say("Sent to the chat.", "good");
  } catch (error) {
    say(/** @type {Error} */ (error).message, "bad");
  }
  setTimeout(() => (isSending = false), REST_MS);
};
new ResizeObserver(fit).observe(paper);
addEventListener("focus", sync);
document.addEventListener("visibilitychange", sync);
sync();
