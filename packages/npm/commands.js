// Generated from `foveal schema` by scripts/generate-libraries. Do not edit it.

/**
 * Each method's command, the names of its arguments, and the lists that its reply may leave out.
 * @type {Record<string, { command: string, names: string[], lists: string[] }>}
 */
const COMMANDS = {
  open: {
    command: "open",
    names: ["url"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  launch: {
    command: "launch",
    names: ["program"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  close: {
    command: "close",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  list: { command: "list", names: [], lists: ["tabs", "apps", "monitors"] },
  focus: {
    command: "focus",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  window: {
    command: "window",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  tab: {
    command: "tab",
    names: ["id"],
    lists: [
      "options",
      "tabs_opened",
      "tabs_closed",
      "downloads",
      "console_errors",
      "failed_requests",
      "flashed",
      "tabs",
    ],
  },
  back: {
    command: "back",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  forward: {
    command: "forward",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  reload: {
    command: "reload",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  read: { command: "read", names: [], lists: [] },
  find: { command: "find", names: ["text"], lists: [] },
  observe: { command: "observe", names: [], lists: ["events"] },
  click: {
    command: "click",
    names: ["text"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  hover: {
    command: "hover",
    names: ["text"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  drag: {
    command: "drag",
    names: ["from_text", "to_text"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  type: {
    command: "type",
    names: ["target", "text"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  selectText: {
    command: "select-text",
    names: ["text", "target"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  setValue: {
    command: "set-value",
    names: ["text", "value"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  action: {
    command: "action",
    names: ["text", "action"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  select: {
    command: "select",
    names: ["target", "option"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  menu: {
    command: "menu",
    names: ["path"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  clipboard: { command: "clipboard", names: [], lists: [] },
  press: {
    command: "press",
    names: ["keys"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  scroll: {
    command: "scroll",
    names: ["direction", "text"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  wait: { command: "wait", names: ["text"], lists: ["regions"] },
  assert: { command: "assert", names: ["text"], lists: ["regions"] },
  eval: {
    command: "eval",
    names: ["js"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  screenshot: { command: "screenshot", names: [], lists: [] },
  look: { command: "look", names: [], lists: [] },
  crop: { command: "crop", names: ["region"], lists: [] },
  pixel: { command: "pixel", names: ["point"], lists: [] },
  diff: { command: "diff", names: ["a", "b"], lists: ["regions"] },
  readImage: { command: "read-image", names: ["path"], lists: [] },
  console: { command: "console", names: [], lists: [] },
  upload: {
    command: "upload",
    names: ["files", "target"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  download: {
    command: "download",
    names: ["text"],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  markdown: { command: "markdown", names: [], lists: [] },
  table: { command: "table", names: ["text"], lists: ["rows"] },
  inspect: { command: "inspect", names: ["text"], lists: [] },
  network: { command: "network", names: ["id"], lists: ["requests", "messages"] },
  route: { command: "route", names: ["url"], lists: [] },
  emulate: {
    command: "emulate",
    names: [],
    lists: ["options", "tabs_opened", "tabs_closed", "downloads", "console_errors", "failed_requests", "flashed"],
  },
  cookies: { command: "cookies", names: [], lists: [] },
  storage: { command: "storage", names: [], lists: [] },
  record: { command: "record", names: ["action"], lists: [] },
  ask: { command: "ask", names: ["message"], lists: [] },
  pdf: { command: "pdf", names: [], lists: [] },
  saveState: { command: "save-state", names: ["file"], lists: [] },
  loadState: { command: "load-state", names: ["file"], lists: [] },
  do: { command: "do", names: ["steps"], lists: ["console", "steps", "files"] },
};

module.exports = { COMMANDS };
