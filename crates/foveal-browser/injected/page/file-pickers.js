// Stands in for the file system pickers during an action, since the protocol can only cancel them.
//
// A picker that opens becomes a file field's chooser, which `upload` answers. Whatever the page writes becomes a
// download, so no file of the user's is ever changed.

import { apply, intercept } from "./intercept.js";
import { acting } from "./tasks.js";

/** How long a written file stays available to its download. */
const DOWNLOAD_LIFE_MS = 60_000;

/** @param {File} file */
function downloadFile(file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFE_MS);
}

/**
 * Returns a stream that acts as `FileSystemWritableFileStream` does.
 * @param {Blob} content What the file holds at first.
 * @param {(content: Blob) => void} save
 */
function writableFile(content, save) {
  let position = 0;
  const resized = (/** @type {number} */ size) =>
    new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
  /** @param {any} chunk */
  function write(chunk) {
    const isCommand = !(chunk instanceof Blob) && typeof chunk?.type === "string";
    const { type, data, size, position: at = position } = isCommand ? chunk : { type: "write", data: chunk };
    if (type === "truncate") {
      [content, position] = [resized(size), Math.min(position, size)];
    } else {
      const part = new Blob(type === "seek" ? [] : [data]);
      position = at + part.size;
      if (part.size) content = new Blob([resized(at), part, content.slice(position)]);
    }
  }
  const stream = new WritableStream({ write, close: () => save(content) });
  /** @param {unknown} chunk */
  const send = (chunk) => {
    const writer = stream.getWriter();
    const written = writer.write(chunk);
    writer.releaseLock();
    return written;
  };
  return Object.assign(stream, {
    write: send,
    seek: (/** @type {number} */ to) => send({ type: "seek", position: to }),
    truncate: (/** @type {number} */ size) => send({ type: "truncate", size }),
  });
}

/**
 * Returns an object that passes for a handle. Its methods are inherited, so that the page can store it.
 * @param {"file" | "directory"} kind
 * @param {string} name
 * @param {object} methods
 */
function handleWith(kind, name, methods) {
  const granted = async () => "granted";
  const native = kind === "file" ? FileSystemFileHandle : FileSystemDirectoryHandle;
  const isSameEntry = async (/** @type {unknown} */ other) => other === handle;
  const own = { ...methods, queryPermission: granted, requestPermission: granted, isSameEntry };
  /** @type {any} */
  const handle = Object.create(Object.setPrototypeOf(own, native.prototype), {
    kind: { value: kind, enumerable: true },
    name: { value: name, enumerable: true },
  });
  return handle;
}

/** @param {File} file */
function fileHandle(file) {
  const save = (/** @type {Blob} */ content) => downloadFile((file = new File([content], file.name)));
  return handleWith("file", file.name, {
    getFile: async () => file,
    createWritable: async ({ keepExistingData = false } = {}) =>
      writableFile(keepExistingData ? file : new Blob(), save),
  });
}

/**
 * @param {File[]} files All the files under the folder.
 * @param {number} depth Which part of their paths is the folder's name.
 */
function folderHandle(files, depth) {
  const pathOf = (/** @type {File} */ file) => file.webkitRelativePath.split("/");
  /** @type {Map<string, any>} */
  const children = new Map();
  for (const [name, inside] of Map.groupBy(files, (file) => pathOf(file)[depth + 1]))
    children.set(name, pathOf(inside[0]).length > depth + 2 ? folderHandle(inside, depth + 1) : fileHandle(inside[0]));
  /** @type {(kind: string) => (name: string, options?: { create?: boolean }) => Promise<unknown>} */
  const getter = (kind) => async (name, options) => {
    if (kind === "file" && options?.create && !children.has(name)) children.set(name, fileHandle(new File([], name)));
    if (children.get(name)?.kind !== kind) throw new DOMException(`There is no ${kind} ${name}.`, "NotFoundError");
    return children.get(name);
  };
  const lister = (/** @type {"keys" | "values" | "entries"} */ method) =>
    async function* () {
      yield* children[method]();
    };
  return handleWith("directory", pathOf(files[0])[depth], {
    getFileHandle: getter("file"),
    getDirectoryHandle: getter("directory"),
    keys: lister("keys"),
    values: lister("values"),
    entries: lister("entries"),
    [Symbol.asyncIterator]: lister("entries"),
  });
}

/** The field whose chooser is open. Nothing else holds it. @type {HTMLInputElement | undefined} */
let pickerField;

/**
 * @param {{ multiple?: boolean, webkitdirectory?: boolean }} properties
 * @returns {Promise<File[]>}
 */
function chooseFiles(properties) {
  return new Promise((resolve, reject) => {
    const field = (pickerField = Object.assign(document.createElement("input"), { type: "file" }, properties));
    field.onchange = () => resolve([...(field.files ?? [])]);
    field.oncancel = () => reject(new DOMException("The user aborted a request.", "AbortError"));
    pickerField.click();
  });
}

/** @type {Record<string, (options: any) => Promise<unknown>>} */
const PICKERS = {
  showOpenFilePicker: async ({ multiple = false }) => (await chooseFiles({ multiple })).map(fileHandle),
  showDirectoryPicker: async () => folderHandle(await chooseFiles({ webkitdirectory: true }), 0),
  async showSaveFilePicker({ suggestedName, types }) {
    const extension = Object.values(types?.[0]?.accept ?? {}).flat()[0] ?? "";
    const name = suggestedName || "download";
    return fileHandle(new File([], name.includes(".") ? name : name + extension));
  },
};

for (const [name, pick] of Object.entries(PICKERS)) {
  // Between actions a person gets the real picker, and without a click the browser refuses.
  intercept(window, name, (native, self, args) =>
    acting && navigator.userActivation.isActive ? pick(args[0] ?? {}) : apply(native, self, args),
  );
}
