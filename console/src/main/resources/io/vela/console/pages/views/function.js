import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, get, getText } from "../data/api.js";
import { count, sentence, time } from "../data/format.js";
import { deploymentPath, figuresOf } from "../data/functions.js";
import { action } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, Heading, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { link } from "../ui/route.js";
import { cell, numberCell, row, table } from "../ui/table.js";
import { stateTag } from "./functions.js";

/** @import { Deployment, Status } from "../data/functions.js" */

const CONTROLS = {
  start: "Each stopped instance starts where it left off.",
  stop: "Its instances end. Their input waits until it is started again.",
  restart: "Each instance gets a new process. What it had not finished is delivered again.",
};

/** @param {{ deployment: Deployment }} props */
export function FunctionPage({ deployment }) {
  const { tenant, namespace, kind, name } = deployment;
  const path = deploymentPath(deployment);
  const status = useResource(() => /** @type {Promise<Status>} */ (get(`${path}/status`)), [path], 2000);
  const controls = Object.entries(CONTROLS).map(([verb, effect]) =>
    action({
      label: sentence(verb),
      title: `${sentence(verb)} ${name}`,
      form: html`<p>${effect}</p>`,
      run: () => call("POST", `${path}/${verb}`).then(() => `Asked ${name} to ${verb}.`),
      done: status.reload,
    }),
  );
  const trail = [[`Functions in ${tenant}/${namespace}`, link("functions", tenant, namespace)]];
  return html`
    <${Heading} title=${name} trail=${trail} tags=${[tag(sentence(kind)), status.data && stateTag(status.data)]}>
      ${status.data && controls}
    <//>
    ${whenLoaded(
      status,
      (now) => html`
        <${Card} title="Instances">${instances(now)}<//>
        ${faults(now)}
        <${Log} path=${path} instances=${now.numInstances} />
        <${Configuration} path=${path} />
      `,
    )}
  `;
}

/** @param {Status} status */
const instances = (status) =>
  table({
    columns: ["Instance", "State", "Worker", "#Received", "#Done", "#Failed", "#Restarts"],
    items: status.instances,
    row: ({ instanceId, status: each }) => {
      const { received, done, failed } = figuresOf(each);
      return row(
        instanceId,
        cell(instanceId),
        cell([each.running ? tag("Running", "good") : tag("Not running", "warn"), html`<small>${each.error}</small>`]),
        cell(each.workerId),
        [received, done, failed, each.numRestarts].map((figure) => numberCell(count(figure))),
      );
    },
  });

/** @param {Status} status */
function faults(status) {
  const items = status.instances
    .flatMap(({ instanceId, status: each }) => figuresOf(each).faults.map((fault) => ({ ...fault, instanceId })))
    .sort((one, other) => other.timestampMs - one.timestampMs);
  return (
    items.length > 0 &&
    html`<${Card} title="Latest errors">
      ${table({
        columns: ["Time", "Instance", "Error"],
        items,
        row: (each, index) => row(index, [time(each.timestampMs), each.instanceId, each.exceptionString].map(cell)),
      })}
    <//>`
  );
}

/** @param {{ path: string, instances: number }} props */
function Log({ path, instances }) {
  const [instance, setInstance] = useState(0);
  const log = useResource(() => getText(`${path}/${instance}/log`), [path, instance], 2000);
  const view = useRef(/** @type {HTMLElement | null} */ (null));
  // It follows the end, unless the reader has scrolled away from that.
  const following = !view.current || view.current.scrollHeight - view.current.scrollTop < view.current.clientHeight + 8;
  useLayoutEffect(() => {
    if (following) {
      view.current?.scrollTo(0, view.current.scrollHeight);
    }
  }, [log.data]);
  const choose = (/** @type {{ currentTarget: HTMLSelectElement }} */ event) =>
    setInstance(Number(event.currentTarget.value));
  const picker = html`<select aria-label="Instance" onChange=${choose}>
    ${Array.from({ length: instances }, (_, index) => html`<option value=${index}>Instance ${index}</option>`)}
  </select>`;
  return html`<${Card} title="Log" actions=${instances > 1 && picker}>
    ${whenLoaded(log, (text) =>
      text ? html`<pre ref=${view} tabindex="0">${text}</pre>` : html`<${Empty} title="Nothing is logged" />`,
    )}
  <//>`;
}

/** @param {{ path: string }} props */
function Configuration({ path }) {
  const config = useResource(() => get(path), [path]);
  return html`<${Card} title="Configuration">
    ${whenLoaded(config, (json) => html`<pre tabindex="0">${JSON.stringify(json, null, 2)}</pre>`)}
  <//>`;
}
