// The key with which a page signs its requests. The server writes it into the start URL's page, and it works until
// that process ends. It is kept in localStorage, which unlike a cookie is not shared with other ports.

const STORAGE_NAME = "foveal-key";

/** It is read for each request, since another tab may have signed in to a new process. Empty if there is none. */
export function storedKey() {
  try {
    return localStorage.getItem(STORAGE_NAME) ?? "";
  } catch {
    // The browser blocks this site's storage.
    return "";
  }
}

/** Whether the server takes the stored key. It rejects if the server does not answer. */
export async function isSignedIn() {
  if (!storedKey()) return false;
  return (await fetch("/signed-in", { headers: { Authorization: `Bearer ${storedKey()}` } })).ok;
}

function keepGivenKey() {
  const meta = document.querySelector('meta[name="foveal-key"]');
  const key = meta?.getAttribute("content");
  meta?.remove();
  try {
    if (key) localStorage.setItem(STORAGE_NAME, key);
  } catch {
    // With its storage blocked, the visitor gets the locked page.
  }
}

function removeTokenFromAddress() {
  const url = new URL(location.href);
  if (!url.searchParams.has("token")) return;
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}

keepGivenKey();
removeTokenFromAddress();
