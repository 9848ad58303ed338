// The pages that every tool is timed on. Each has `change(token)`, which moves nearly all that it shows.

/** Changes come from the server, so that no tool learns of one by having made it. */
const LISTENER = `<div id=swatch style="position: fixed; right: 0; bottom: 0; width: 24px; height: 24px"></div><script>
  new EventSource("/changes" + location.search).onmessage = ({ data }) => {
    const { token, colour } = JSON.parse(data);
    change(token);
    swatch.style.background = "rgb(" + colour + ")";
    requestAnimationFrame(() => setTimeout(() => fetch("/changed" + location.search)));
  };
</script>`;

const SENDERS = ["Ada Byron", "Grace Hopper", "Alan Turing", "Edsger Dijkstra", "Barbara Liskov", "Ken Thompson"];
const TOPICS = ["Lunch on Friday", "Quarterly figures", "Your order has shipped", "Notes from the review", "Tickets"];

/** @param {number} at */
const mail = (at) => `<tr><td><input type=checkbox aria-label="Select mail ${at}"></td>
  <td><button class=star aria-label="Star mail ${at}">☆</button></td><td>${SENDERS[at % SENDERS.length]}</td>
  <td><a href="#mail-${at}">${TOPICS[at % TOPICS.length]}, part ${at}</a>
    <span class=snippet>Here is what we agreed on, and what is still open</span></td>
  <td>March ${(at % 28) + 1}</td></tr>`;

/** @param {number} at */
const setting = (at) => `<div class=setting><a href="#item-${at}">Item ${at}</a> <input aria-label="Name ${at}">
  <label><input type=checkbox> Active ${at}</label>
  <select aria-label="Size ${at}"><option>Small<option>Large</select> <button>Save ${at}</button></div>`;

/** @type {(count: number, make: (at: number) => string) => string} */
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("\n");

/** @param {number} count */
const inbox = (count) => `<!doctype html><meta charset=utf-8><title>Inbox</title><style>
  body { margin: 0; font: 14px sans-serif; color: #222 }
  header { display: flex; gap: 16px; align-items: center; padding: 10px 16px; background: #eef2f8 }
  h1 { margin: 0; font-size: 20px } header input { width: 400px; padding: 6px }
  .columns { display: flex } nav { width: 160px; padding: 12px } nav a { display: block; padding: 6px }
  main { flex: 1 } table { width: 100%; border-collapse: collapse } td { padding: 6px; border-bottom: 1px solid #ddd }
  .star { border: 0; background: none; cursor: pointer } .snippet { color: #777 }
  #draft { position: fixed; right: 40px; bottom: 0; padding: 16px; background: #fff; box-shadow: 0 0 12px #888 }
</style>
<header><h1>Mail</h1><input type=search placeholder="Search mail"><button id=compose>Compose</button>
  <button id=refresh>Refresh</button><output id=fetched></output></header>
<div class=columns><nav>${["Inbox", "Starred", "Sent", "Drafts", "Spam"].map((it) => `<a href="#${it}">${it}</a>`).join("")}</nav>
<main><table><tbody id=rows>${many(count, mail)}</tbody></table></main></div>
<script>
  let [latest, drafts] = ["", 0];
  function change(token) {
    const row = rows.lastElementChild.cloneNode(true);
    rows.lastElementChild.remove();
    row.querySelector("a").textContent = latest = token;
    rows.prepend(row);
  }
  compose.onclick = () => {
    document.querySelector("#draft")?.remove();
    document.body.insertAdjacentHTML("beforeend", "<form id=draft><h2>Draft " + ++drafts + " re " + latest + "</h2>" +
      "<p><input placeholder=To><p><input placeholder=Subject><p><textarea aria-label=Message></textarea><p><button>Send</button></form>");
  };
  refresh.onclick = async () => (fetched.textContent = (await (await fetch("/slow")).text()) + latest);
</script>${LISTENER}`;

const CONTROLS = `<!doctype html><meta charset=utf-8><title>Settings</title>
<style>body { font: 14px sans-serif } .setting { padding: 3px }</style>
<main id=rows>${many(1000, setting)}</main>
<script>
  function change(token) {
    const row = rows.lastElementChild.cloneNode(true);
    rows.lastElementChild.remove();
    row.querySelector("a").textContent = token;
    rows.prepend(row);
  }
</script>${LISTENER}`;

