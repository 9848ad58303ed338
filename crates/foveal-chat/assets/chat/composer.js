// Where a message is written: its text, an image that is pasted, dropped or picked, and Send and Stop.

import { byId } from "../dom.js";
import { messageOf } from "../requests.js";

const LARGEST_IMAGE = 10 << 20;
const KINDS = "a PNG, JPEG, GIF or WebP image";
const KEPT_TEXT = "foveal-chat-unsent";

const [form, field] = [byId("composer", HTMLFormElement), byId("prompt", HTMLTextAreaElement)];
const [picker, preview] = [byId("file", HTMLInputElement), byId("attached", HTMLImageElement)];
const [stopButton, refusal] = [byId("stop"), byId("refusal")];
/** @type {File | null} */
let image = null;
/** Messages leave in the order in which they were sent, whatever their size. */
let sending = Promise.resolve();

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function dataUrlOf(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error("The image could not be read. Add it again."));
    reader.readAsDataURL(blob);
  });
}

/** @param {string} text */
export function showError(text) {
  refusal.textContent = text;
  refusal.hidden = !text;
}

/** @param {string} text */
export function write(text) {
  field.value = text;
  noteText();
  field.focus();
}

export const focus = () => field.focus();

/** @param {boolean} isBusy */
export function setBusy(isBusy) {
  if (!isBusy && document.activeElement === stopButton) field.focus();
  stopButton.hidden = !isBusy;
}

function noteText() {
  field.style.height = "";
  if (field.value) field.style.height = `${field.scrollHeight + 2}px`;
  try {
    sessionStorage.setItem(KEPT_TEXT, field.value);
  } catch {
    // Too long to keep across a reload, but it can still be sent.
  }
}

/** @param {File | null} file */
function attach(file) {
  URL.revokeObjectURL(preview.src);
  image = file;
  if (file) preview.src = URL.createObjectURL(file);
  else preview.removeAttribute("src");
  byId("attached-name").textContent = file?.name ?? "";
  byId("attachment").hidden = !file;
}

/** @param {File[]} files */
function take(files) {
  const file = files.find((it) => it.type.startsWith("image/")) ?? files[0];
  if (!file) return;
  if (file.size > LARGEST_IMAGE) return showError(`${file.name} is over 10 MB. Shrink it, or save it as a JPEG.`);
  showError(files.length > 1 ? "A message takes one image, so only the first was added." : "");
  attach(file);
  field.focus();
}

/** @param {(files: File[]) => void} dropped */
function takeDrops(dropped) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    form.classList.add("target");
  });
  document.addEventListener("dragleave", () => form.classList.remove("target"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("target");
    if (!hasFiles(event)) return;
    event.preventDefault();
    dropped([...(event.dataTransfer?.files ?? [])]);
  });
}

/**
 * @param {object} actions
 * @param {(prompt: string, imageData?: string) => Promise<void>} actions.send
 * @param {() => void} actions.stop
 * @param {() => void} actions.reveal Brings the chat into view in a narrow window.
 */
export function start({ send, stop, reveal }) {
  write(sessionStorage.getItem(KEPT_TEXT) ?? "");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [text, file] = [field.value, image];
    if (!text.trim() && !file) return field.focus();
    showError("");
    attach(null);
    write("");
    sending = sending
      .then(async () => send(text.trim(), file ? await dataUrlOf(file) : undefined))
      .catch((error) => {
        showError(messageOf(error));
        write([text, field.value].filter(Boolean).join("\n"));
        attach(image ?? file);
      });
  });
  field.addEventListener("input", noteText);
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !stopButton.hidden) stop();
  });
  document.addEventListener("paste", (event) => {
    const files = [...(event.clipboardData?.files ?? [])];
    // Office programs put a picture of the text beside the text.
    if (files.length === 0 || event.clipboardData?.types.includes("text/rtf")) return;
    event.preventDefault();
    reveal();
    take(files);
  });
  takeDrops((files) => {
    reveal();
    take(files);
  });
  preview.addEventListener("error", () => {
    showError(`${image?.name} is not ${KINDS}.`);
    attach(null);
  });
  picker.addEventListener("change", () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  });
  byId("attach").onclick = () => picker.click();
  byId("detach").onclick = () => {
    attach(null);
    showError("");
    field.focus();
  };
  stopButton.onclick = stop;
}
