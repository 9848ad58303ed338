// A small application that draws all of its controls on a canvas, and so has no elements. `seen` lists what was done.

/** @typedef {{ x: number, y: number, width: number, height: number, press: () => void }} Control */

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const ORDERS = ["Green tea", "Oolong", "Rooibos", "Jasmine", "Earl Grey", "Mint", "Chai", "Sencha", "Assam", "Matcha"];
const ROW_HEIGHT = 44;
const ROWS_SHOWN = 5;
/** @type {string[]} */
const seen = [];
Object.assign(window, { seen });
const state = { status: "", isAsking: false, isTyping: false, name: "Draft", isGift: false, firstRow: 0 };
/** @type {Control[]} */
let controls = [];

/** @type {(words: string, x: number, y: number, colour?: string, size?: number) => void} */
function write(words, x, y, colour = "#111", size = 15) {
  Object.assign(pen, { font: `${size}px sans-serif`, fillStyle: colour, textBaseline: "middle" });
  pen.fillText(words, x, y);
}

/** @type {(control: Control, fill: string, border: string) => void} */
function box(control, fill, border) {
  const { x, y, width, height } = control;
  Object.assign(pen, { fillStyle: fill, strokeStyle: border });
  pen.fillRect(x, y, width, height);
  pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  controls.push(control);
}

/** @type {(name: string, x: number, y: number, press: () => void) => void} */
function button(name, x, y, press) {
  box({ x, y, width: 110, height: 32, press }, "#2563eb", "#2563eb");
  pen.font = "15px sans-serif";
  write(name, x + 55 - pen.measureText(name).width / 2, y + 17, "#fff");
}

/** @type {(status: string) => () => void} */
const reporting = (status) => () => {
  seen.push(status);
  Object.assign(state, { status, isAsking: false });
};

function drawDialog() {
  controls = [];
  pen.fillStyle = "rgb(0 0 0 / 45%)";
  pen.fillRect(0, 0, innerWidth, innerHeight);
  const [x, y] = [Math.round(innerWidth / 2) - 210, 220];
  box({ x, y, width: 420, height: 220, press() {} }, "#fff", "#fff");
  write("New order", x + 24, y + 32, "#111", 22);
  write("Name", x + 24, y + 84);
  box({ x: x + 90, y: y + 68, width: 300, height: 32, press: () => (state.isTyping = true) }, "#fff", "#767676");
  write(state.name, x + 98, y + 85);
  box({ x: x + 24, y: y + 120, width: 16, height: 16, press: () => (state.isGift = !state.isGift) }, "#fff", "#555");
  if (state.isGift) pen.stroke(new Path2D(`M${x + 27.5} ${y + 128.5} l3 4 l6 -8`));
  write("Gift wrap", x + 50, y + 129);
  button("Cancel", x + 160, y + 166, reporting("Cancelled"));
  button("Save", x + 280, y + 166, reporting(`Saved: ${state.name}${state.isGift ? ", wrapped" : ""}`));
}

function draw() {
  Object.assign(canvas, { width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  controls = [];
  box({ x: 0, y: 0, width: innerWidth, height: innerHeight, press() {} }, "#f6f7f9", "#f6f7f9");
  write("Orders", 32, 40, "#111", 26);
  button("New", 180, 24, () => Object.assign(state, { isAsking: true, isTyping: false }));
  button("Save", 304, 24, reporting("The list was saved"));
  write(state.status, 440, 41);
  ORDERS.slice(state.firstRow, state.firstRow + ROWS_SHOWN).forEach((order, row) => {
    write(order, 32, 107 + row * ROW_HEIGHT);
    button("Delete", 180, 90 + row * ROW_HEIGHT, reporting(`Deleted ${order}`));
  });
  if (state.isAsking) drawDialog();
}

canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const isHit = (/** @type {Control} */ { x, y, width, height }) =>
    offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + height;
  controls.findLast(isHit)?.press();
  draw();
});
canvas.addEventListener("keydown", ({ key }) => {
  if (state.isTyping && key === "Backspace") state.name = state.name.slice(0, -1);
  else if (state.isTyping && key.length === 1 && state.name.length < 24) state.name += key;
  draw();
});
canvas.addEventListener("wheel", ({ deltaY }) => {
  state.firstRow = Math.max(0, Math.min(ORDERS.length - ROWS_SHOWN, state.firstRow + Math.sign(deltaY)));
  draw();
});
addEventListener("resize", draw);
draw();
