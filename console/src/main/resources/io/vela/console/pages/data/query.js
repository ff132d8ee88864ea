// Runs SQL, and reads its result as it streams in.

import { ApiError, call } from "./api.js";
import { parseExactly } from "./format.js";

export const MAX_ROWS = 1000;
const MAX_CHARACTERS = 32 << 20;

/**
 * @typedef {{ topic: string, messages: number, firstMessageId: string, firstReason: string }} Undecodable
 * @typedef {object} Result
 * @property {{ name: string, type: string }[]} columns
 * @property {unknown[][]} rows
 * @property {boolean} cut whether it has more rows than these
 * @property {Undecodable[]} undecodable
 */

/**
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<Result>}
 */
export async function runQuery(query, signal) {
  /** @type {Result} */
  const result = { columns: [], rows: [], cut: false, undecodable: [] };
  let characters = 0;
  for await (const line of linesOf(await call("POST", "/admin/vela/sql", { query }, signal))) {
    if (line.startsWith("[")) {
      characters += line.length;
      if (result.rows.length === MAX_ROWS || characters > MAX_CHARACTERS) {
        return { ...result, cut: true };
      }
      result.rows.push(/** @type {unknown[]} */ (parseExactly(line)));
    } else if (line) {
      const { columns, error, status, undecodable = [] } = JSON.parse(line);
      if (error) {
        throw new ApiError(status, error);
      }
      if (!columns) {
        return { ...result, undecodable };
      }
      result.columns = columns;
    }
  }
  throw new ApiError(0, "The connection ended before the result did.");
}

/**
 * Leaving it early closes the connection, which ends the query.
 *
 * @param {Response} response
 * @returns {AsyncGenerator<string>}
 */
async function* linesOf(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
