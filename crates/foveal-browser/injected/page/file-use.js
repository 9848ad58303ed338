// Notes what the page does with the files that an action gives it, which tells whether it has kept them.

import { addEventListener, apply, intercept, onMessage } from "./intercept.js";

/** The files that the page has taken from a field or a drop. @type {WeakRef<File>[]} */
let takenFiles = [];
let hasUsedAFile = false;
/** Whether a field was given a kind of file that its `accept` leaves out. */
let isOfAnotherKind = false;

/** The functions that read a file or pass it on. @type {[owner: unknown, methods: string][]} */
const FILE_USERS = [
  [Blob.prototype, "text arrayBuffer bytes stream slice"],
  [FileReader.prototype, "readAsText readAsArrayBuffer readAsDataURL readAsBinaryString"],
  [FormData.prototype, "append set"],
  [XMLHttpRequest.prototype, "send"],
  [DataTransferItemList.prototype, "add"],
  [DataTransferItem.prototype, "webkitGetAsEntry getAsFileSystemHandle"],
  [URL, "createObjectURL"],
  [window, "fetch createImageBitmap"],
];

/** @param {unknown} value */
const isAFile = (value) => value instanceof File || value instanceof DataTransferItem;

/**
 * @param {HTMLInputElement} field
 * @param {File} file
 */
function accepts(field, file) {
  const kinds = field.accept.toLowerCase().match(/[^\s,]+/g) ?? [];
  const fits = (/** @type {string} */ kind) =>
    kind.startsWith(".")
      ? file.name.toLowerCase().endsWith(kind)
      : file.type.startsWith(kind.replace(/(\*\/)?\*$/, ""));
  return !kinds.length || kinds.some(fits);
}

for (const [owner, methods] of FILE_USERS) {
  for (const method of methods.split(" ")) {
    intercept(owner, method, (native, self, args) => {
      hasUsedAFile ||= isAFile(self) || isAFile(args[0]) || isAFile(args[1]) || isAFile(args[1]?.body);
      return apply(native, self, args);
    });
  }
}

for (const [prototype, name] of /** @type {const} */ ([
  [HTMLInputElement.prototype, "files"],
  [DataTransfer.prototype, "files"],
])) {
  const property = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
  intercept(property, "get", (native, self, args) => {
    const files = apply(native, self, args);
    if (!files?.length || takenFiles.length) return files;
    takenFiles = Array.from(files, (file) => new WeakRef(file));
    isOfAnotherKind = self instanceof HTMLInputElement && [...files].some((file) => !accepts(self, file));
    return files;
  });
  Object.defineProperty(prototype, name, property);
}

intercept(DataTransferItem.prototype, "getAsFile", (native, self, args) => {
  const file = apply(native, self, args);
  if (file) takenFiles.push(new WeakRef(file));
  return file;
});

// A form gathers its files in this way, whether the browser or a script sends it.
apply(addEventListener, window, ["formdata", () => (hasUsedAFile = true), true]);

onMessage("forgetFiles", () => void ([takenFiles, hasUsedAFile, isOfAnotherKind] = [[], false, false]));
onMessage("isOfAnotherKind", () => isOfAnotherKind);
onMessage("hasUsedAFile", () => hasUsedAFile);
onMessage("hasTakenAFile", () => takenFiles.length > 0);
onMessage("holdsAFile", () => takenFiles.some((file) => file.deref()));
