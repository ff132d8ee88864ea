import { useEffect, useRef, useState } from "preact/hooks";
import { count, plural } from "../data/format.js";
import { runQuery } from "../data/query.js";
import { html } from "../ui/html.js";
import { Card, Empty, Heading, Problem } from "../ui/parts.js";
import { row, table } from "../ui/table.js";

/** @import { Editor } from "codemirror" */
/** @import { Result } from "../data/query.js" */

/** @typedef {{ running?: AbortController, result?: Result, seconds?: number, error?: Error }} Run */

const STORED_QUERY = "vela.query";
const CELL_CHARACTERS = 2000;

/** @param {{ table?: string }} props a topic to start with */
export function SqlPage({ table: topic }) {
  const holder = useRef(/** @type {HTMLElement | null} */ (null));
  const editor = useRef(/** @type {Editor | null} */ (null));
  const running = useRef(/** @type {AbortController | null} */ (null));
  const [run, setRun] = useState(/** @type {Run} */ ({}));

  const start = async () => {
    running.current?.abort();
    const own = (running.current = new AbortController());
    const startMs = performance.now();
    setRun({ running: own });
    /** @type {Run} */
    const outcome = await runQuery(
      editor.current?.getSelection() || (editor.current?.getValue() ?? ""),
      own.signal,
    ).then(
      (result) => ({ result, seconds: (performance.now() - startMs) / 1000 }),
      (error) => ({ error: own.signal.aborted ? new Error("The query was cancelled.") : error }),
    );
    setRun((now) => (now.running === own ? outcome : now));
  };
  useEffect(() => {
    editor.current = openEditor(/** @type {HTMLElement} */ (holder.current), firstQuery(topic), start);
    return () => running.current?.abort();
  }, []);

  return html`
    <${Heading} title="SQL" />
    <${Card}>
      <div class="editor" ref=${holder}></div>
      <div class="toolbar">
        <span class="aside">Each topic is a table, hot or offloaded. The dialect is DuckDB's. Ctrl+Enter runs it.</span>
        <div class="actions">
          ${run.running && html`<button class="quiet" onClick=${() => run.running?.abort()}>Cancel</button>`}
          <button aria-busy=${Boolean(run.running)} onClick=${start}>Run</button>
        </div>
      </div>
    <//>
    ${run.error && html`<div class="verbatim"><${Problem} error=${run.error} /></div>`}
    ${run.result && results(run.result, run.seconds ?? 0)}
  `;
}

/** @param {string} [topic] */
const firstQuery = (topic) =>
  topic
    ? `SELECT *\nFROM "${topic.replaceAll('"', '""')}"\nORDER BY __publish_time__ DESC\nLIMIT 100`
    : (sessionStorage.getItem(STORED_QUERY) ?? "SHOW TABLES");

/**
 * @param {HTMLElement} holder
 * @param {string} value
 * @param {() => void} run
 * @returns {Editor}
 */
function openEditor(holder, value, run) {
  const editor = window.CodeMirror(holder, {
    value,
    mode: "text/x-pgsql",
    theme: "vela",
    lineNumbers: true,
    lineWrapping: true,
    screenReaderLabel: "Query",
    // Tab moves on, so that the editor is no trap for the keyboard.
    extraKeys: { "Ctrl-Enter": run, "Cmd-Enter": run, Tab: false, "Shift-Tab": false },
  });
  editor.on("change", () => sessionStorage.setItem(STORED_QUERY, editor.getValue()));
  return editor;
}

/**
 * @param {Result} result
 * @param {number} seconds
 */
function results({ columns, rows, cut, undecodable }, seconds) {
  const size = cut ? `The first ${count(rows.length)} rows. vela sql gives them all` : plural(rows.length, "row");
  return html`
    ${undecodable.map(
      (each) =>
        html`<${Problem}
          error=${new Error(
            `${plural(each.messages, "message")} of ${each.topic} could not be decoded. The first is ${each.firstMessageId}: ${each.firstReason}`,
          )}
        />`,
    )}
    <${Card}
      title="Result"
      actions=${html`<span class="aside" role="status">${size}, in ${seconds.toFixed(2)} s</span>`}
    >
      <div class="result">
        ${table({
          columns: columns.map(({ name, type }) => html`<span>${name}<small>${type}</small></span>`),
          items: rows,
          empty: html`<${Empty} title="No rows" />`,
          row: (values, index) => row(index, values.map(valueCell)),
        })}
      </div>
    <//>
  `;
}

/** @param {unknown} value */
function valueCell(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return html`<td class=${value === null ? "aside" : ""}>
    ${text.length > CELL_CHARACTERS ? `${text.slice(0, CELL_CHARACTERS)}…` : text}
  </td>`;
}
