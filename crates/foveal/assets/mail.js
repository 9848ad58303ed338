// The demo's mail page.

const MESSAGES = [
  ["Billing", "Subject: your invoice for March", "09:41"],
  ["Design review", "Subject lines that get opened", "09:12"],
  ["Calendar", "Subject: planning moved to Thursday", "08:30"],
  ["Build server", "Subject: the nightly build passed", "Mon"],
  ["Library", "Subject guides for the new term", "Mon"],
  ["Travel desk", "Subject: your train tickets", "Sun"],
  ["Newsletter", "Subject to change: next week's menu", "Sat"],
  ["Support", "Subject: we have replied to your question", "Fri"],
];

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [theme, themes, compose] = [byId("theme"), byId("themes"), byId("compose")];
const form = /** @type {HTMLFormElement} */ (byId("draft"));

/** @param {string} text */
function announce(text) {
  byId("status").textContent = text;
}

for (const message of MESSAGES) {
  const row = /** @type {HTMLTableSectionElement} */ (byId("inbox")).insertRow();
  for (const text of message) row.insertCell().textContent = text;
  row.addEventListener("click", () => announce(`Opened the message from ${message[0]}`));
}

/** @param {boolean} open */
function showThemes(open) {
  themes.hidden = !open;
  theme.ariaExpanded = String(open);
}

theme.addEventListener("click", () => showThemes(Boolean(themes.hidden)));
for (const option of themes.querySelectorAll("li")) {
  option.addEventListener("click", () => {
    for (const other of themes.children) other.ariaSelected = String(other === option);
    document.body.style.setProperty("--accent", option.style.getPropertyValue("--swatch"));
    showThemes(false);
  });
}

byId("write").addEventListener("click", () => {
  compose.hidden = false;
  byId("to").focus();
});
form.addEventListener("reset", () => (compose.hidden = true));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  announce(`Sent: ${new FormData(form).get("subject") || "(no subject)"}`);
  form.reset();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && showThemes(false));
