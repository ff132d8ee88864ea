// A topic's ledgers on a timeline, and offloading them.

import { call, get, orElse } from "../data/api.js";
import { bytes, count, sentence, time } from "../data/format.js";
import { topicPath } from "../data/names.js";
import { action } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, Problem, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { cell, numberCell, row, table } from "../ui/table.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Topic } from "../data/names.js" */

/**
 * @typedef {object} Run one ledger, or in a long topic some neighbours
 * @property {number} firstLedgerId
 * @property {number} lastLedgerId
 * @property {number} messages
 * @property {number} bytes
 * @property {number} firstTimeMs
 * @property {number} lastTimeMs
 * @property {"HOT" | "BOTH" | "COLD"} tier
 * @property {boolean} open
 * @typedef {{ status: string, lastError: string, bytesDone: number, bytesToDo: number }} Offload
 */

const TIERS = { HOT: "on disk", BOTH: "on disk and in the bucket", COLD: "in the bucket" };

/** As text, since a JavaScript number cannot hold it. */
const LATEST = { ledgerId: "9223372036854775807", entryId: "9223372036854775807" };

/** @param {{ topic: Topic, picker: ComponentChildren }} props */
export function Ledgers({ topic, picker }) {
  const state = useResource(
    async () => {
      const path = topicPath(topic);
      // In this order, so that ledgers are never older than an offload that is shown as done.
      const offload = await orElse(/** @type {Promise<Offload>} */ (get(`${path}/offload`)), null);
      return { offload, runs: /** @type {Run[]} */ (await get(`${path}/ledgers`)) };
    },
    [topic],
    1000,
  );
  const { runs = [], offload } = state.data ?? {};
  const offloading = action({
    label: "Offload now",
    title: `Offload ${topic.name}`,
    confirm: "Offload",
    form: html`<p>
      This seals the open ledger and copies all hot data to the bucket. Clients go on as before. The hot copies are
      deleted once the deletion lag has passed.
    </p>`,
    run: () => call("PUT", `${topicPath(topic)}/offload`, LATEST).then(() => "The offload has started."),
    done: state.reload,
  });
  const actions = [picker, offload && runs.length > 0 && offloading];
  return html`
    <${Card} title="Timeline" actions=${actions}>
      ${whenLoaded(state, () =>
        runs.length === 0
          ? html`<${Empty} title="Nothing is stored">
              A topic keeps messages for its subscriptions, and for as long as its retention policy says.
            <//>`
          : [timeline(runs), offload && progress(offload)],
      )}
    <//>
    ${runs.length > 0 && html`<${Card} title="Ledgers">${list(runs)}<//>`}
  `;
}

/** @param {Run} run */
const idsOf = ({ firstLedgerId: first, lastLedgerId: last }) => (first === last ? `${first}` : `${first} to ${last}`);

/** @param {Run[]} runs */
function timeline(runs) {
  const startMs = runs[0].firstTimeMs;
  const spanMs = Math.max(1, runs[runs.length - 1].lastTimeMs - startMs);
  const largest = Math.max(...runs.map((run) => run.bytes));
  const percent = (/** @type {number} */ share) => `${100 * share}%`;
  /** @param {Run} run */
  const bar = (run) => html`
    <div
      class=${run.tier.toLowerCase()}
      title=${`Ledger ${idsOf(run)}: ${bytes(run.bytes)} ${TIERS[run.tier]}, from ${time(run.firstTimeMs)}`}
      style=${{
        left: percent((run.firstTimeMs - startMs) / spanMs),
        width: percent((run.lastTimeMs - run.firstTimeMs) / spanMs),
        height: percent(0.2 + (0.8 * run.bytes) / largest),
      }}
    ></div>
  `;
  return html`
    <div class="timeline" role="img" aria-label="The ledgers by time and size. The table below lists them.">
      ${runs.map(bar)}
    </div>
    <div class="ticks">${[0, 0.5, 1].map((share) => html`<span>${time(startMs + share * spanMs)}</span>`)}</div>
    <div class="legend">
      ${Object.entries(TIERS).map(([tier, where]) => {
        const total = runs.reduce((sum, run) => sum + (run.tier === tier ? run.bytes : 0), 0);
        const name = tier.toLowerCase();
        return html`<span><i class=${name}></i>${sentence(name)}, ${where} <b>${bytes(total)}</b></span>`;
      })}
    </div>
  `;
}

/** @param {Offload} offload */
function progress({ status, lastError, bytesDone, bytesToDo }) {
  if (status === "ERROR") {
    return html`<${Problem} error=${new Error(`The last offload failed: ${lastError}`)} />`;
  }
  const running = status === "RUNNING";
  return (
    status !== "NOT_RUN" &&
    html`<label class="progress">
      ${running ? `Offloading: ${bytes(bytesDone)} of ${bytes(bytesToDo)}` : "The last offload has finished."}
      <progress value=${running ? bytesDone / Math.max(1, bytesToDo) : 1}></progress>
    </label>`
  );
}

/** @param {Run[]} runs */
const list = (runs) =>
  table({
    columns: ["Ledger", "Kept", "First message", "Last message", "#Messages", "#Size"],
    items: runs.toReversed(),
    row: (run) =>
      row(
        run.firstLedgerId,
        cell([idsOf(run), run.open && tag("open")]),
        cell(tag(sentence(run.tier.toLowerCase()), run.tier.toLowerCase())),
        cell(time(run.firstTimeMs)),
        cell(time(run.lastTimeMs)),
        numberCell(count(run.messages)),
        numberCell(bytes(run.bytes)),
      ),
  });
