// Two pictures, compared by foveal's own diff, in three views.

/** @type {import("../../globals.js").Globals} */
const foveal = /** @type {any} */ (window);
const $ = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));

/** @typedef {{ name: string, image: ImageBitmap | HTMLCanvasElement, url: string }} Chosen `url` is a data URL. */

const SIDES = ["before", "after"];
const MOST_PIXELS = 25_000_000;
const LONGEST_SIDE_SENT = 1000;
/** foveal reads these files as they are. Drawn and saved again, a photograph would grow tenfold. */
const KNOWN_TYPES = /^image\/(png|jpeg|gif|webp)$/;
/** A picture that is this many times as tall as it is wide starts at full width. */
const TALL = 2;
/** A button stays off for this long after it has sent, so that a double click sends once. */
const REST_MS = 1000;

/** @type {(Chosen | undefined)[]} */
let chosen = [undefined, undefined];
let round = 0;
let finding = "";
let isSending = false;

/** @param {string} text */
function say(text, tone = "") {
  Object.assign($("status"), { textContent: text, className: `status ${tone}` });
}

/**
 * @param {number} width
 * @param {number} height
 */
function sheet(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  return pen;
}

/** The size that holds both. */
function extent() {
  return /** @type {const} */ (["width", "height"]).map((side) =>
    Math.max(1, ...chosen.map((it) => it?.image[side] ?? 0)),
  );
}

function showView() {
  const hasBoth = chosen.every(Boolean);
  $("options").hidden = !hasBoth;
  document.body.dataset.zoom = $("options").zoom.value;
  for (const view of ["sides", "slider", "regions"])
    $(view).hidden = view !== (hasBoth ? $("options").view.value : "sides");
}

/** @param {number[][]} regions */
function showRegions(regions) {
  const [across, down] = extent();
  const boxes = () =>
    regions.map(([x, y, width, height], index) => {
      const box = Object.assign(document.createElement("div"), { className: "region" });
      const shares = [y / down, 1 - (x + width) / across, 1 - (y + height) / down, x / across];
      box.style.inset = shares.map((it) => `${it * 100}%`).join(" ");
      box.dataset.number = String(index + 1);
      return box;
    });
  $("outlines").replaceChildren(...boxes());
  $("numbers").replaceChildren(...boxes());
  const items = regions.map(([x, y, width, height], index) => {
    const [item, button] = [document.createElement("li"), document.createElement("button")];
    button.onclick = () => $("numbers").children[index].scrollIntoView({ block: "center", inline: "center" });
    item.append(button);
    button.append(
      Object.assign(document.createElement("b"), { textContent: index + 1 }),
      `${width} × ${height} at ${x}, ${y}`,
    );
    return item;
  });
  $("list").replaceChildren(...items);
}

/** @param {{ same: boolean, region_count: number, changed_pixels: number, changed_share: number }} found */
function summary({ same, region_count: count, changed_pixels: pixels, changed_share: share }) {
  if (same) return "No differences at this sensitivity.";
  const percent = (share * 100).toLocaleString("en", { maximumSignificantDigits: 2 });
  const amount = `${pixels.toLocaleString("en")} ${pixels === 1 ? "pixel" : "pixels"}`;
  return `${count} ${count === 1 ? "region" : "regions"} changed: ${amount}, ${percent}% of the picture.`;
}

/**
 * Shows a picture at the top left of the space for both, and returns its URL.
 * @param {HTMLImageElement} element
 * @param {Chosen} picture
 */
function place(element, { image, url }) {
  const [width, height] = extent();
  Object.assign(element.style, {
    width: `${(image.width / width) * 100}%`,
    height: `${(image.height / height) * 100}%`,
  });
  if (element.src !== url) element.src = url;
  return url;
}

/**
 * @param {File} file
 * @param {ImageBitmap} image
 * @returns {Promise<string>}
 */
async function urlOf(file, image) {
  if (KNOWN_TYPES.test(file.type)) {
    const reader = new FileReader();
    await new Promise((done) => Object.assign(reader, { onloadend: done }).readAsDataURL(file));
    return String(reader.result);
  }
  const pen = sheet(image.width, image.height);
  pen.drawImage(image, 0, 0);
  return pen.canvas.toDataURL();
}

