// An origin's local and session storage, for saved logins.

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
