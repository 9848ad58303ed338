// A page is served to anyone, since it holds no data. This sends a visitor with no valid key on to the locked page.

import { isSignedIn } from "./key.js";

async function requireSignIn() {
  // A server that does not answer is for the page to report.
  if (await isSignedIn().catch(() => true)) return;
  // The server answers any URL that has a wrong token with the locked page.
  const url = new URL(location.href);
  url.searchParams.set("token", "");
  location.replace(url);
}

// A frame may load before the page around it has stored the key.
if (parent === window) requireSignIn();
