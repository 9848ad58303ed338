// A reverse proxy that adds TLS and a login to a grid. It prints its port, and forwards requests to the hub.
// Usage: node front.js HUB_PORT USER:PASSWORD, in a folder with `key` and `cert`.

import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { createServer } from "node:tls";

const [hubPort, login] = process.argv.slice(2);
const proof = `Basic ${Buffer.from(login).toString("base64")}`;

const server = createServer({ key: readFileSync("key"), cert: readFileSync("cert") }, (client) => {
  client.on("error", () => client.destroy());
  client.once("data", (head) => {
    if (!head.includes(proof)) {
      client.end("HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n");
      return;
    }
    const hub = connect(Number(hubPort), "127.0.0.1").on("error", () => client.destroy());
    hub.write(head);
    client.pipe(hub).pipe(client);
  });
});

server.listen(0, "127.0.0.1", () => {
  console.log(/** @type {import("node:net").AddressInfo} */ (server.address()).port);
});
