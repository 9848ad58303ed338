// The locked page. A browser sends no key when it opens a URL in a tab, so a visitor who is signed in comes here too,
// such as for a picture. This then fetches what the URL names, and shows it.

import { fill, make } from "./dom.js";
import { isSignedIn } from "./key.js";
import { messageOf, request } from "./requests.js";

/** @param {Response} response */
async function show(response) {
  const type = response.headers.get("Content-Type") ?? "";
  // A page is public once the wrong token is out of its URL.
  if (type.startsWith("text/html")) return location.reload();
  if (type.startsWith("image/")) {
    const src = URL.createObjectURL(await response.blob());
    return fill(document.body, Object.assign(make("img"), { src, alt: "The picture" }));
  }
  const text = make("pre");
  fill(document.body, text);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece; (piece = (await reader?.read())?.value);) text.append(piece);
}

if (await isSignedIn()) {
  document.title = `${location.pathname} · foveal`;
  fill(document.body);
  await request(location.href)
    .then(show)
    .catch((error) => document.body.append(make("pre", "", messageOf(error))));
}
