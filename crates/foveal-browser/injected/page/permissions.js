// Reports the page's requests for a permission, which the browser refuses or leaves open without a word.

import { addEventListener, apply, intercept, report } from "./intercept.js";

const PASTE_REACTION_MS = 1000;

const { permissions } = navigator;

/**
 * Each function that asks, with the permission's name or a function that tells the names from the first argument.
 * @type {[owner: string, method: string, names: string | ((options: any) => string[])][]}
 */
const PERMISSION_REQUESTS = [
  ["Geolocation", "getCurrentPosition", "geolocation"],
  ["Geolocation", "watchPosition", "geolocation"],
  ["Notification", "requestPermission", "notifications"],
  ["PushManager", "subscribe", "notifications"],
  ["MediaDevices", "getUserMedia", (wanted) => [wanted?.video && "camera", wanted?.audio && "microphone"]],
  ["MediaDevices", "getDisplayMedia", "display-capture"],
  ["Clipboard", "read", "clipboard-read"],
  ["Clipboard", "readText", "clipboard-read"],
  ["Navigator", "requestMIDIAccess", "midi"],
  ["Bluetooth", "requestDevice", "bluetooth"],
  ["USB", "requestDevice", "usb"],
  ["HID", "requestDevice", "hid"],
  ["Serial", "requestPort", "serial"],
];

let lastOwnPaste = -Infinity;
apply(addEventListener, window, [
  "paste",
  (/** @type {Event} */ event) => event.isTrusted || (lastOwnPaste = event.timeStamp),
  true,
]);

/** @param {string} name */
async function reportUnlessGranted(name) {
  // An editor may answer foveal's paste by looking for more on the clipboard, and does without it.
  if (name === "clipboard-read" && performance.now() - lastOwnPaste < PASTE_REACTION_MS) return;
  // The permissions for devices cannot be queried.
  const status = await permissions.query({ name: /** @type {PermissionName} */ (name) }).catch(() => null);
  if (status?.state !== "granted") report(name);
}

for (const [type, method, names] of PERMISSION_REQUESTS) {
  const owner = /** @type {any} */ (window)[type];
  intercept(owner?.[method] ? owner : owner?.prototype, method, (native, self, args) => {
    (typeof names === "string" ? [names] : names(args[0])).filter(Boolean).forEach(reportUnlessGranted);
    return apply(native, self, args);
  });
}