const NOTES = `<!doctype html><meta charset=utf-8><title>Notes</title><p id=count></p>
<textarea aria-label=Notes rows=20 cols=80 oninput="count.textContent = value.length + ' characters'"></textarea>`;

/** A live page changes one link by itself. @param {string} html */
const live = (html) => `${html}<script>
  let ticks = 0;
  setInterval(() => (rows.querySelector("a").textContent = "Update " + ++ticks), 400);
</script>`;

/** Adds a control for each command, and an output that tells what the page has seen. @type {(html: string, options: number) => string} */
const withTools = (html, options) =>
  html.replace(LISTENER, "").replace(
    /<header>|<main id=rows>/,
    `<style>body { padding-bottom: 400px }</style><div id=tools><button id=count>Count</button> <button id=tip>Tip</button> <input id=note aria-label=Note>
      <input id=keyed aria-label=Keyed> <label><input id=agree type=checkbox> Agree</label>
      <select id=size aria-label=Size>${many(options, (at) => `<option>Size ${at}`)}</select>
      <input id=file type=file aria-label=Attachment> <a id=report download=report.txt href="/bytes?2000">Report</a>
      <span id=card draggable=true>Card</span> <span id=bin>Bin</span> <button id=format aria-haspopup=menu>Format</button>
      <span id=styles role=menu hidden><button id=bold role=menuitem>Bold</button></span> <output id=seen></output></div><script>
      let events = 0;
      const tell = (what) => (seen.textContent = "saw " + what + " as event " + ++events);
      count.onclick = () => tell("a click");
      tip.onmousemove = () => tell("the pointer");
      tip.onmouseleave = () => tell("it leave");
      keyed.onkeydown = ({ key }) => void (key === "F4" && tell("F4"));
      note.oninput = keyed.oninput = size.onchange = ({ target }) => tell(target.value);
      format.onclick = () => (styles.hidden = false);
      bold.onclick = () => ((styles.hidden = true), tell("Bold"));
      agree.onchange = () => tell("a tick");
      file.onchange = () => tell(file.files[0].name);
      bin.ondragover = (event) => event.preventDefault();
      bin.ondrop = () => tell("a drop");
      for (let at = 0; at < ${options}; at++) localStorage["key" + at] = at;
      for (let at = 0; at < ${options / 10}; at++) document.cookie = "key" + at + "=" + at;
    </script>$&`,
  );

export const FIELDS = ["Name", "Street", "Town", "Company", "Subject", "Remark"];
const FORM = `<!doctype html><meta charset=utf-8><title>Form</title><form id=form>
  ${FIELDS.map((it) => `<p><label>${it} <input id=${it} name=${it} size=40></label>`).join("")}<p><button id=send>Send</button></form>
<output id=sent></output><script>
  form.onsubmit = () => ((sent.textContent = "Sent " + [...new FormData(form).values()].map((it) => it.slice(-3))), false);
</script>`;

/** `middle` is text from far below the viewport, which a whole read holds. */
export const PAGES = {
  inbox: { html: inbox(200), middle: "part 100" },
  screenful: { html: inbox(25), middle: "part 12" },
  notes: { html: NOTES },
  form: { html: FORM },
  small: { html: withTools(inbox(20), 20) },
  large: { html: withTools(inbox(200), 200) },
  liveInbox: { html: live(withTools(inbox(200), 2)) },
  liveControls: { html: live(withTools(CONTROLS, 2)) },
  controls: { html: CONTROLS, middle: "Save 500" },
};

/** The controls that `withTools` adds, as a place for jobs. */
export const TOOLS_OF_A_PAGE = {
  tells: true,
  button: { name: "Count", selector: "#count" },
  tip: { name: "Tip", selector: "#tip" },
  field: { name: "Note", selector: "#note" },
  keyedField: { selector: "#keyed" },
  box: { name: "Agree", selector: "#agree" },
  list: { name: "Size", selector: "#size", option: "Size 17" },
  file: { name: "Attachment", selector: "#file" },
  link: { name: "Report", selector: "#report" },
  drag: [
    { name: "Card", selector: "#card" },
    { name: "Bin", selector: "#bin" },
  ],
  menu: { path: "Format > Bold", selectors: ["#format", "#bold"] },
  scroller: "html",
  cell: "part 19",
};
