#!/usr/bin/env node
// Runs the binary with this process's arguments, pipes and signals.

const { INSTALL_HINT, findBinary } = require("./binary.js");

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const isWindows = process.platform === "win32";
// npx runs this through a shell, which a signal ends without passing it on.
const isUnderNpx = process.env.npm_command === "exec" && /^"?foveal\b/.test(process.env.npm_lifecycle_script ?? "");
const PARENT_CHECK_MS = 100;

/** @param {unknown} error */
function fail(error) {
  console.error(`error: unavailable: ${error instanceof Error ? error.message : error}\nhint: ${INSTALL_HINT}`);
  process.exit(1);
}

/**
 * @param {string} binary
 * @param {string[]} words
 */
function runAsAChild(binary, words) {
  // On Windows the child gets Ctrl-C from its console, and any signal from here would kill it.
  for (const signal of SIGNALS) process.on(signal, () => isWindows || child.kill(signal));
  const child = require("node:child_process").spawn(binary, words, { stdio: "inherit" });
  const parent = process.ppid;
  if (isUnderNpx) setInterval(() => process.ppid === parent || child.kill(), PARENT_CHECK_MS).unref();
  child.on("error", fail).on("exit", (status, signal) => {
    process.exitCode = status ?? 1;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

try {
  const [binary, words] = [findBinary(), process.argv.slice(2)];
  // A newer Node can become the binary, so that even SIGKILL reaches it. It would abort on a file that it cannot run.
  if (process.execve && !isWindows && !isUnderNpx) {
    const { accessSync, constants } = require("node:fs");
    accessSync(binary, constants.X_OK);
    process.execve(binary, [binary, ...words], process.env);
  }
  runAsAChild(binary, words);
} catch (error) {
  fail(error);
}
