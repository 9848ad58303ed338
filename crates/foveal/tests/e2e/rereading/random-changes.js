// Changes a page at random. The same seed gives the same changes.

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const any = (selector = "*") =>
  pick([...document.body.querySelectorAll(`:is(${selector}):not(script, style)`)]) ?? document.body;
const words = () =>
  "Lorem ipsum dolor sit amet, consectetur adipiscing elit ".repeat(3).slice(0, 2 + random() ** 3 * 160);

const STYLES = [
  "display: none",
  "display: flex",
  "display: contents",
  "visibility: hidden",
  "opacity: 0",
  "width: 140px",
  "height: 30px; overflow: hidden",
  "height: 110px; overflow: auto",
  "float: left; width: 90px; height: 130px",
  "margin: 7px 0 0 13px",
  "margin-top: -300px",
  "position: absolute; top: 40px",
  "position: fixed; bottom: 0; z-index: 3",
  "position: sticky; top: 0",
  "position: relative; left: -400px",
  "transform: scale(0.5)",
  "font-size: 21px",
  "color: white",
  "background: black",
  "cursor: pointer",
];

/** Each changes the element that it is given, or returns another that it has changed. */
const CHANGES = {
  text: () => Object.assign(any(":not(:has(*), input, img)"), { textContent: words() }),
  data: (it) => void (it.firstChild instanceof Text && (it.firstChild.data = words())),
  remove: (it) => void (it.querySelectorAll("*").length < 20 && it.remove()),
  copy: (it) => void (it.querySelectorAll("*").length < 40 && it.before(it.cloneNode(true))),
  move: (it) => void it.parentElement.prepend(it),
  append: () => void document.body.append(Object.assign(document.createElement("p"), { textContent: words() })),
  style: (it) => void (it.style.cssText = pick(STYLES)),
  unstyle: () => void any("[style]")?.removeAttribute("style"),
  addClass: (it) => void it.classList.toggle(pick([...any("[class]").classList]) ?? "none"),
  dropClass: () => void any("[class]").removeAttribute("class"),
  attribute: (it) => void it.toggleAttribute(pick(["hidden", "disabled", "open", "inert"])),
  aria: (it) => it.setAttribute(pick(["aria-hidden", "aria-disabled", "aria-selected", "aria-label"]), "true"),
  value: () => Object.assign(any("input:not([type=file]), textarea, p"), { value: random() < 0.3 ? "" : words() }),
  tick: () => Object.assign(any("[type=checkbox], [type=radio], p"), { checked: random() < 0.7 }),
  focus: () => any("a, button, input, p").focus({ preventScroll: true }),
  listen: (it) => it.addEventListener("click", () => {}),
  animate: (it) => void it.animate({ paddingLeft: "30px" }, { duration: 0, fill: "forwards" }),
  scroll: () => scrollTo({ top: random() * document.documentElement.scrollHeight, behavior: "instant" }),
  scrollTo: (it) => void it.scrollIntoView({ behavior: "instant" }),
  rule(it) {
    const sheet = pick([...document.styleSheets]);
    if (random() < 0.3) sheet.insertRule(`${it.localName}:nth-child(3) { padding: 5px }`);
  },
  hover() {},
};

async function startChanges(seed) {
  state = seed * 7919;
  if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
  await new Promise((done) => setTimeout(done, 300));
}

function makeChange() {
  const [name, element] = [pick([...Object.keys(CHANGES), "hover", "text"]), any()];
  const changed = CHANGES[name](element);
  const on = (changed instanceof Element ? changed : element).cloneNode().outerHTML.slice(0, 150);
  return name === "hover" ? { hover: [random() * innerWidth * 0.6, random() * innerHeight] } : { name, on };
}

/** Waits until the page's own answer to a change is over. */
async function comeToRest() {
  let isQuiet = false;
  const observer = new MutationObserver(() => (isQuiet = false));
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  while (!isQuiet) {
    isQuiet = true;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    for (const it of document.getAnimations().filter((it) => it.playState === "running")) {
      isQuiet = false;
      if (it.effect.getComputedTiming().endTime === Infinity) it.cancel();
      else it.finish();
    }
  }
  observer.disconnect();
}

Object.assign(globalThis, { startChanges, makeChange, comeToRest });
