// The official TypeScript client opens the demo's page through the server that the arguments start.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, ...words] = process.argv.slice(2);
const client = new Client({ name: "serve", version: "1" });
const args = [...words, "mcp", "--allow", "file"];
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { content } = await client.callTool({ name: "open", arguments: { url: "foveal-demo/mail.html" } });
console.log(content[0].text);
await client.close();
