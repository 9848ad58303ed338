// A stream of the server's events. It comes over a WebSocket, which uses up none of the browser's six connections.

import { storedKey } from "./key.js";

/**
 * Returns a function that closes the stream.
 * @param {string} path
 * @param {Record<string, (data: any) => void>} handlers By the name of their event.
 * @param {() => void} onEnd It is called if the stream could not be opened, or has ended by itself.
 */
export function listenTo(path, handlers, onEnd) {
  // A WebSocket cannot send a header, so the key is in its query.
  const socket = new WebSocket(`ws://${location.host}${path}?token=${encodeURIComponent(storedKey())}`);
  socket.onmessage = ({ data: text }) => {
    const [, name, data] = /(?:^|\n)event: ([^\n]*)\ndata: ([^\n]*)/.exec(text) ?? [];
    if (Object.hasOwn(handlers, name)) handlers[name](JSON.parse(data));
  };
  socket.onclose = onEnd;
  return () => {
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