async function compare() {
  const [width, height] = extent();
  const mine = ++round;
  document.body.style.setProperty("--ratio", String(width / height));
  document.body.style.setProperty("--width", `${width}px`);
  const [before, after] = SIDES.map((side, index) => {
    const it = chosen[index];
    $(side).querySelector(".blank").hidden = Boolean(it);
    $(side).querySelector(".stage").hidden = !it;
    $(side).querySelector("span").textContent = it ? `${it.image.width} × ${it.image.height} · ${it.name}` : "";
    return it ? place($(side).querySelector("img"), it) : "";
  });
  showView();
  showRegions([]);
  $("swap").disabled = !before && !after;
  $("ask").disabled = true;
  if (!before || !after) return say(`Now add the ${before ? "later" : "earlier"} picture.`);
  for (const [id, side] of Object.entries({ over: 0, under: 1, marked: 1 }))
    place($(id), /** @type {Chosen} */ (chosen[side]));
  say("Comparing…", "busy");
  const found = await foveal
    .diffPictures?.(before, after, Number($("options").threshold.value))
    .catch((error) => error);
  if (mine !== round) return;
  if (!found || found instanceof Error)
    return say(found?.message ?? "Only the built-in applet can find regions.", "bad");
  const isPadded = chosen.some((it) => it?.image.width !== width || it.image.height !== height);
  finding =
    summary(found) + (isPadded ? " The sizes differ, so they are aligned at the top left and padded with white." : "");
  if (found.highlighted) Object.assign($("marked"), { src: found.highlighted, style: "" });
  $("ask").disabled = false;
  showRegions(found.regions);
  say(finding, found.same && !isPadded ? "good" : "warn");
}

/**
 * Two files at once fill both sides.
 * @param {Iterable<File>} given
 * @param {number} side
 */
async function take(given, side) {
  const files = [...given].slice(0, 2);
  for (const [index, file] of files.entries()) {
    const image = await createImageBitmap(file).catch(() => null);
    if (!image) return say(`${file.name} could not be read as a picture. Choose a PNG, JPEG, GIF or WebP.`, "bad");
    if (image.width * image.height > MOST_PIXELS)
      return say(`${file.name} is over 25 megapixels. Crop it first.`, "bad");
    chosen[files.length > 1 ? index : side] = { name: file.name, image, url: await urlOf(file, image) };
  }
  if (files.length) $("options").zoom.value = extent()[1] > TALL * extent()[0] ? "width" : "fit";
  if (files.length) await compare();
}

/** @param {boolean} isLater */
function example(isLater) {
  const pen = sheet(640, 440);
  /** @type {(colour: string, ...box: [number, number, number, number]) => void} */
  const block = (colour, ...box) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.roundRect(...box, 10);
    pen.fill();
  };
  /** @type {(text: string, font: string, colour: string, x: number, y: number) => void} */
  const write = (text, font, colour, x, y) =>
    Object.assign(pen, { font: `${font} sans-serif`, fillStyle: colour }).fillText(text, x, y);
  write("Monthly sales", "bold 30px", "#1b1c20", 40, 68);
  write(isLater ? "1,847 orders" : "1,290 orders", "22px", "#5d6069", 40, 104);
  block(isLater ? "#1e8e3e" : "#2563eb", 470, 40, 130, 48);
  write("Export", "bold 20px", "#fff", 502, 71);
  [110, 160, 135, isLater ? 245 : 170, 200, 220].forEach((height, at) =>
    block("#7da2f5", 40 + at * 97, 400 - height, 75, height),
  );
  return { name: "example", image: pen.canvas, url: pen.canvas.toDataURL() };
}

SIDES.forEach((side, index) => {
  const [panel, field] = [$(side), $(side).querySelector("input")];
  panel.querySelector("button").onclick = () => field.click();
  field.onchange = () => take(field.files, index).then(() => (field.value = ""));
});
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    event.preventDefault();
    const side = $("before").contains(event.target) ? 0 : 1;
    SIDES.forEach((id, index) => $(id).classList.toggle("dropping", type === "dragover" && index === side));
    if (type === "drop") take(event.dataTransfer?.files ?? [], side);
  });
}
addEventListener("paste", (event) => take(event.clipboardData?.files ?? [], chosen[0] ? 1 : 0));
$("options").onchange = (/** @type {Event} */ { target }) =>
  target === $("options").threshold ? compare() : showView();
// Both sides show the same part.
const stages = SIDES.map((side) => $(side).querySelector(".stage"));
stages.forEach(
  (stage, index) => (stage.onscroll = () => stages[1 - index].scrollTo(stage.scrollLeft, stage.scrollTop)),
);
$("wipe").oninput = () => $("slider").style.setProperty("--wipe", `${$("wipe").value}%`);
$("example").onclick = () => {
  chosen = [example(false), example(true)];
  compare();
};
$("swap").onclick = () => {
  chosen.reverse();
  compare();
};
$("ask").onclick = () => {
  if (isSending) return;
  isSending = true;
  const scale = Math.min(1, LONGEST_SIDE_SENT / Math.max(...extent()));
  const [width, height] = extent().map((side) => Math.ceil(side * scale));
  const pen = sheet(width * 2 + 16, height);
  pen.fillStyle = "#444";
  pen.fillRect(width, 0, 16, height);
  chosen.forEach(
    (it, at) => it && pen.drawImage(it.image, at * (width + 16), 0, it.image.width * scale, it.image.height * scale),
  );
  foveal
    .submitToChat(
      `Before is on the left, and after on the right. ${finding} Describe what changed.`,
      pen.canvas.toDataURL(),
    )
    .then(
      () => say(`${finding} Sent to the chat.`, "good"),
      (error) => say(error.message, "bad"),
    )
    .then(() => setTimeout(() => (isSending = false), REST_MS));
};
