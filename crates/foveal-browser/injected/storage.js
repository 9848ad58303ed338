// An origin's local and session storage, for saved logins and for `storage`.

/** @typedef {{ name: string, value: string }} StoredItem */

/** @param {Storage} store */
const itemsOf = (store) => Object.keys(store).map((name) => ({ name, value: store.getItem(name) }));

/** @param {StoredItem[] | null} [toStore] */
export function storage(toStore) {
  // A blank page or an error page has no storage, and accessing it throws.
  if (!location.protocol.startsWith("http") || origin === "null") return { origin: "" };
  for (const { name, value } of toStore ?? []) localStorage.setItem(name, value);
  return { origin, localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage) };
}

/**
 * @param {string} wanted
 * @param {StoredItem[]} items
 */
export function fillSessionStorage(wanted, items) {
  if (origin === wanted) for (const { name, value } of items) sessionStorage.setItem(name, value);
}

/**
 * Makes the changes, and returns what is stored then. New items go to the first of the kinds.
 * @param {("local" | "session")[]} kinds
 * @param {{ clear?: boolean, remove?: string[], set?: [string, string][] }} changes
 */
export function editStorage(kinds, { clear, remove = [], set = [] }) {
  let [stores, refusal] = [/** @type {Storage[]} */ ([]), /** @type {string | undefined} */ (undefined)];
  try {
    stores = kinds.map((kind) => (kind === "local" ? localStorage : sessionStorage));
    if (clear) for (const store of stores) store.clear();
    for (const store of stores) for (const name of remove) store.removeItem(name);
    for (const [name, value] of set) stores[0].setItem(name, value);
  } catch (error) {
    if (!stores.length) return null;
    refusal = String(error);
  }
  const items = stores.flatMap((store, at) => itemsOf(store).map((item) => ({ kind: kinds[at], ...item })));
  return { origin, items: items.sort((a, b) => a.kind.localeCompare(b.kind) || a.name.localeCompare(b.name)), refusal };
}
