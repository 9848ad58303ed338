// Requests to foveal's server.

/**
 * Rejects with the server's own message and hint.
 * @param {string} path
 * @param {{ method?: string, body?: unknown, signal?: AbortSignal }} [options]
 * @returns {Promise<any>}
 */
export async function request(path, { body, method = body === undefined ? "GET" : "POST", signal } = {}) {
  const response = await fetch(path, { method, signal, body: JSON.stringify(body) }).catch(() => {
    throw new Error("foveal's server cannot be reached");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(`${answer.error.message}; ${answer.error.hint}`);
  return answer;
}

/** @param {string} slug */
export function pathOf(slug) {
  return `/api/applets/${encodeURIComponent(slug)}`;
}
