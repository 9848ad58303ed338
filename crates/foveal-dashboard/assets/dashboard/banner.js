// The heading, the status line and the notices.

import { byId, fill, make, setText } from "../dom.js";
import { explained, sentence } from "../words.js";
import { preview } from "./preview.js";
import { changed, isLive, store, watch } from "./store.js";

/** It keeps a desktop agent's input away from this window, so it is always in the title. */
const TITLE = document.title;
const MOST_NOTICES_SHOWN = 2;

/** @type {Set<number | string>} */
const dismissed = new Set();
let drawnNotices = "";

/** @returns {[label: string, tone: string, message: string]} */
function statusLine() {
  const { status, run, link, kind } = store;
  if (link === "locked") return ["Not signed in", "bad", "Open the start URL that foveal printed in the terminal."];
  if (link === "down") return ["Disconnected", "bad", "foveal does not answer. This page keeps trying."];
  if (!status) return ["Connecting", "plain", ""];
  if (status.failure) return ["Error", "bad", explained(status.failure)];
  if (run && status.ended) {
    const { label, tone, meaning } = run.verdict;
    return [label, tone, run.answer || (run.error ? explained(run.error) : meaning)];
  }
  if (status.closed)
    return [
      "Ended",
      "plain",
      kind === "watch" ? "The session is no longer watched. You can close this tab." : "foveal has ended.",
    ];
  if (status.stopped) return ["Stopping", "plain", "Writing the record…"];
  if (status.question) return ["Your turn", "warn", `The agent asks: ${status.question.message}`];
  if (status.pending) return ["Needs approval", "warn", describe(status.pending)];
  if (status.paused) return ["Paused", "warn", whyPaused(status)];
  if (!run) return ["Starting", "busy", "Getting the model and the surface ready…"];
  if (kind === "watch") return ["Watching", "busy", "Each command of this session appears in the timeline."];
  const phase = store.briefs.get(store.latest)?.phase;
  const idle = kind === "proxy" ? "Waiting for a request." : "Looking at the surface…";
  const doing = phase === "asking" ? "The model is answering…" : phase === "acting" ? "Acting…" : idle;
  return [status.stepping ? "Stepping" : kind === "proxy" ? "Listening" : "Running", "busy", doing];
}

/** @param {import("./store.js").Pending} pending */
function describe({ told, target, beside, warning }) {
  if (warning) return `${told.name} ${told.given}. The model’s vendor warns: ${warning} Refusing ends the run.`;
  const [, top = 0, , height = 0] = target?.b ?? [];
  const [, viewTop = 0, , viewHeight = Infinity] = preview.clip ?? [];
  const isOutOfView = target && (top + height < viewTop || top > viewTop + viewHeight);
  const where = beside.length ? `, beside ${beside.map((text) => `“${text.slice(0, 60)}”`).join(", ")}` : "";
  return `${told.name} ${told.given}${where}${isOutOfView ? " (out of view)" : ""}`;
}

/** @param {import("./store.js").Status} status */
function whyPaused({ reason, held, held_action }) {
  if (store.kind === "proxy") {
    return held ? "A request is waiting, and its agent may time out." : "The next request is held until you resume.";
  }
  if (store.kind === "watch") {
    return held ? "A command is waiting for you to resume." : "The next command waits until you resume.";
  }
  if (!store.latest) return "Nothing has run yet. Drag a crop on the preview if you want one, then resume.";
  if (!held) return "No further action will start.";
  return sentence(reason ?? "") + (held_action ? " The rest of the reply runs when you resume." : "");
}

/** @param {string} word */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function drawNotices() {
  const notices = store.notices.filter(({ id }) => !dismissed.has(id)).slice(-MOST_NOTICES_SHOWN);
  if (drawnNotices === (drawnNotices = JSON.stringify(notices))) return;
  const rows = notices.map(({ id, text }) => {
    const dismiss = make("button", "button small", "Dismiss");
    dismiss.addEventListener("click", () => {
      dismissed.add(id);
      changed();
    });
    return make("div", "notice", make("p", "said", text), dismiss);
  });
  fill(byId("notices"), ...rows);
}

watch(() => {
  const [label, tone, message] = statusLine();
  const { run, status, folder, kind } = store;
  document.title = `${label} · ${TITLE}`;
  byId("banner").className = `banner ${tone}`;
  setText(byId("status"), label);
  setText(byId("message"), message);
  byId("decision").hidden = !(status?.pending && isLive());
  byId("view-again").hidden = !(folder && (status?.closed || store.link === "down"));
  setText(byId("command"), `foveal view ${quoted(folder ?? "")}`);

  const goal = run?.goal || (kind === "proxy" ? "Proxy" : "foveal");
  setText(byId("goal"), goal);
  byId("goal").title = goal;
  const mode = run && !run.upstream && !run.session && `${run.mode} mode`;
  const facts = [
    kind === "view" && (run?.session ? "Recorded session" : "Recorded run"),
    run?.persona?.name,
    run?.model,
    mode,
  ];
  setText(byId("facts"), facts.filter(Boolean).join(" · "));
  document.body.classList.toggle("of-a-session", kind === "watch" || Boolean(run?.session));
  drawNotices();
});
