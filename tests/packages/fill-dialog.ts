// Fills in the demo's dialog. It also passes a strict type check, which must find the mistakes.

import assert from "node:assert";

import * as foveal from "foveal";

await using page = await foveal.open("foveal-demo/mail.html");
await page.click("Compose");
await page.type("To", "ada@example.com");
await page.type({ target: "Subject", text: "Lunch on Friday" });
await page.click("Send", { exact: true });
const rows: string[][] = (await page.table()).rows;
assert.equal(rows[0][0], "Billing");
console.log((await page.find("Sent:")).elements[0].t);

export async function mistakes() {
  // @ts-expect-error There is no such key.
  await page.click("Send", { dubble: true });
  // @ts-expect-error The text is missing.
  await page.type("Subject");
}
