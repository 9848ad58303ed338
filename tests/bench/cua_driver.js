// cua-driver, over one MCP connection that stays open.
import { connect } from "./mcp.js";

const OFFLINE = { DO_NOT_TRACK: "1", CUA_DRIVER_RS_TELEMETRY_ENABLED: "0", CUA_DRIVER_RS_UPDATE_CHECK: "0" };

/** @typedef {{ text: string, data: any }} Answer The text that a model is shown, and the structured reply. */

/**
 * @param {string} binary
 * @param {Record<string, string>} desktop The desktop's environment.
 * @param {number} hangMs
 * @param {boolean} isTuned At its fastest, with no animated cursor and no screenshots; or else with its defaults.
 */
export async function connectPeer(binary, desktop, hangMs, isTuned) {
  const command = [binary, "mcp", "--direct", ...(isTuned ? ["--no-overlay"] : [])];
  const server = await connect(command, { env: { ...desktop, ...OFFLINE } }, hangMs);
  return {
    /** @type {(name: string, input: object) => Promise<Answer>} */
    async call(name, input) {
      const tuning = isTuned && name === "get_window_state" ? { include_screenshot: false } : {};
      const { content, structuredContent } = await server.call(name, { ...input, ...tuning });
      return { text: content.find((part) => part.type === "text").text, data: structuredContent };
    },
    close: server.close,
  };
}
